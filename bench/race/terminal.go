//go:build linux

package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"regexp"
	"syscall"
	"time"
	"unsafe"
)

// openPTY returns a 120x40 terminal. The kernel's echo is off, so that only
// the program can show what is typed.
func openPTY() (master, slave *os.File, err error) {
	if master, err = os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0); err != nil {
		return nil, nil, err
	}
	var unlock, number uint32
	var modes syscall.Termios
	size := [4]uint16{40, 120}
	call := func(request uintptr, arg unsafe.Pointer) {
		if err == nil {
			err = ioctl(master.Fd(), request, arg)
		}
	}
	call(syscall.TIOCSPTLCK, unsafe.Pointer(&unlock))
	call(syscall.TIOCGPTN, unsafe.Pointer(&number))
	call(syscall.TIOCSWINSZ, unsafe.Pointer(&size))
	call(syscall.TCGETS, unsafe.Pointer(&modes))
	modes.Lflag &^= syscall.ECHO
	call(syscall.TCSETS, unsafe.Pointer(&modes))
	if err == nil {
		slave, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	}
	if err != nil {
		master.Close()
		return nil, nil, err
	}
	return master, slave, nil
}

// terminalQuery matches questions that programs wait for a terminal to answer.
var terminalQuery = regexp.MustCompile(`\x1b\[(6n|0?c|>0?c)|\x1b\](1[01]);\?`)

var terminalAnswers = map[string]string{
	"6n":  "\x1b[1;1R",
	"c":   "\x1b[?62;22c",
	"0c":  "\x1b[?62;22c",
	">c":  "\x1b[>1;10;0c",
	">0c": "\x1b[>1;10;0c",
	"10":  "\x1b]10;rgb:ffff/ffff/ffff\x1b\\",
	"11":  "\x1b]11;rgb:0000/0000/0000\x1b\\",
}

// playTerminal copies the program's output to log and answers its queries
// until the terminal closes. It sends the time at which want first appeared.
func playTerminal(master *os.File, log io.Writer, want string, appeared chan<- time.Time) {
	const longestQuery = 8
	var pending []byte
	buf := make([]byte, 64<<10)
	for {
		n, err := master.Read(buf)
		if err != nil {
			return
		}
		pending = append(pending, buf[:n]...)
		if appeared != nil && bytes.Contains(pending, []byte(want)) {
			appeared <- time.Now()
			appeared = nil
		}
		_, _ = log.Write(buf[:n])
		answered := 0
		for _, at := range terminalQuery.FindAllIndex(pending, -1) {
			query := bytes.TrimSuffix(pending[at[0]+2:at[1]], []byte(";?"))
			_, _ = master.WriteString(terminalAnswers[string(query)])
			answered = at[1]
		}
		pending = pending[max(answered, len(pending)-longestQuery):]
	}
}
