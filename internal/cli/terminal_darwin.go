package cli

import (
	"golang.org/x/sys/unix"
)

const terminalIn, terminalOut = "/dev/tty", "/dev/tty"

func flushInput(fd uintptr) {
	_ = unix.IoctlSetPointerInt(int(fd), unix.TIOCFLUSH, unix.TCIFLUSH)
}
