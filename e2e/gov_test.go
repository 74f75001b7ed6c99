package e2e

import (
	"bufio"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/tidwall/gjson"

	"tenon/internal/gittest"
	"tenon/internal/govern"
	"tenon/internal/govern/lifecycle"
	"tenon/internal/workspace"
)

// shell runs a script that can call tenon.
func (w *world) shell(script string) string {
	w.Helper()
	p := w.command()
	p.Path, p.Args = needs(w, "sh"), []string{"sh", "-ec", script}
	w.must(p.Start())
	return w.wait(p, 0).stdout.String()
}

// answer runs a command in a terminal, and answers its question.
func (w *world) answer(reply string, code int, args ...string) (question string) {
	w.Helper()
	p := w.command(args...)
	terminal, err := pty.Start(p.Cmd)
	w.must(err)
	defer terminal.Close()
	for reader := bufio.NewReader(terminal); err == nil && !strings.HasSuffix(question, "[y/N]"); {
		var part string
		part, err = reader.ReadString(']')
		question += part
	}
	_, _ = terminal.WriteString(reply + "\n")
	w.wait(p, code)
	return question
}

func TestGovWithoutSignersAsksTheTerminal(t *testing.T) {
	w := newWorld(t)
	w.shell(gittest.Commit + "tenon gov feature add --id F001 --title '<script>x</script>' --verify 'test -d .git'; tenon gov plan")
	w.answer("", 1, "gov", "gate", "--confirm")
	w.contains(w.answer("y", 0, "gov", "gate", "--confirm"), "## Goal", "Command: test -d .git")
	w.run(0, "gov", "verify", "--execute")
	w.answer("yes", 0, "gov", "approve")
	w.contains(w.shell("tenon gov accept; tenon gov feature list"), "at the terminal, unsigned", "(unsigned)")

	response, err := http.Get(strings.Replace(w.serveWeb(), "?token=", "", 1) + "/board")
	w.must(err)
	defer response.Body.Close()
	board, _ := io.ReadAll(response.Body)
	w.contains(string(board), "accepted (1)", "F001 &lt;script&gt;", "approve: met", "is unsigned", "test -d .git passed")

	// Once there are signers, a new unsigned acceptance counts for nothing.
	w.shell("echo '# nobody' > .tenon/allowed_signers; git add .tenon/allowed_signers; git commit -qm signers; git add -A")
	w.contains(w.run(1, "gov", "hooks", "check").stdout.String(), "TENON_E_SIGNER_NOT_ALLOWED", "is unsigned")
}

func TestGovSignOffsCoverWhatAFeaturePromises(t *testing.T) {
	w := newWorld(t)
	const edit = "edit() { sed \"$1\" feature_list.json > ~/new; cp ~/new feature_list.json; }; "
	w.shell(gittest.Commit + "tenon gov feature add --id F001 --title Greet --verify 'test -d .git'; tenon gov plan")
	w.contains(w.answer("y", 0, "gov", "gate", "--confirm"), "F001: Greet")
	w.run(0, "gov", "verify", "--execute")
	w.answer("y", 0, "gov", "approve")
	w.shell(edit + "edit s/Greet/Audit/")
	w.contains(w.run(1, "gov", "accept").stderr.String(), "the title, ")
	w.contains(w.shell(edit+"edit s/Audit/Greet/; tenon gov accept; edit s/Greet/Audit/; tenon gov feature list; git add -A"), "(with another title)")
	w.contains(w.run(1, "gov", "hooks", "check").stdout.String(), "was accepted with another title: Greet")

	// So it stays once the acceptance is committed, whatever status the list gives.
	w.shell(edit + "edit s/Audit/Greet/; git add -A; git commit -qm accept")
	for script, field := range map[string]string{
		"s/Greet/Audit/":                      "title: Greet",
		"s/Greet/Audit/; s/accepted/blocked/": "title: Greet",
		"s/test -d .git/true/":                "command: test -d .git",
		`s/\"area\"/\"paths\": [\"src\"], &/`: "scope: all files",
	} {
		w.shell(edit + `git checkout -q HEAD feature_list.json; edit "` + script + `"; git add -A`)
		w.contains(w.run(1, "gov", "hooks", "check").stdout.String(), "was accepted with another "+field)
	}
	w.shell(edit + `git checkout -q HEAD feature_list.json; edit 's/"priority": 1/"priority": 2/'; git commit -qam reorder`)
	w.run(0, "gov", "hooks", "check", "--base", "HEAD~")
}

func TestGovRefusesAForgedAcceptance(t *testing.T) {
	w := newWorld(t)
	w.shell(gittest.Commit + "tenon gov feature add --id F001 --title T --verify 'test -d .git'; tenon gov plan; tenon gov verify --execute")
	root, err := filepath.EvalSymlinks(w.dir)
	w.must(err)
	p := govern.Open(t.Context(), govern.Options{Workspace: workspace.Open(t.Context(), root, gittest.Env())})
	defer p.Workspace.Close()
	book, err := lifecycle.Open(p)
	w.must(err)
	s, err := book.State(t.Context(), "F001")
	w.must(err)
	for _, gates := range [][]string{nil, {"verify"}, {"verify", "approve"}, s.Basis.Terms.Gates} {
		s.Basis.Terms.Gates = gates
		_, err := p.Record(t.Context(), lifecycle.AcceptedLedgers, "F001", "accept", map[string]any{"basis": s.Basis, "records": []string{s.Gate("verify").Record.Hash}})
		w.must(err)
	}
	w.contains(w.shell("tenon gov ledger verify; tenon gov feature list; git add -A; tenon gov next"), "intact", "F001    passing", "next: tenon gov gate")
	w.contains(w.run(1, "gov", "hooks", "check").stdout.String(), "TENON_E_FEATURE_NOT_ACCEPTED")
}

// exemplary makes a project that passes every check.
const exemplary = `
ssh-keygen -q -t ed25519 -N '' -f ~/key; export TENON_SIGNING_KEY=~/key
mkdir .tenon; echo "lead $(cat ~/key.pub)" > .tenon/allowed_signers; echo hello > code; echo 'tenon gov hooks check' > .gitlab-ci.yml
tenon gov workflow assess --output-dir .workflow/continuous-improvement; tenon gov workflow plan --finding instructions
tenon gov session start --goal Greet; tenon gov feature add --id F001 --title Greet --verify 'grep hello code'; tenon gov plan
for f in AGENTS.md PROGRESS.md session-handoff.md docs/wiki/* docs/plans/*; do sed 's/^TODO.*/Words of our own./' $f > ~/new; cp ~/new $f; done
tenon memory add --cite code:1 'It greets'
tenon gov gate --confirm; tenon gov verify --execute; tenon gov approve; tenon gov accept; tenon gov hooks install; tenon gov handoff bundle
`

func TestGovEachCheckCanFail(t *testing.T) {
	needs(t, "ssh-keygen")
	w := newWorld(t)
	results := func() map[string]bool {
		passed := map[string]bool{}
		for line := range strings.Lines(w.shell("tenon gov report --json; tenon gov workflow assess --json")) {
			for _, check := range gjson.Get(line, "checks").Array() {
				if passed[check.Get("id").Str] = check.Get("passed").Bool(); check.Get("evidence.0").Str == "" {
					t.Errorf("no evidence: %s", check.Raw)
				}
			}
		}
		return passed
	}
	w.shell(gittest.Commit + "tenon gov init; tenon gov wiki; for f in AGENTS.md docs/wiki/*; do grep -v TODO $f > ~/new; cp ~/new $f; done")
	for id, passed := range results() {
		if passed {
			t.Errorf("templates earn %s", id)
		}
	}
	w.shell("rm -r AGENTS.md docs; tenon gov init; tenon gov wiki" + exemplary + "cp -a . ~/whole")
	const edit = "edit() { sed \"$1\" $2 > ~/new; cp ~/new $2; }; "
	const second = "tenon gov feature add --id F002 --title Two --verify 'test -f code'; tenon gov plan; "
	// One script may break several checks, each in a way of its own.
	breaks := map[string]string{
		"instructions context runbook progress": "rm AGENTS.md docs/wiki/glossary.md PROGRESS.md; tenon gov init; tenon gov wiki; : > docs/wiki/runbook.md",
		"memory handoff hook ci":                "echo bye > code; tenon gov hooks install --warn-only; edit 's/^/# /' .gitlab-ci.yml",
		"plans confirmations receipts claims":   second + "edit s/in_progress/passing/ feature_list.json",
		"commands sessions":                     "edit 's/hello code/hello code || true/' feature_list.json; tenon gov session start --goal Drift",
		"signers approvals baseline":            "rm .tenon/allowed_signers .workflow/*/assessment-*",
		"ledger improvements follow-through":    "edit s/Greet/Great/ .tenon/ledger/sessions/*/*; rm docs/plans/improve-* AGENTS.md",
	}
	untested := results()
	for ids, script := range breaks {
		w.shell("find . -mindepth 1 -delete; cp -a ~/whole/. .; " + edit + script)
		passed := results()
		for id := range strings.FieldsSeq(ids) {
			if !untested[id] || passed[id] {
				t.Errorf("%s: passed before: %v; passed after %s: %v", id, untested[id], script, passed[id])
			}
			delete(untested, id)
		}
	}
	if len(untested) > 0 {
		t.Errorf("no test breaks %v", untested)
	}
}
