// Tenon is a coding agent that proves its work.
package main

import (
	"os"

	"tenon/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], cli.System{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Env: os.Environ()}))
}
