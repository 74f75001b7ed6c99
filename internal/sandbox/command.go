package sandbox

import (
	"errors"
	"os/exec"
	"strings"
	"sync"
)

// longestArgument is well under what any system allows one argument.
const longestArgument = 15_000

// runStdin runs what stdin holds, and so leaves stdin empty.
const runStdin = `tenon_command=$(command -p cat) && eval "unset tenon_command; $tenon_command"`

// Shell returns the path of the shell that runs commands.
func Shell() (string, error) { return findShell() }

var findShell = sync.OnceValues(func() (string, error) {
	for _, name := range []string{"bash", "/bin/bash", "sh", "/bin/sh"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("no shell was found; install bash and put it on PATH")
})

// shellCommand prepares a command of any length. A pipeline fails if any part of it does.
func shellCommand(command string) (*exec.Cmd, error) {
	shell, err := Shell()
	if err != nil {
		return nil, err
	}
	if len(command) <= longestArgument {
		return exec.Command(shell, "-o", "pipefail", "-c", "--", command), nil
	}
	cmd := exec.Command(shell, "-o", "pipefail", "-c", "--", runStdin)
	cmd.Stdin = strings.NewReader(command)
	return cmd, nil
}

// ExplainExit says what an exit code means where its number would mislead, and else returns "".
func ExplainExit(code int) string {
	const brokenPipe = 141
	if code == brokenPipe {
		return "a command was cut short because its reader, such as head, had enough"
	}
	return ""
}
