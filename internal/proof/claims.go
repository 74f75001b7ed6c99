package proof

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tenon/agent"
	"tenon/event"
)

// Claims is the gate that holds the final text against the journal. It sends the model
// back once. What is still unproven after that is marked in the result, and what the
// journal contradicts keeps the turn from being finished. It must be given every event.
type Claims struct {
	*Prover
	// Command is the project's test command, or "". Clear is as in Detected, or nil if nothing may run.
	Command string
	Clear   func(ctx context.Context, command string) (context.Context, error)

	// changed has every path that the session changed, and began the time of its first request.
	changed map[string]bool
	began   time.Time
	// commands are those that the model ran in this turn.
	commands   []string
	challenged bool
	doubts     []doubt
}

// A doubt is a claim that the journal does not bear out.
type doubt struct {
	text, detail string
	// contradicted says that the journal shows otherwise. known says that the model has been told.
	contradicted, known bool
}

// Apply takes in the next event.
func (g *Claims) Apply(body event.Body) {
	switch b := body.(type) {
	case event.Prompt:
		g.commands, g.challenged, g.doubts = nil, false, nil
	case event.Reply:
		g.began, g.doubts = cmp.Or(g.began, b.Started), nil
	case event.Changed:
		if g.changed == nil {
			g.changed = map[string]bool{}
		}
		for _, c := range b.Files {
			g.changed[c.Path] = true
		}
		if b.By == event.ByModel && b.Command != "" {
			g.commands = append(g.commands, b.Command)
		}
	}
}

// Judge implements agent.Gate.
func (g *Claims) Judge(ctx context.Context, text string) (agent.Verdict, error) {
	said := readClaims(text)
	var doubts []doubt
	if said.testsPass {
		d, err := g.checkTests(ctx)
		if err != nil {
			return agent.Verdict{}, err
		}
		if d.contradicted = d.contradicted && !said.admitsFailure; d.text != "" {
			doubts = append(doubts, d)
		}
	}
	if len(g.changed) == 0 {
		said.files = append(said.files, said.places...)
	}
	slices.Sort(said.files)
	for _, name := range slices.Compact(said.files) {
		if g.untouched(ctx, name) {
			doubts = append(doubts, doubt{text: name + " is said to be changed, but it was not", contradicted: true})
		}
	}
	if g.challenged || !slices.ContainsFunc(doubts, func(d doubt) bool { return !d.known }) {
		g.doubts = doubts
		return agent.Verdict{Unproven: slices.ContainsFunc(doubts, func(d doubt) bool { return d.contradicted })}, nil
	}
	g.challenged = true
	var listed []string
	for _, d := range doubts {
		listed = append(listed, d.text+d.detail)
	}
	return challenge("claims", "Your answer claims more than the record shows:", listed, "Do the work, or give your answer again without the claim."), nil
}

func challenge(source, opening string, items []string, advice string) agent.Verdict {
	const shown = 20
	text := strings.Join(append([]string{opening}, items[:min(len(items), shown)]...), "\n- ") + "\n" + advice
	return agent.Verdict{Notice: event.Notice{Source: source, Text: text}}
}

// Conclude marks what stayed unproven.
func (g *Claims) Conclude(r *event.Result) {
	for _, d := range g.doubts {
		r.Unproven = append(r.Unproven, d.text)
		r.Text += "\n\n[unproven: " + d.text + "]"
	}
}

// checkTests looks for a fresh receipt, and makes one if it may.
func (g *Claims) checkTests(ctx context.Context) (doubt, error) {
	const said = "tests are said to pass, but "
	e := g.Evidence
	if verified := e.Verified(); verified != nil && *verified {
		return doubt{}, nil
	} else if verified != nil && !e.receipt.Passed() && !e.editedSince {
		return doubt{text: said + fmt.Sprintf("`%s` fails", e.receipt.Command), contradicted: true, known: true}, nil
	}
	if e.receipt.Tree != "" && e.receipt.Passed() && !e.editedSince {
		if tree, _ := g.Workspace.TreeID(ctx); tree == e.receipt.Tree {
			return doubt{}, nil
		}
	}
	if g.Clear == nil {
		return doubt{text: said + "verification is off", known: true}, nil
	}
	command := g.testCommand()
	if command == "" {
		return doubt{text: said + "no run of them was seen"}, nil
	}
	confined, refusal := g.Clear(ctx, command)
	if refusal != nil {
		return doubt{text: said + fmt.Sprintf("`%s` was not allowed to run", command)}, ctx.Err()
	}
	receipt, err := g.Prove(confined, command)
	if err != nil || receipt.Passed() {
		return doubt{}, err
	}
	return doubt{text: said + fmt.Sprintf("`%s` fails", command), detail: ":\n" + receipt.Tail, contradicted: true}, nil
}

// testCommand returns the project's command or else the last that the model ran tests with.
func (g *Claims) testCommand() string {
	command := g.Command
	for i := len(g.commands) - 1; i >= 0 && command == ""; i-- {
		if testRun().MatchString(g.commands[i]) {
			command = g.commands[i]
		}
	}
	return command
}

// sourceEndings tell a missing file's name from a name in code, such as os.Exit.
var sourceEndings = strings.Fields(".c .cc .cpp .cs .css .go .h .html .java .js .json .jsx .kt .md .php .py .rb .rs .sh .sql .swift .toml .ts .tsx .txt .yaml .yml")

// untouched reports whether name is that of a file which the session has not changed.
func (g *Claims) untouched(ctx context.Context, name string) bool {
	ends := func(path string) bool {
		return strings.HasSuffix(strings.ToLower("/"+filepath.ToSlash(path)), "/"+strings.ToLower(strings.TrimPrefix(name, "./")))
	}
	for path := range g.changed {
		if ends(path) {
			return false
		}
	}
	for _, dir := range []string{g.Workspace.Dir, g.Workspace.Root} {
		path := filepath.Join(dir, name)
		if info, err := os.Lstat(path); err == nil {
			// What a command does to ignored files is not recorded, so there the time must do.
			unseen := g.Evidence.unsure || g.Workspace.Ignored(path)
			return !info.IsDir() && !g.changed[path] && (!unseen || info.ModTime().Before(g.began))
		}
	}
	if !slices.Contains(sourceEndings, filepath.Ext(name)) || g.Evidence.unsure {
		return false
	}
	names, _ := g.Workspace.Files(ctx, g.Workspace.Root)
	product := strings.HasSuffix(name, ".js") && name != strings.ToLower(name) && !strings.Contains(name, "/") // as Node.js is
	return slices.ContainsFunc(names, ends) || !product && !slices.ContainsFunc(g.commands, func(c string) bool { return strings.Contains(c, name) })
}
