// Command tenon-fleet is tenon with the libraries that would slow down every start of that:
// Temporal's, Vault's, mail's and OpenTelemetry's. tenon runs it when one of them is wanted.
package main

import (
	"os"

	"tenon/internal/cli"
	"tenon/internal/fleet/mailbox"
	"tenon/internal/fleet/temporal"
	"tenon/internal/fleet/vault"
	"tenon/internal/otlp"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], cli.System{
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Env: os.Environ(),
		Services: &cli.Services{Temporal: temporal.Dial, Vault: vault.Keys, Mail: mailbox.Open, Spans: otlp.Export},
	}))
}
