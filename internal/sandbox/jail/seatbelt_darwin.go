package jail

import (
	"context"
	"os"
	"os/exec"
	"slices"

	"tenon/internal/sandbox/plan"
)

const sandboxExec = "/usr/bin/sandbox-exec"

func candidates() []candidate { return []candidate{{"seatbelt", findSeatbelt}} }

func findSeatbelt(Host) (Backend, error) {
	_, err := os.Stat(sandboxExec)
	return Backend{
		Weaker: []string{
			"This back end has not been tried on a Mac.",
			"Strict has no private loopback, so the host's local servers can be reached.",
			"Unix sockets in the project and the temp folders can be reached, except for those of known agents.",
			"The sizes and times of hidden files can be read, and the user's terminals opened.",
			"A command cannot signal what an earlier one started; the job tool can stop it.",
			"A process that leaves its group can outlive Tenon.",
		},
		newJail: func(string) Jail { return seatbelt{} },
	}, err
}

// A seatbelt is a jail that keeps nothing: each command goes through sandbox-exec.
type seatbelt struct{}

func (seatbelt) Open(_ context.Context, p plan.Plan, _ Cell) (Cell, error) {
	return seatbeltCell{SeatbeltProfile(p), p.Rules}, nil
}

func (seatbelt) Close() {}

type seatbeltCell struct {
	profile string
	rules   plan.Rules
}

func (c seatbeltCell) Start(cmd *exec.Cmd) (func(), error) {
	cmd.Path, cmd.Args = sandboxExec, slices.Concat([]string{sandboxExec, "-p", c.profile, cmd.Path}, cmd.Args[1:])
	return func() {}, cmd.Start()
}

func (c seatbeltCell) Fits(p plan.Plan, _ bool) bool { return SeatbeltProfile(p) == c.profile }

// Holds does not count on the profile's own rules for protected paths, so they are checked as well.
func (c seatbeltCell) Holds(path string) bool { return c.rules.At(path) != plan.Write }
func (seatbeltCell) Encloses() bool           { return false }
func (seatbeltCell) Occupied() bool           { return false }
func (seatbeltCell) Close()                   {}
