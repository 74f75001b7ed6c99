package app

import (
	"cmp"
	"context"
	"errors"
	"time"

	"tenon/agent"
	"tenon/event"
	"tenon/internal/checkpoint"
	"tenon/internal/policy"
	"tenon/internal/prompt"
	"tenon/internal/proof"
	"tenon/internal/sandbox"
	"tenon/internal/session"
	"tenon/internal/tools/control"
	"tenon/internal/tools/files"
	"tenon/internal/tools/search"
	"tenon/internal/tools/shell"
	"tenon/internal/workspace"
	"tenon/tool"
)

// defaultTokens is the budget of a turn on a host that is not on loopback.
const defaultTokens = 300_000

// Checkpoints returns the store of the contents that undo needs.
func (s *Site) Checkpoints() checkpoint.Store { return checkpoint.Store(s.Folders.Checkpoints()) }

func (a *assembly) assemble() (*session.Session, error) {
	a.secrets.Watch(a.Workspace.Root, a.Workspace.Dir)
	a.log.Redact = a.secrets.RedactEvent
	history, evidence := &agent.History{}, &proof.Evidence{}
	a.log.Fold(history.Apply)
	a.log.Fold(evidence.Apply)

	detected := proof.Detect(a.Workspace)
	system, err := a.announce(detected)
	if err != nil {
		return nil, err
	}
	toolbox := a.toolbox()
	loop := &agent.Agent{
		Model:    a.Connection.Model,
		Price:    a.Connection.Price,
		System:   system,
		Tools:    toolbox,
		Gates:    a.gates(toolbox, evidence, detected),
		Budget:   a.budget(),
		Record:   a.log.Append,
		History:  history,
		CacheKey: a.log.ID,
	}
	return session.New(session.Parts{
		Log: a.log, Agent: loop, Evidence: evidence, Workspace: a.Workspace, Questions: toolbox.Guard.Questions,
		Release: func() error { return errors.Join(toolbox.Runner.Close(), a.Close(), a.Checkpoints().Prune(time.Now())) },
	}), nil
}

// announce records how the session is set up, and returns the system prompt. A
// resumed session keeps its prompt, for the sake of caches, and hears of new terms in a notice.
func (a *assembly) announce(detected string) (system string, err error) {
	c, earlier := a.Connection, a.past.setup
	setup := event.Setup{
		Dir: a.Workspace.Dir, Host: c.Host, URL: c.BaseURL, API: c.API, Model: c.ModelID, Window: c.Window, Why: c.Why,
		Settings: lasting(a.sources(), a.Settings, c), Environment: earlier.Environment,
		Terms: prompt.Terms(a.Settings.Verify, a.policy.Mode == policy.Plan && !a.Yes),
		Mode:  string(a.policy.Mode), Sandbox: cmp.Or(string(a.level), "on"),
	}
	if a.Yes {
		setup.Mode = "yes"
	}
	var notices []event.Body
	if earlier.Dir != setup.Dir {
		setup.Environment = prompt.Environment(a.Workspace, detected, setup.Terms)
	} else if setup.Terms != earlier.Terms {
		notices = append(notices, event.Notice{Source: "setup", Text: prompt.NewTerms(setup.Terms)})
	}
	instructions, warnings := prompt.Instructions(a.Workspace)
	a.warn(warnings...)
	for _, message := range a.Warnings {
		notices = append(notices, event.Warning{Message: message})
	}
	for _, body := range append([]event.Body{setup}, notices...) {
		err = errors.Join(err, a.log.Append(body))
	}
	return a.secrets.Redact(prompt.System(instructions, setup.Environment)), err
}

func (a *assembly) toolbox() *session.Toolbox {
	a.policy.Readable = []string{a.resolve(string(a.log.Blobs))}
	a.policy.Approved = func() []policy.Rule { return a.approved(a.log.ID) }
	guard := &session.Guard{Policy: a.policy, Consent: a.Consent, Level: a.level}
	if a.attended {
		guard.Questions = &session.Questions{Log: a.log}
	}
	runner := sandbox.New(sandbox.Options{
		Places: a.policy.Places, Env: a.commandEnv(), Saved: a.log.Blobs.Path("displaced"),
		Redact: func(output string) string {
			a.secrets.Refresh()
			return a.secrets.Redact(output)
		},
	})
	store := a.Checkpoints()
	return &session.Toolbox{
		Tools: a.tools(runner), Guard: guard, Secrets: &a.secrets,
		Tracker: &checkpoint.Tracker{Log: a.log, Store: store, Watcher: a.Workspace.Watch(store.Keep, a.policy.Places.Own...), Busy: runner.Busy},
		Check:   a.Settings.Check, Runner: runner, PageBytes: a.pageBytes() / 2,
	}
}

// pageBytes is the most text that one result may hold: about an eighth of the window.
func (a *assembly) pageBytes() int {
	return min(max(a.Connection.Window/2, 4_000), 32_000)
}

func (a *assembly) tools(runner *sandbox.Runner) []tool.Tool {
	seen := &files.Seen{}
	a.log.Fold(seen.Apply)
	onFiles := files.Options{
		Dir: a.Workspace.Dir, Home: a.Folders.Home, PageBytes: a.pageBytes(),
		Seen: seen.ID, Committed: a.Workspace.Committed,
		Keep: func(data []byte) error { return a.Checkpoints().Keep(workspace.BlobID(data), data) },
	}
	onTree := search.Options{Workspace: a.Workspace, Home: a.Folders.Home, Hides: a.policy.Hides, Redact: a.secrets.Redact, PageBytes: a.pageBytes()}
	commands := &shell.Shell{Runner: runner, Blobs: a.log.Blobs, PageBytes: a.pageBytes() / 2}
	tools := []tool.Tool{
		files.Read(onFiles), files.Write(onFiles), files.Edit(onFiles),
		search.Grep(onTree), search.Glob(onTree), commands.Sh(), commands.Job(), control.GiveUp(),
	}
	if a.Connection.Patches {
		tools = append(tools, files.ApplyPatch(onFiles))
	}
	return tools
}

func (a *assembly) gates(b *session.Toolbox, evidence *proof.Evidence, detected string) []agent.Gate {
	prover := &proof.Prover{
		Log: a.log, Evidence: evidence, Workspace: a.Workspace, Runner: b.Runner, Tracker: b.Tracker,
		Limit: cmp.Or(a.Settings.VerifyTimeout, proof.DefaultLimit), TailBytes: a.pageBytes() / 2,
	}
	switch command := a.Settings.Verify; {
	case a.Settings.NoVerify:
		return nil
	case command != "":
		confine := func(ctx context.Context) context.Context { return b.Guard.ForUser(ctx, command) }
		return []agent.Gate{proof.Required{Prover: prover, Command: command, Confine: confine}}
	}
	return []agent.Gate{proof.Detected{Prover: prover, Command: detected, Clear: b.Guard.ClearCommand}}
}

func (a *assembly) budget() agent.Budget {
	b := agent.Budget{Steps: int(a.Settings.MaxSteps), Cost: a.Settings.MaxCost}
	if a.Settings.MaxTokens != nil {
		b.Tokens = int(*a.Settings.MaxTokens)
	} else if !a.Connection.Loopback {
		b.Tokens = defaultTokens
	}
	return b
}
