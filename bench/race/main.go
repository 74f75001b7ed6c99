//go:build linux

// Race measures coding-agent CLIs against one scripted model server.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
)

const usage = `usage:
  race run [flags]     measure agents and print a table
  race serve [flags]   play a scenario file as a fake model
Add -h to a command for its flags.`

func main() {
	commands := map[string]func([]string) error{"run": runCommand, "serve": serveCommand}
	if len(os.Args) < 2 || commands[os.Args[1]] == nil {
		fmt.Fprintln(os.Stderr, usage)
		os.Exit(2)
	}
	err := commands[os.Args[1]](os.Args[2:])
	if err == nil {
		return
	}
	// The isolated copy of this program has already said why it failed.
	if exit := new(exec.ExitError); isolated() || !errors.As(err, &exit) {
		fmt.Fprintln(os.Stderr, "race:", err)
	}
	os.Exit(1)
}
