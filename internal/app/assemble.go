package app

import (
	"cmp"
	"errors"

	"tenon/agent"
	"tenon/internal/policy"
	"tenon/internal/prompt"
	"tenon/internal/proof"
	"tenon/internal/provider"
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

func (a *assembly) assemble() (*session.Session, error) {
	runner := sandbox.New(a.workspace.Dir, a.commandEnv())
	rules := policy.Policy{Root: a.workspace.Root, Yes: a.Yes}
	history, evidence := &agent.History{}, &proof.Evidence{}
	a.log.Fold(history.Apply)
	a.log.Fold(evidence.Apply)

	detected := proof.Detect(a.workspace)
	environment := a.past.setup.Environment
	if a.past.setup.Dir != a.workspace.Dir {
		environment = prompt.Environment(a.workspace, detected)
	}
	instructions, warnings := prompt.Instructions(a.workspace)
	a.warn(warnings...)
	if err := a.announce(environment); err != nil {
		return nil, err
	}

	prover := &proof.Prover{
		Log: a.log, Evidence: evidence, Workspace: a.workspace, Runner: runner,
		Limit: cmp.Or(a.settings.VerifyTimeout, proof.DefaultLimit), TailBytes: a.pageBytes() / 2,
	}
	loop := &agent.Agent{
		Model:  a.Connection.Model,
		Price:  a.Connection.Price,
		System: prompt.System(prompt.Facts{Environment: environment, Instructions: instructions, Verify: a.settings.Verify, ReadOnlyShell: !a.Yes}),
		Tools: &session.Toolbox{
			Tools: a.tools(runner), Policy: rules, Log: a.log, Runner: runner, Watcher: a.workspace.Watch(),
			Check: a.settings.Check, PageBytes: a.pageBytes(),
		},
		Gates:    a.gates(prover, detected, rules),
		Budget:   a.budget(),
		Record:   a.log.Append,
		History:  history,
		CacheKey: a.log.ID,
	}
	return session.New(session.Parts{
		Log: a.log, Agent: loop, Evidence: evidence, Workspace: a.workspace,
		Release: func() error { return errors.Join(runner.Close(), a.workspace.Close()) },
	}), nil
}

func (a *assembly) commandEnv() []string {
	return sandbox.CleanEnv(a.Env, provider.KeyVariables(a.settings))
}

// pageBytes is the most text that one result may hold: about an eighth of the window.
func (a *assembly) pageBytes() int {
	return min(max(a.Connection.Window/2, 4_000), 32_000)
}

func (a *assembly) tools(runner *sandbox.Runner) []tool.Tool {
	seen := &files.Seen{}
	a.log.Fold(seen.Apply)
	onFiles := files.Options{
		Dir: a.workspace.Dir, Home: a.folders.Home, PageBytes: a.pageBytes(),
		Seen: seen.ID, Committed: a.workspace.Committed,
		Keep: func(data []byte) error { return a.log.Blobs.PutAs(workspace.BlobID(data), data) },
	}
	onTree := search.Options{Workspace: a.workspace, Home: a.folders.Home, PageBytes: a.pageBytes()}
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

func (a *assembly) gates(prover *proof.Prover, detected string, rules policy.Policy) []agent.Gate {
	switch {
	case a.settings.NoVerify:
		return nil
	case a.settings.Verify != "":
		return []agent.Gate{proof.Required{Prover: prover, Command: a.settings.Verify}}
	}
	refusal := func(command string) string { return rules.Judge(tool.Access{Command: command}).Refusal }
	return []agent.Gate{proof.Detected{Prover: prover, Command: detected, Refusal: refusal}}
}

func (a *assembly) budget() agent.Budget {
	b := agent.Budget{Steps: int(a.settings.MaxSteps), Cost: a.settings.MaxCost}
	if a.settings.MaxTokens != nil {
		b.Tokens = int(*a.settings.MaxTokens)
	} else if !a.Connection.Loopback {
		b.Tokens = defaultTokens
	}
	return b
}
