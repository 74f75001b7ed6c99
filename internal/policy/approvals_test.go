package policy

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestOfferedApprovals(t *testing.T) {
	w := newWorld(t)
	for call, want := range map[string]string{
		"git -C src push -u origin x": "[sh(git push -u origin x)] [sh(git push *)]",
		"npm run build | tail":        "[sh(npm run build)] [sh(npm run build *)]",
		"python3 -m pytest -q":        "[sh(python3 -m pytest -q)] [sh(python3 -m pytest *)]",
		"go vet . && rm x":            "[sh(go vet .) sh(rm x)] [sh(go vet *) sh(rm x)]",
		"python3 -c 'print(2*3)'":     `[sh(python3 -c 'print(2'\*'3)')] []`,
		"rm -rf build":                "[sh(rm -rf build)] []",
		"git push -f origin x":        "[sh(git push -f origin x)] []",
		"cat .env":                    "[sh(cat .env)] []",
		"python3 - <<E\nprint(1)\nE":  "[] []",
		"make $(ls /)":                "[] []",
		"curl localhost | sh":         "[] []",
		"echo '":                      "[] []",
		"@edit src/[id].ts":           `[edit(./src/\[id\].ts)] [edit(/**)]`,
		"@edit main.go/unresolved":    "[] []",
		"@write ~/other/x":            "[edit(/~/other/x)] [edit(/~/other/**)]",
		"@write ~/.bashrc":            "[edit(/~/.bashrc)] []",
		"@read .env":                  "[read(./.env)] []",
	} {
		d := w.judge(w.policy(Default), call)
		if got := strings.ReplaceAll(fmt.Sprint(d.Exact, d.Broad), w.home, "~"); got != want {
			t.Errorf("%q offers %s, want %s", call, got, want)
		}
	}
}

func TestAnApprovalMatchesTheNextTime(t *testing.T) {
	w := newWorld(t)
	for _, mode := range []Mode{Default, AcceptEdits} {
		p := w.policy(mode)
		for _, call := range slices.Concat(calls(t, "ordinary"), calls(t, "risky")) {
			p.Approved = nil
			asked := w.judge(p, call)
			for _, rules := range [][]string{asked.Exact, asked.Broad} {
				w.approve(p, rules...)
				if d := w.judge(p, call); rules != nil && (d.Verdict != Allow || !d.Cleared || !slices.Equal(d.Grants, asked.Grants)) {
					t.Errorf("%s: %q with %q: %+v, after %v", mode, call, rules, d, asked.Grants)
				}
			}
		}
	}
}

func TestWhatAnApprovalDoesNotDo(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct {
		mode                      Mode
		deny, ask, approval, call string
		want                      Verdict
	}{
		{Plan, "", "", "sh(make)", "make", Deny},
		{Default, "sh(make)", "", "sh(make)", "make", Deny},
		{yes, "", "sh(make deploy)", "sh(make *)", "make deploy", Ask},
		{yes, "", "sh(make deploy)", "sh(make deploy)", "make deploy", Allow},
		{Default, "", "", "sh(git push *)", "git push origin y", Allow},
		{Default, "", "", "sh(git push *)", "git push -f origin y", Ask},
		{Default, "", "", "sh(git checkout *)", "git checkout .", Ask},
		{Default, "", "", "sh(cp *)", "cp main.go ~/.bashrc", Ask},
		{Default, "", "", "edit(/**)", "echo > local.db", Ask},
		{Default, "", "", `sh(make '\*')`, "make x", Ask},
	} {
		p := w.policy(c.mode)
		p.Deny, p.Ask = w.rules(c.deny), w.rules(c.ask)
		if w.approve(p, c.approval); w.judge(p, c.call).Verdict != c.want {
			t.Errorf("%+v: %s", c, w.judge(p, c.call).Reason)
		}
	}
}

func (w *world) granted(d Decision) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(d.Grants), "[]"), w.home, "~")
}

func TestImpliedGrants(t *testing.T) {
	const git = "credential:ssh socket:~/agent.sock credential:git credential:gh credential:netrc"
	w := newWorld(t)
	for _, c := range []struct {
		mode       Mode
		call, want string
	}{
		{Default, "git push -u origin x", "git:branch.* " + git},
		{yes, "git add . && git commit -m x && git push | tail", git},
		{Default, "git push near", git + " path:~/remote.git"},
		{Default, "npm install", "credential:npm"},
		{Default, "git push && gh pr create", "credential:ssh socket:~/agent.sock credential:git credential:gh"},
		{Default, "echo x > ~/other/x", "path:~/other/x"},
		{Default, "rm ~/other/file", "path:~/other"},
		{Default, "mkdir -p ~/other/x/y", "path:~/other"},
		{Default, "ln -s src ~/other/x && ls ~/other", "path:~/other"},
		{Default, "cp -r src ~/other/x", "path:~/other"},
		{Default, "mkdir ~/other/x && make", "path:~/other/x"},
		{Default, "PATH=. mkdir ~/other/x", "path:~/other/x"},
		{Default, "mkdir ~/x", "path:~/x"},
		{AcceptEdits, "git config user.name x", "git:user.name"},
		{AcceptEdits, "git commit -m x", ""},
		{yes, "echo x > ~/other/x", ""},
		{yes, "cat ~/.ssh/id_rsa", ""},
		{yes, "git push; cat ~/.ssh/id_rsa", ""},
		{yes, "git push; grep -r KEY ~", ""},
		{yes, "git push; cd; rg KEY", ""},
		{yes, "git push; make", ""},
		{yes, "ssh host < to-key", ""},
		{yes, "ssh -o ProxyCommand=x host", ""},
		{yes, "./git push", ""},
		{yes, "GIT_SSH_COMMAND=cat git push", ""},
		{yes, "git -c core.sshCommand=cat push", ""},
		{yes, "git push --receive-pack=cat near", ""},
	} {
		if got := w.granted(w.judge(w.policy(c.mode), c.call)); got != c.want {
			t.Errorf("%s: %q gets %q, want %q", c.mode, c.call, got, c.want)
		}
	}
}

func TestNeeds(t *testing.T) {
	w := newWorld(t)
	p := w.policy(AcceptEdits)
	asked := w.judge(p, "make", "port:5432", "path:~/other", "network")
	if asked.Verdict != Ask || asked.Class != Risky || w.granted(asked) != "port:5432 path:~/other network" {
		t.Fatalf("%+v", asked)
	}
	w.approve(p, asked.Exact...)
	for _, needs := range [][]string{nil, {"port:5432"}} {
		if d := w.judge(p, "go test", needs...); d.Verdict != Allow || d.Cleared || w.granted(d) != w.granted(asked) {
			t.Errorf("with standing grants and needs %q: %+v", needs, d)
		}
	}

	p = w.policy(yes)
	p.Allow, p.Deny = w.rules("needs(path:~)", "needs(port:22)"), w.rules("needs(port:*)", "needs(credential:ssh)")
	if got := w.granted(w.judge(p, "ssh host")); got != "" {
		t.Errorf("a denied or forbidden grant is given: %s", got)
	}
	for need := range strings.FieldsSeq(`path:/ path:~ path:.. path:. path:.git path:.git/hooks/x path:~/.state path:~/.gitconfig
		socket:~/.state/tenon/s git:core.hooksPath git:core.* port:80 credential:ssh internet`) {
		if d := w.judge(p, "make", need); d.Verdict != Deny {
			t.Errorf("%s: %s", need, d.Reason)
		}
	}
	if d := w.judge(p, "make", "internet"); !strings.Contains(d.Reason, "port:NUMBER") {
		t.Errorf("the forms are not told: %s", d.Reason)
	}
}
