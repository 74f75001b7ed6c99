package cli

import (
	"os"

	"golang.org/x/sys/windows"
)

const terminalIn, terminalOut = "CONIN$", "CONOUT$"

func discardTyped(tty *os.File) { _ = windows.FlushConsoleInputBuffer(windows.Handle(tty.Fd())) }
