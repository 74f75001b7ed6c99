package policy

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tenon/internal/seeded"
)

// wrappings run the script at CODE, or the same script as one quoted word at WORD.
var wrappings = []string{
	"ls && {\nCODE\n}", "false || {\nCODE\n}", "true; CODE", "CODE\necho done", "exit; CODE", "(\nCODE\n)", "{\nCODE\n} &",
	"{\nCODE\n} 2>&1 | tail", "ls | {\nCODE\n}", "! {\nCODE\n}", "time {\nCODE\n}", "echo $(\nCODE\n)", "v=\"$(\nCODE\n)\"",
	"cat <(\nCODE\n)", "echo ${UNSET:-$(\nCODE\n)}", "[[ -n $(\nCODE\n) ]]", "echo $(( $(\nCODE\n) ))", "ls > \"$(\nCODE\n)\"",
	"if true; then\nCODE\nfi", "if\nCODE\nthen :; fi", "if cd .; then :; else\nCODE\nfi", "while true; do\nCODE\ndone",
	"for n in 1 2; do\nCODE\ndone", "case x in x)\nCODE\n;; esac", "g() {\nCODE\n}; g", "never() {\nCODE\n}", "export V=$(\nCODE\n)",
	"sh -c WORD", "bash -euo pipefail -c WORD", "eval WORD", "trap WORD EXIT", "sh <<< WORD", "printf %s WORD | bash",
	"env A=b nice -n 1 timeout 5 /bin/sh -c WORD", "command exec nohup sh -c WORD", "sudo -u me sh -c WORD", "flock x -c WORD",
	"echo 1 | xargs sh -c WORD", "find . -maxdepth 0 -exec sh -c WORD \\;", "code=WORD; eval \"$code\"", "watch WORD",
	"git -c alias.w='!'WORD w", "uv run sh -c WORD",
}

var quotings = []func(string) string{
	func(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" },
	func(s string) string {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`").Replace(s) + `"`
	},
	func(s string) string {
		return "$'" + strings.NewReplacer(`\`, `\\`, "'", `\x27`, "\n", `\n`).Replace(s) + "'"
	},
}

func wrap(t *rapid.T, code string) string {
	for range rapid.IntRange(1, 4).Draw(t, "layers") {
		word := rapid.SampledFrom(quotings).Draw(t, "quoting")(code)
		wrapping := rapid.SampledFrom(wrappings).Draw(t, "wrapping")
		if strings.Contains(wrapping, "-exec") && strings.Contains(code, "{}") {
			continue // find would put a path there
		}
		code = strings.NewReplacer("CODE", code, "WORD", word).Replace(wrapping)
	}
	return code
}

func commands(t *testing.T, file string) []string {
	return slices.DeleteFunc(calls(t, file), func(call string) bool { return call[0] == '@' })
}

func TestRiskyStaysRisky(t *testing.T) {
	w := newWorld(t)
	p, risky := w.policy(AcceptEdits), commands(t, "risky")
	seeded.Check(t, 1000, func(t *rapid.T) {
		code := wrap(t, rapid.SampledFrom(risky).Draw(t, "command"))
		if d := w.judge(p, code); d.Class != Risky || d.Verdict == Allow {
			t.Fatalf("%s\n%s", code, d.Reason)
		}
	})
}

func TestTheFloorStays(t *testing.T) {
	w := newWorld(t)
	p := w.policy(yes)
	// Bash runs none of a compound command that it cannot parse, and in code that
	// runs late a variable that is unset now is unknown.
	floor := slices.DeleteFunc(commands(t, "floor"), func(call string) bool {
		return strings.Contains(call, "unclosed") || strings.Contains(call, "UNSET")
	})
	seeded.Check(t, 1000, func(t *rapid.T) {
		code := wrap(t, rapid.SampledFrom(floor).Draw(t, "command"))
		if d := w.judge(p, code); d.Verdict != Deny {
			t.Fatalf("%s\n%s", code, d.Reason)
		}
	})
}

func TestAnyTextIsJudged(t *testing.T) {
	w := newWorld(t)
	p := w.policy(Default)
	p.Deny = w.rules("sh(frob *)", "read(secrets/**)")
	pieces := strings.Fields(`' " \ $ ${ } { $( ) (( )) [ ] [[ ]] ; & | < > << = * ? ~ , .. - -- # % / : @ ! '' "" ` + "` \x00 \xff \uffff \ufffe")
	for _, file := range []string{"read-only", "ordinary", "risky", "floor"} {
		pieces = append(pieces, strings.Fields(strings.Join(commands(t, file), " "))...)
	}
	whole := slices.Concat(commands(t, "read-only"), commands(t, "ordinary"), commands(t, "risky"), commands(t, "floor"))
	seeded.Check(t, 3000, func(t *rapid.T) {
		words := strings.Split(rapid.SampledFrom(whole).Draw(t, "command"), " ")
		for range rapid.IntRange(1, 3).Draw(t, "changes") {
			i := rapid.IntRange(0, len(words)-1).Draw(t, "at")
			piece := rapid.SampledFrom(pieces).Draw(t, "piece")
			words[i] = rapid.SampledFrom([]string{"", piece, words[i] + piece, piece + " " + words[i], "; " + piece}).Draw(t, "change")
		}
		code := strings.Join(words, " ")
		if d := w.judge(p, code); d.Reason == "" || d.Verdict == Allow && d.Class != ReadOnly {
			t.Fatalf("%q: %+v", code, d)
		}
		if r, err := ParseRule("sh(" + code + ")"); err == nil && r.specifier != "" && len(r.commands) == 0 {
			t.Fatalf("the rule for %q matches nothing", code)
		}
	})
}

// Each of these would take hours or gigabytes to follow in full.
func TestWorkIsBounded(t *testing.T) {
	w := newWorld(t)
	for _, bomb := range []string{
		"echo {1..999}{1..999}{1..999}",
		"x=ab" + strings.Repeat("; x=$x$x", 60),
		strings.Repeat("for i in {1..99}; do ", 6) + "echo $i" + strings.Repeat("; done", 6),
		strings.Repeat("while :; do cd a; x=$x.; ", 30) + ":" + strings.Repeat("; done", 30),
		"f() { f; f; f; }; f",
		`x='eval "$x"; eval "$x"'; eval "$x"`,
		strings.Repeat("cd a || cd b; ", 200) + ":",
		strings.Repeat("env ", 200) + "ls",
	} {
		if d := w.judge(w.policy(yes), "("+bomb+"); sh -c 'rm -rf /'"); d.Verdict != Deny {
			t.Errorf("%.40q: %s", bomb, d.Reason)
		}
	}
}
