package setup

import (
	"context"
	"fmt"
	"strings"

	"tenon/internal/govern"
	"tenon/internal/page"
)

// The files that other packages look at.
const (
	AgentsFile   = "AGENTS.md"
	ProgressFile = "PROGRESS.md"
	HandoffNote  = "session-handoff.md"
	WikiFolder   = "docs/wiki"
	StateFile    = ".workflow/continuous-improvement/state.json"
)

// EmptyState is a StateFile with no improvement in it.
const EmptyState = "{\n  \"version\": 1,\n  \"improvements\": []\n}\n"

// A Document is a file that set-up creates.
type Document struct {
	Name string
	// By is the command of tenon gov that creates it.
	By string
	// Prose is set if people are to write it further.
	Prose bool
	text  string
}

// Documents lists them. In their texts, a word in braces stands for what the audit found.
func Documents() []Document {
	return []Document{
		{AgentsFile, "init", true, "# Working in {name}\n\n- Languages, by files: {languages}.\n- Run `tenon gov next` first, and after each step. It prints the one command to run next.\n" +
			"- Work on one feature of `feature_list.json` at a time. Its status comes from receipts, so do not edit it.\n" +
			"- Only a person confirms a plan or approves work. Never edit `.tenon/ledger`.\n- Before you stop, go through `clean-state-checklist.md`.\n" +
			"- `docs/wiki/` says more.\n\n## Tests\n\n{tests}\n\n## Conventions\n\nTODO: say what a newcomer would get wrong here.\n"},
		{"CLAUDE.md", "init", false, "@AGENTS.md\n"},
		{govern.ListFile, "init", false, govern.EmptyList},
		{ProgressFile, "init", true, "# Progress of {name}\n\n`tenon gov feature list` has each feature's status. This page has the reasons.\n\n" +
			"## Decisions\n\nTODO: note each decision, and why it was taken.\n"},
		{HandoffNote, "init", true, "# For whoever goes on\n\n`tenon gov handoff bundle` adds the evidence to this note.\n\n" +
			"TODO: say what is half done, what was tried in vain, and what you would do next.\n"},
		{"clean-state-checklist.md", "init", false, "# Before you stop\n\n- [ ] `tenon gov verify --execute` passes, or `session-handoff.md` says why not.\n" +
			"- [ ] No scratch file or debugging code is left.\n- [ ] `PROGRESS.md` has the decisions.\n- [ ] `tenon gov handoff validate` passes.\n" +
			"- [ ] The work is committed with its records.\n"},
		{"evaluator-rubric.md", "init", false, "# Before you approve\n\n| Question | Where to look |\n|---|---|\n" +
			"| Does the change do what the plan says, and no more? | The diff, and `docs/plans/` |\n" +
			"| Would the command fail if the feature were broken? | `verification` in `feature_list.json` |\n" +
			"| Was a test weakened or removed? | The diff |\n| Is the evidence sound? | `tenon gov review` |\n| Can it be taken back? | The plan's risks |\n"},
		{StateFile, "init", false, EmptyState},
		{WikiFolder + "/context.md", "wiki", true, "# Context of {name}\n\nLanguages, by files: {languages}.\n\nTODO: say whom it serves, what it must do, and what it will not do.\n"},
		{WikiFolder + "/system-map.md", "wiki", true, "# System map\n\nFolders, by files: {folders}.\n\nTODO: say what each is for, and how data passes between them.\n"},
		{WikiFolder + "/runbook.md", "wiki", true, "# Runbook\n\nBuild files: {manifests}.\n\nTODO: give the commands to build, start, release and roll back.\n"},
		{WikiFolder + "/verification.md", "wiki", true, "# Verification\n\n{tests}\n\nCI: {ci}.\n\nTODO: say what the tests need, and what they do not cover.\n"},
		{WikiFolder + "/glossary.md", "wiki", true, "# Glossary of {name}\n\nTODO: define the words that mean something particular here.\n"},
	}
}

// Create writes those documents of a command, init or wiki, that are missing.
func Create(ctx context.Context, p *govern.Project, by string) error {
	a, err := Inspect(ctx, p)
	if err != nil {
		return err
	}
	tests := "TODO: give the command that runs the tests."
	if a.TestCommand != "" {
		tests = page.Fenced(a.TestCommand)
	}
	facts := strings.NewReplacer("{name}", page.Plain(a.Name), "{languages}", page.Plain(spell(a.Languages)), "{tests}", tests,
		"{folders}", page.Plain(spell(a.Folders)), "{manifests}", page.Plain(list(a.Manifests)), "{ci}", page.Plain(list(a.CI)))
	for _, d := range Documents() {
		text := facts.Replace(d.text)
		if d.Prose {
			text = govern.Template(text)
		}
		if d.By != by {
			continue
		} else if err := p.Create(d.Name, text); err != nil {
			return fmt.Errorf("cannot create %s: %w", d.Name, err)
		}
	}
	return nil
}
