package cli

import (
	"golang.org/x/sys/windows"
)

const terminalIn, terminalOut = "CONIN$", "CONOUT$"

func flushInput(fd uintptr) { _ = windows.FlushConsoleInputBuffer(windows.Handle(fd)) }
