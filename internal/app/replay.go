package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"tenon/agent"
	"tenon/event"
	"tenon/internal/carry"
	"tenon/internal/config"
	"tenon/internal/journal"
	"tenon/internal/policy"
	"tenon/internal/provider"
	"tenon/internal/replay"
	"tenon/internal/sandbox"
	"tenon/internal/workspace"
	"tenon/model"
	"tenon/tool"
)

// unrepeatable are the tools that reach past the scratch copy although they are not risky.
var unrepeatable = []string{"delegate", "use", "list_sessions", "send_note", "remember", "recall"}

// Replay reruns the session with an id, or in a trace or a bundle, in a copy of the workspace.
func Replay(ctx context.Context, site *Site, source string) (replay.Report, error) {
	events, err := site.recording(source)
	if err != nil {
		return replay.Report{}, err
	}
	setup, check := setupOf(events)
	if setup.Root == "" {
		return replay.Report{}, fmt.Errorf("%s does not say how its session was set up; use a whole trace", source)
	}
	from := site.Workspace
	if _, err := os.Stat(source); err != nil && site.Dir == "" { // a session of this machine
		from = workspace.Open(ctx, setup.Dir, site.commandEnv())
		defer from.Close()
	}
	temp, err := os.MkdirTemp("", "tenon-replay-")
	if err != nil {
		return replay.Report{}, err
	}
	defer os.RemoveAll(temp)
	root, copied := filepath.Join(site.Resolve(temp), filepath.Base(from.Root)), site.Resolve(source)
	scratch, err := replay.NewScratch(ctx, from, site.Checkpoints(), setup.Root, root, append(site.places().Own, copied))
	if err == nil {
		err = scratch.Rewind(events)
	}
	if err != nil {
		return replay.Report{}, err
	}
	a := newAssembly()
	closeSession, err := a.openScratch(ctx, site, root, setup, check)
	if err != nil {
		a.abandon()
		return replay.Report{}, err
	}
	defer closeSession() //nolint:errcheck // all of it is thrown away
	prover := a.prover()
	player := replay.Player{
		Scratch: scratch, Log: a.log, Redact: a.secrets.Redact,
		Plan: func(call model.Part) (agent.Step, bool) {
			step := a.toolbox.Plan(call)
			return step, a.toolbox.Contained(call) && !slices.Contains(unrepeatable, step.Name)
		},
		Prove: func(ctx context.Context, command string) (event.Receipt, error) {
			confined, err := a.toolbox.Guard.ClearCommand(ctx, command)
			if err != nil {
				return event.Receipt{}, replay.ErrNotContained
			}
			return prover.Prove(confined, command)
		},
	}
	return player.Play(ctx, events)
}

// recording keeps a bundle's contents, as the replay may need them.
func (s *Site) recording(source string) ([]event.Event, error) {
	data, err := os.ReadFile(source)
	switch {
	case err != nil && filepath.Base(source) == source && filepath.Ext(source) == "":
		return s.Sessions().Read(source)
	case err != nil:
		return nil, err
	case !carry.Is(data):
		events, err := journal.Parse(data)
		if err != nil {
			return nil, fmt.Errorf("%s is no trace: %w; write one with tenon run --trace", source, err)
		}
		return events, nil
	}
	b, err := carry.Read(source)
	if err != nil {
		return nil, err
	}
	for id, data := range b.Files {
		err = errors.Join(err, s.Checkpoints().Keep(id, data))
	}
	return b.Events, err
}

// setupOf returns a recording's first setup, and its check command.
func setupOf(events []event.Event) (setup event.Setup, check string) {
	for _, e := range events {
		if b, ok := e.Body.(event.Setup); ok && setup.Root == "" {
			setup = b
		} else if b, ok := e.Body.(event.Changed); ok && b.By == event.ByCheck {
			check = cmp.Or(check, b.Command)
		}
	}
	return setup, check
}

// openScratch opens a session with no model and none of the user's allowances. A recording
// may be a stranger's, so its commands get the strict sandbox.
func (a *assembly) openScratch(ctx context.Context, site *Site, root string, setup event.Setup, check string) (closeSession func() error, err error) {
	below := workspace.Display(setup.Root, setup.Dir)
	if !filepath.IsLocal(below) {
		return nil, fmt.Errorf("the recorded folder %s is outside its workspace", setup.Dir)
	}
	o := site.Options
	o.Dir, o.Flags = filepath.Join(root, below), map[string]string{"protect": setup.Settings["protect"]}
	if a.Site, err = Locate(ctx, o); err != nil {
		return nil, err
	}
	if err := a.Configure(); err != nil {
		return nil, err
	}
	a.learnKeys()
	a.Settings = config.Settings{
		Mode: string(policy.AcceptEdits), Sandbox: cmp.Or(site.Flags["sandbox"], string(sandbox.Strict)), Hosts: a.Settings.Hosts, NoMemory: a.Settings.NoMemory,
		Deny: a.Settings.Deny, Ask: a.Settings.Ask, Protect: a.Settings.Protect, VerifyTimeout: a.Settings.VerifyTimeout,
	}
	if err := a.limit(); err != nil {
		return nil, err
	}
	if d := a.policy.Judge("sh", tool.Access{Command: check}); d.Verdict == policy.Allow {
		a.Settings.Check = check
	}
	a.Connection = &provider.Connection{Window: setup.Window, Patches: true}
	if a.log, err = journal.Store(filepath.Dir(root)).CreateChild(root, "replay"); err != nil {
		return nil, err
	}
	s, err := a.assemble()
	if err != nil {
		return nil, err
	}
	return s.Close, nil
}
