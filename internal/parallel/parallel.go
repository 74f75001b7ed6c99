// Package parallel shares a loop among the processors.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Chunks calls work for the positions below n, size of them at a time, and waits.
func Chunks(n, size int, work func(from, to int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), n/size+1) {
		workers.Go(func() {
			for to := int(next.Add(int64(size))); to-size < n; to = int(next.Add(int64(size))) {
				work(to-size, min(to, n))
			}
		})
	}
	workers.Wait()
}
