package script

import (
	"errors"
	"io"
	"runtime"
)

// maxFrames allows for about a thousand levels of nesting.
const maxFrames = 10_000

// A shallow reader fails when its caller has recursed too far. The parser has no such limit,
// and a Go program cannot recover from the end of its stack.
type shallow struct{ io.Reader }

func (s shallow) Read(p []byte) (int, error) {
	if runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errors.New("it nests too deeply")
	}
	return s.Reader.Read(p)
}
