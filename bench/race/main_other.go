//go:build !linux

// Race measures coding-agent CLIs. It isolates them in Linux namespaces, so it
// runs on no other system.
package main

import (
	"fmt"
	"os"
)

func main() {
	fmt.Fprintln(os.Stderr, "race: runs only on Linux")
	os.Exit(2)
}
