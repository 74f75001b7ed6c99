package cli

import (
	"os"

	"golang.org/x/sys/unix"
)

const terminalIn, terminalOut = "/dev/tty", "/dev/tty"

func discardTyped(tty *os.File) {
	_ = unix.IoctlSetPointerInt(int(tty.Fd()), unix.TIOCFLUSH, unix.TCIFLUSH)
}
