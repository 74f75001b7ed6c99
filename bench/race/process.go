//go:build linux

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	sampleEvery = 20 * time.Millisecond
	memoryLimit = 8 << 30
	clockTick   = 10 * time.Millisecond // the unit of CPU times in /proc
	forkedFlag  = 0x40                  // PF_FORKNOEXEC
)

// A process is a running agent together with everything it has spawned.
type process struct {
	cmd       *exec.Cmd
	started   time.Time
	cpuBefore time.Duration

	done chan struct{} // closed once wall and err are set
	wall time.Duration
	err  error

	mu   sync.Mutex
	seen map[int]bool // the processes of the last sample
	peak int64
}

func newProcess(cmd *exec.Cmd) *process {
	return &process{cmd: cmd, done: make(chan struct{})}
}

// start launches the command and watches it until it exits or breaks a limit.
func (p *process) start(timeout time.Duration) error {
	p.cpuBefore = reapedCPU()
	p.started = time.Now()
	if err := p.cmd.Start(); err != nil {
		return err
	}
	exited := make(chan error)
	go func() {
		err := p.cmd.Wait()
		p.wall = time.Since(p.started)
		exited <- err
	}()
	go func() {
		defer close(p.done)
		ticker := time.NewTicker(sampleEvery)
		defer ticker.Stop()
		for p.err == nil {
			select {
			case p.err = <-exited:
				return
			case <-ticker.C:
			}
			if memory, _ := p.sample(); memory > memoryLimit {
				p.err = fmt.Errorf("used more than %d GiB", memoryLimit>>30)
			} else if time.Since(p.started) > timeout {
				p.err = fmt.Errorf("still running after %v", timeout)
			}
		}
		_ = p.cmd.Process.Kill()
		<-exited
	}()
	return nil
}

// finish waits for the agent, ends whatever it left running, and returns the
// CPU time of all of it.
func (p *process) finish() time.Duration {
	<-p.done
	for {
		for _, pid := range agentPIDs() {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		if _, err := syscall.Wait4(-1, nil, 0, nil); err == syscall.ECHILD {
			return reapedCPU() - p.cpuBefore
		}
	}
}

// stop asks the agent to exit, so that its next start is not a crash recovery,
// and kills it if it does not.
func (p *process) stop() {
	_ = p.cmd.Process.Signal(syscall.SIGTERM)
	select {
	case <-p.done:
	case <-time.After(3 * time.Second):
		_ = p.cmd.Process.Kill()
	}
	p.finish()
}

// sample returns the resident memory and CPU time of the agent's processes
// and updates the peak.
func (p *process) sample() (memory int64, cpu time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	seen := map[int]bool{}
	for _, pid := range agentPIDs() {
		s, ok := readStat(pid)
		if !ok {
			continue
		}
		seen[pid] = true
		cpu += s.cpu
		if s.forked && !p.seen[pid] {
			continue // between fork and exec it shows its parent's memory
		}
		memory += s.resident
		p.peak = max(p.peak, s.highWater)
	}
	p.seen, p.peak = seen, max(p.peak, memory)
	return memory, cpu
}

func (p *process) peakMemory() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.peak
}

// proportionalMemory sums PSS, which counts a shared page once. It is too slow
// to read while an agent is being timed.
func proportionalMemory() (total int64) {
	for _, pid := range agentPIDs() {
		rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
		total += sizeAfter(rollup, "Pss:")
	}
	return total
}

// sizeAfter returns, in bytes, the kB figure that follows label in a /proc file.
func sizeAfter(file []byte, label string) (kib int64) {
	_, rest, _ := strings.Cut(string(file), label)
	_, _ = fmt.Sscan(rest, &kib)
	return kib << 10
}

// agentPIDs lists every process of our private PID namespace but ourselves.
func agentPIDs() []int {
	if !isolated() {
		panic("agents may only run inside race's own namespaces")
	}
	entries, _ := os.ReadDir("/proc")
	var pids []int
	for _, e := range entries {
		if pid, err := strconv.Atoi(e.Name()); err == nil && pid != 1 {
			pids = append(pids, pid)
		}
	}
	return pids
}

type procStat struct {
	forked              bool // has not called exec
	cpu                 time.Duration
	resident, highWater int64
}

func readStat(pid int) (s procStat, ok bool) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return s, false
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return s, false
	}
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	field := func(n int) int64 { // numbered as in proc_pid_stat(5)
		v, _ := strconv.ParseInt(fields[n-3], 10, 64)
		return v
	}
	return procStat{
		forked:   field(9)&forkedFlag != 0,
		cpu:      time.Duration(field(14)+field(15)+field(16)+field(17)) * clockTick,
		resident: sizeAfter(status, "VmRSS:"), highWater: sizeAfter(status, "VmHWM:"),
	}, true
}

// reapedCPU is the CPU time of all descendants that have been waited for.
func reapedCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
