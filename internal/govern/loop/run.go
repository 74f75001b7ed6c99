package loop

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tenon/event"
	"tenon/internal/govern"
	"tenon/internal/govern/fault"
	"tenon/internal/govern/ledger"
	"tenon/internal/policy/argv"
)

// Ledgers is the group of the loops' ledgers.
const Ledgers = "loops"

const (
	actLoop                          = "loop"
	kindApprove, kindSpend, kindDone = "approve", "spend", "run"
)

// A Host judges and runs a contract's command.
type Host interface {
	// Denies says why the policy does not allow a command by a rule, or "".
	Denies(command string) (string, error)
	// Isolated says why there can be no sandboxed worktree, if that is so.
	Isolated() error
	// Run runs a command in such a worktree.
	Run(ctx context.Context, command string, limit time.Duration) (Outcome, error)
}

// An Outcome is what a run did.
type Outcome struct {
	Receipt event.Receipt `json:"receipt"`
	Changed []string      `json:"changed"`
	// Patch is the file that has the changes, or "".
	Patch string `json:"patch,omitempty"`
}

// A Loop is a contract in a project.
type Loop struct {
	*govern.Project
	Contract Contract
	Host     Host
	// Spent is a folder of the user's with a mark for each approval that was used. It outlasts
	// a record that is taken back, and holds for all branches and clones on the machine.
	Spent string
}

// A spending uses up an approval.
type spending struct {
	Nonce string `json:"nonce"`
}

func (l Loop) binding() govern.Binding {
	return govern.Binding{Act: actLoop, Subject: l.Contract.ID, Contract: l.Contract.Digest}
}

// Command spells a command of tenon gov loop for the contract.
func (c Contract) Command(verb string) string {
	return "tenon gov loop " + verb + " --file " + argv.Quote(c.File) + " --contract " + argv.Quote(c.ID)
}

// Approve records a person's approval of one run.
func (l Loop) Approve(ctx context.Context, who govern.Person) error {
	if strings.TrimSpace(who.Name) == "" {
		return errors.New("--reviewer must name who approves; with signers, it is their name in " + govern.SignersFile)
	}
	question := strings.Join(l.Contract.Lines(), "\n") + "\nApprove one run, as " + who.Name + "?"
	signoff, err := l.SignOff(ctx, who, l.binding(), question, l.Contract.Command("approve")+" --reviewer "+argv.Quote(who.Name))
	if err == nil {
		_, err = l.Record(ctx, Ledgers, l.Contract.ID, kindApprove, signoff)
	}
	return err
}

// Obstacles lists all that keeps the loop from running now.
func (l Loop) Obstacles(ctx context.Context) ([]*fault.Fault, error) {
	chains, err := ledger.Verify(ctx, l.Workspace, Ledgers)
	if err != nil {
		return nil, err
	}
	found := chains.Faults
	if why, err := l.Host.Denies(l.Contract.Governed.Command); err != nil {
		return nil, err
	} else if why != "" {
		found = append(found, fault.LoopDenied.New("tenon policy check "+argv.Quote(l.Contract.Governed.Command), "%s", why))
	}
	if err := l.Host.Isolated(); err != nil {
		found = append(found, fault.LoopNotIsolated.New("tenon doctor", "%v", err))
	}
	records, err := l.Ledger(Ledgers, l.Contract.ID)
	if err != nil {
		return nil, err
	}
	_, err = l.unused(ctx, records)
	if why, ok := errors.AsType[*fault.Fault](err); ok {
		return append(found, why), nil
	}
	return found, err
}

// unused returns the nonce of an approval that may be spent now.
func (l Loop) unused(ctx context.Context, chain *ledger.Ledger) (string, error) {
	rules, err := l.Rules()
	if err != nil {
		return "", err
	}
	spent, today := map[string]bool{}, 0
	for _, s := range ledger.Entries[spending](chain.Records, kindSpend) {
		if spent[s.Value.Nonce] = true; time.Since(s.Time) < 24*time.Hour {
			today++
		}
	}
	if most := l.Contract.Budget.MaxRunsPerDay; most > 0 && today >= most {
		return "", fault.LoopStopped.New(l.Contract.Command("run"), "%s has used its budget of %d runs in 24 hours; wait", l.Contract.ID, most)
	}
	why := "it has none"
	for _, a := range ledger.Entries[govern.Signoff](chain.Records, kindApprove) {
		if _, marked := os.Lstat(l.mark(a.Value.Nonce)); marked == nil || spent[a.Value.Nonce] {
			why = "the last was used"
		} else if a.Value.Binding != l.binding() {
			why = "the contract changed after the last"
		} else if _, err := l.Vouched(ctx, rules, a.Value); err != nil {
			why = fmt.Sprintf("the one at %s %v", a.Place(), err)
		} else {
			return a.Value.Nonce, nil
		}
	}
	return "", fault.LoopNotApproved.New(l.Contract.Command("approve")+" --reviewer NAME", "%s needs an unused approval: %s", l.Contract.ID, why)
}

func (l Loop) mark(nonce string) string { return filepath.Join(l.Spent, ledger.Digest([]byte(nonce))) }

// spend uses up an approval. The mark comes first, so a crash can waste one but never free one.
func (l Loop) spend(ctx context.Context) error {
	r, err := ledger.Append(ctx, l.Workspace, ledger.Name(Ledgers, l.Contract.ID), kindSpend, func(chain *ledger.Ledger) (any, error) {
		nonce, err := l.unused(ctx, chain)
		if err != nil {
			return nil, err
		} else if err := os.MkdirAll(l.Spent, 0o700); err != nil {
			return nil, err
		}
		mark, err := os.OpenFile(l.mark(nonce), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
		if errors.Is(err, fs.ErrExist) {
			return nil, fault.LoopNotApproved.New(l.Contract.Command("approve")+" --reviewer NAME", "a run in another clone has just used the approval")
		} else if err != nil {
			return nil, err
		}
		return spending{nonce}, errors.Join(mark.Sync(), mark.Close())
	})
	if err == nil {
		l.Wrote = append(l.Wrote, r.File)
	}
	return err
}

// Run spends an approval and runs the command, unless something is in the way. It returns
// nil if nothing ran, and the faults either way.
func (l Loop) Run(ctx context.Context) (*Outcome, []*fault.Fault, error) {
	if found, err := l.Obstacles(ctx); len(found) > 0 || err != nil {
		return nil, found, err
	} else if err := l.spend(ctx); err != nil {
		return nil, nil, err
	}
	c := l.Contract
	o, err := l.Host.Run(ctx, c.Governed.Command, time.Duration(c.Budget.MaxSeconds)*time.Second)
	if err != nil {
		return nil, nil, fmt.Errorf("the approval is used, and the run broke off: %w", err)
	}
	kept := o
	kept.Patch = "" // a place on this machine
	_, err = l.Record(ctx, Ledgers, c.ID, kindDone, kept)
	return &o, c.breaches(o), err
}

func (c Contract) breaches(o Outcome) []*fault.Fault {
	found, again := []*fault.Fault{}, c.Command("run")
	if o.Receipt.TimedOut {
		found = append(found, fault.LoopStopped.New(again, "the command was stopped after its budget of %d s", c.Budget.MaxSeconds))
	} else if !o.Receipt.Passed() {
		found = append(found, fault.LoopStopped.New(again, "the command failed with exit code %d", o.Receipt.Exit))
	}
	if outside := slices.DeleteFunc(slices.Clone(o.Changed), func(name string) bool { return govern.Covers(c.Governed.Writes, name) }); len(outside) > 0 {
		found = append(found, fault.LoopStopped.New(again, "the command changed what governed.writes does not name: %s", strings.Join(outside, ", ")))
	}
	return found
}
