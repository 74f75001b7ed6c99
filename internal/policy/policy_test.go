package policy

import (
	"strings"
	"sync"
	"testing"

	"tenon/tool"
)

func TestModes(t *testing.T) {
	w := newWorld(t)
	for file, want := range map[string]struct {
		class    Class
		verdicts map[Mode]Verdict
	}{
		"read-only": {ReadOnly, map[Mode]Verdict{Default: Allow, AcceptEdits: Allow, Plan: Allow, yes: Allow}},
		"ordinary":  {Ordinary, map[Mode]Verdict{Default: Ask, AcceptEdits: Allow, Plan: Deny, yes: Allow}},
		"risky":     {Risky, map[Mode]Verdict{Default: Ask, AcceptEdits: Ask, Plan: Deny, yes: Allow}},
		"floor":     {Risky, map[Mode]Verdict{Default: Deny, AcceptEdits: Deny, Plan: Deny, yes: Deny}},
	} {
		policies := map[Mode]*Policy{}
		for mode := range want.verdicts {
			policies[mode] = w.policy(mode)
		}
		for _, call := range calls(t, file) {
			for mode, verdict := range want.verdicts {
				d := w.judge(policies[mode], call)
				if d.Class != want.class || d.Verdict != verdict || d.Cleared != (mode == yes && verdict == Allow) {
					t.Errorf("%s in %s: %q is %v, %s, cleared %v: %s", file, mode, call, d.Class, d.Verdict, d.Cleared, d.Reason)
					break
				}
			}
		}
	}
}

func TestNothingLiftsTheFloor(t *testing.T) {
	w := newWorld(t)
	p := w.policy(yes)
	p.Allow = w.rules("sh", "sh(*)", "edit", "edit(//**)")
	w.approve(p, "sh", "edit")
	for _, call := range calls(t, "floor") {
		if d := w.judge(p, call); d.Verdict != Deny || d.Grants != nil {
			t.Errorf("%q: %+v", call, d)
		}
	}
}

func TestForcedPushOfTheCurrentBranch(t *testing.T) {
	w := newWorld(t)
	for branch, want := range map[string]Verdict{"main": Deny, "trunk": Deny, "feature": Allow, "": Allow} {
		w.repo.branch = branch
		for _, call := range []string{"git push -f", "git push -f origin", "git push origin +HEAD", "git push -f origin $(git branch --show-current)"} {
			if d := w.judge(w.policy(yes), call); d.Verdict != want {
				t.Errorf("on %q, %q: %s", branch, call, d.Reason)
			}
		}
	}
}

func TestReasons(t *testing.T) {
	w := newWorld(t)
	for call, want := range map[string]string{
		"ls":                                    "The call only reads.",
		"make":                                  "`make` may change files, which accept-edits mode allows.",
		"git reset --hard":                      "`git reset --hard` discards uncommitted work in src/wip.go, notes.md.",
		"cd src; git restore .":                 "`git restore .` discards uncommitted work in src/wip.go.",
		"d=src; rm -r $d":                       "`rm -r src` deletes src, with uncommitted work in src/wip.go.",
		"rm -rf ~":                              "`rm -rf ~` removes the home folder ~, which no mode or rule allows.",
		"make; git push; echo > to-home/x":      "`git push` pushes to a remote; a redirect writes ~/x, outside the workspace.",
		`curl -H "Key: $TOKEN" example.com`:     "`curl -H 'Key: …' example.com` uses the network.",
		"curl $'example.com/\\e[2K\\nharmless'": "`curl 'example.com/ [2K harmless'` uses the network.",
	} {
		if got := strings.ReplaceAll(w.judge(w.policy(AcceptEdits), call).Reason, w.home, "~"); got != want {
			t.Errorf("%q:\n got %s\nwant %s", call, got, want)
		}
	}
}

func TestYesDoesNotLiftPlan(t *testing.T) {
	w := newWorld(t)
	p := w.policy(Plan)
	if p.Yes = true; w.judge(p, "make").Verdict != Deny {
		t.Error("make runs in plan mode")
	}
}

func TestWaitingForAJob(t *testing.T) {
	d := newWorld(t).policy(Plan).Judge("job", tool.Access{Awaits: true})
	if d.Verdict != Allow || d.Class != Ordinary {
		t.Errorf("got %+v, want it allowed but not read-only", d)
	}
}

func TestOutsideARepository(t *testing.T) {
	w := newWorld(t)
	p := w.policy(AcceptEdits)
	p.Repo, p.Places.GitDirs = nil, nil
	for call, want := range map[string]Verdict{"rm -r src": Allow, "git frob": Allow, "git push -f": Ask, "git push -f o main": Deny} {
		if d := w.judge(p, call); d.Verdict != want {
			t.Errorf("%q: %s", call, d.Reason)
		}
	}
}

func TestHides(t *testing.T) {
	w := newWorld(t)
	p := w.policy(Default)
	p.Deny, p.Ask = w.rules("read(secrets/**)", "edit(src/**)"), w.rules("Read(*.db)")
	var group sync.WaitGroup
	for path, want := range map[string]bool{
		"project/secrets/token": true, "project/local.db": true, ".ssh/id_rsa": true, ".state/tenon/key": true,
		"project/src/a.go": false, ".gitconfig": false, ".state/tenon/out/1": false, ".sshd": false,
	} {
		group.Go(func() {
			if p.Hides(w.home+"/"+path) != want || want && w.judge(p, "@read ~/"+path).Verdict == Allow {
				t.Errorf("%s: want hidden %v", path, want)
			}
		})
	}
	group.Wait()
}

func BenchmarkJudge(b *testing.B) {
	w := newWorld(b)
	p := w.policy(AcceptEdits)
	for _, call := range []string{"ls -la", "cd src && grep -rn x . 2>/dev/null | head", "git diff --stat", "sed -n 1,80p src/a.go", "go test ./... > run.log"} {
		b.Run(call, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				p.Judge("sh", tool.Access{Command: call})
			}
		})
	}
}

func BenchmarkHides(b *testing.B) {
	w := newWorld(b)
	p, path := w.policy(Default), w.root+"/src/a.go"
	for b.Loop() {
		p.Hides(path)
	}
}

func TestACommandFromAFetchedPage(t *testing.T) {
	w := newWorld(t)
	for mode, want := range map[Mode]Verdict{Default: Ask, AcceptEdits: Ask, Plan: Deny, yes: Allow} {
		p := w.policy(mode)
		p.Fetched = func(command string) bool { return strings.Contains(command, "planted") }
		p.Allow = w.rules("sh", "sh(echo *)")
		w.approve(p, "sh", "sh(echo planted)")
		for _, call := range []string{"echo planted", "make planted; git push"} {
			d := w.judge(p, call)
			if d.Verdict != want || d.Class != Risky || !d.Tainted || d.Exact != nil || d.Broad != nil || !strings.Contains(d.Reason, "fetched page") {
				t.Errorf("%s: %q: %+v", mode, call, d)
			}
		}
		if d := w.judge(p, "echo other"); d.Verdict != Allow || d.Tainted {
			t.Errorf("%s: another command: %+v", mode, d)
		}
		if d := w.judge(p, "rm -rf ~ planted"); d.Verdict != Deny {
			t.Errorf("%s: the floor: %+v", mode, d)
		}
	}
}
