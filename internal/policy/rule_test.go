package policy

import (
	"slices"
	"strings"
	"testing"

	"tenon/internal/mcpname"
)

func TestRulesThatCannotBeRead(t *testing.T) {
	for text, remedy := range map[string]string{
		"":                            "sh(npm test *)",
		"bash(ls)":                    "one of sh, read",
		"npm test":                    "is not a tool",
		"sh(ls":                       "closing bracket",
		"sh()":                        "write sh alone",
		"sh(curl * | sh)":             "one for each command",
		"sh(ls > x)":                  "one for each command",
		"sh(echo 'a)":                 "close all quotes",
		"sh(rm $X)":                   "write * in place",
		"edit(src/[a)":                "path pattern",
		"read(!x)":                    "path pattern",
		"WebFetch(a.com)":             "domain:example.com",
		"fetch(domain:https://a.com)": "no scheme",
		"fetch(domain:a.com:80)":      "port",
		"mcp__db(x)":                  "alone",
		"needs(internet)":             "port:NUMBER",
		"needs(credential:x)":         "ssh",
	} {
		if _, err := ParseRule(text); err == nil || !strings.Contains(err.Error(), remedy) {
			t.Errorf("ParseRule(%q) = %v, want the remedy %q", text, err, remedy)
		}
	}
}

func TestAllowRules(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct {
		rule          string
		clears, stops []string
	}{
		{"sh(npm test*)",
			[]string{"npm test", "npm test:unit -- -u", "cd src && CI=1 timeout 9 npm test 2>&1 | tail", "/usr/bin/npm test", `sh -c "npm 'test'"`},
			[]string{"npm test && make", "npm test $(make)", "npm test > out", "NODE_OPTIONS=-rx npm test", "export PATH=.; npm test",
				"./npm test", "sudo npm test", "npm run x npm test", "npm test; cat .env", "npm test '"}},
		{"Bash(npm run *)", []string{"npm run", "npm run build"}, []string{"npm runner", "npm 'run x'"}},
		{"Bash(npm run test:*)", []string{"npm run test", "npm run test -- x", "npm run test:unit"}, []string{"npm run tests"}},
		{"sh(git push *)", []string{"LANG=C git push", "git -C src push origin x"}, []string{"git -c core.sshCommand=x push", "git -C ../other push"}},
		{`sh(git commit -m "wip *")`, []string{"git commit -m 'wip on x'"}, []string{"git commit -m wip x"}},
		{"sh(rm ~/other/*)", []string{"rm $HOME/other/file"}, []string{"rm ~/.bashrc"}},
		{"sh(timeout *)", nil, []string{"timeout 9 make"}},
		{"sh(sudo make *)", []string{"sudo make install"}, []string{"sudo rm x", "make"}},
		{"sh(PATH=bin make)", []string{"PATH=bin make"}, []string{"PATH=bin LD_PRELOAD=x make"}},
		{"sh(uv run *)", []string{"uv run pytest"}, []string{"uv run git push"}},
		{"Bash", []string{"make > out; git push"}, []string{"@edit main.go"}},
		{"edit(src/**)", []string{"@edit src/a.go", "@write src/b/c", "@apply_patch src/a.go", "echo > src/x"},
			[]string{"@edit main.go", "@edit SRC/a.go", "@edit lib/src/a.go", "make > src/x", "echo > src/../x"}},
		{"Edit(/src/**/*.go)", []string{"@edit src/a.go"}, []string{"@edit /src/a.go", "@edit src/a.md"}},
		{"Write(*.md)", []string{"@edit docs/a.md"}, []string{"@edit ~/a.md"}},
		{"edit(to-home/**)", nil, []string{"@edit to-home/.bashrc"}},
		{"edit(~/other)", []string{"@write ~/other/new"}, []string{"@write ~/others"}},
		{"edit(//etc/tenon-test/*)", []string{"@write /etc/tenon-test/x"}, []string{"@write etc/tenon-test/x"}},
		{"Read(./.env)", []string{"@read .env", "cat < .env"}, []string{"@read conf/.env", "@edit .env"}},
		{"mcp__db", []string{"@mcp__db__query"}, []string{"@mcp__dbx__query"}},
		{"mcp__my.db__drop.table", []string{"@" + mcpname.Tool("my.db", "drop.table")}, []string{"@mcp__my_db__query"}},
		{"mcp__db__*_table", []string{"@" + mcpname.Tool("db", "drop.table")}, []string{"@mcp__db__query"}},
		{"mcp__db__*", []string{"@mcp__db__query"}, []string{"@mcp__web__get"}},
		{"WebFetch(domain:example.com)", []string{"@fetch example.com"}, []string{"curl example.com"}},
	} {
		for mode, stopped := range map[Mode]Verdict{Default: Ask, Plan: Deny} {
			p := w.policy(mode)
			p.Allow = w.rules(c.rule)
			for _, call := range c.clears {
				if d := w.judge(p, call); d.Verdict != Allow || !d.Cleared {
					t.Errorf("%s does not clear %q in %s: %s", c.rule, call, mode, d.Reason)
				}
			}
			for _, call := range c.stops {
				if d := w.judge(p, call); d.Verdict != stopped {
					t.Errorf("%s lets %q through in %s: %s", c.rule, call, mode, d.Reason)
				}
			}
		}
	}
}

func TestDenyAndAskRules(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct {
		rule          string
		stops, spares []string
	}{
		{"sh(git push *)",
			[]string{"git push", "LANG=C /usr/bin/git -C src push", "git -c a.b=c --no-pager push", "sudo -u x env A=b git push", "git pf",
				"echo $(git push)", "bash -c 'git push'", "uv run git push", "./git push", "x=push; git $x"},
			[]string{"git log push", "echo git push", "git commit -m \"$(make)\""}},
		{"sh(kubectl delete*)", []string{"kubectl -n x delete pod"}, []string{"kubectl get delete"}},
		{"sh(sudo *)", []string{"nice sudo ls"}, []string{"ls"}},
		{"read(secrets/**)",
			[]string{"@read secrets/token", "@grep secrets", "@read SECRETS/token", "cat secrets/token", "cat < sec*/t*", "cd secrets; head token",
				"some-program --in=secrets/token", "cp secrets/token x"},
			[]string{"@read main.go", "echo secrets/token", "grep secrets main.go"}},
		{"Read(.env)", []string{"@read conf/.env", "@read ~/other/.env"}, []string{"@read .env.example"}},
		{"read(/etc/hosts)", []string{"@read /etc/hosts", "@read etc/hosts"}, nil},
		{"read(to-home/other/**)", []string{"@read ~/other/file"}, nil},
		{"edit(src/a.go)", []string{"@write src/a.go", "echo > src/a.go", "sed -i s/a/b/ src/*.go", "rm -r src"}, []string{"cat src/a.go", "cd src; git commit"}},
		{"Write", []string{"@write x"}, []string{"@edit x"}},
		{"read", []string{"@read x", "@glob ."}, []string{"ls"}},
		{"WebFetch(domain:example.com)", []string{"@fetch", "@fetch Example.com.", "@fetch www.example.com:443"}, []string{"ls", "@fetch badexample.com"}},
	} {
		for _, want := range []Verdict{Deny, Ask} {
			p := w.policy(yes)
			p.Allow, p.Ask = w.rules("sh", "read", "edit"), w.rules(c.rule)
			if want == Deny {
				p.Deny = p.Ask
			}
			for _, call := range slices.Concat(c.stops, c.spares) {
				if d := w.judge(p, call); (d.Verdict == want) != slices.Contains(c.stops, call) {
					t.Errorf("%s %s: %q gets %s: %s", want, c.rule, call, d.Verdict, d.Reason)
				}
			}
		}
	}
}

func TestARuleThatCannotBeRuledOutAsks(t *testing.T) {
	w := newWorld(t)
	p := w.policy(yes)
	p.Deny = w.rules("sh(git push *)")
	for _, call := range []string{"git $(make)", "$(make) push", "git 'push", `eval "$(make)"`} {
		if d := w.judge(p, call); d.Verdict != Ask || d.Exact != nil || !strings.Contains(d.Reason, "sh(git push *) may apply") {
			t.Errorf("%q: %+v", call, d)
		}
	}
}

func TestARuleGivesItsReason(t *testing.T) {
	w := newWorld(t)
	p := w.policy(yes)
	p.Deny = w.rules("sh(git push *)")
	p.Deny[0].ID, p.Deny[0].Source, p.Deny[0].Reason = "no-push", "config.yaml:3", "CI pushes."
	want := "`git push` pushes to a remote, and the rule sh(git push *) (no-push, config.yaml:3) denies it: CI pushes."
	if got := w.judge(p, "make && git push").Reason; got != want {
		t.Errorf("got %s", got)
	}
}

func TestARuleLiftsOnlyAWholeScript(t *testing.T) {
	w := newWorld(t)
	p := w.policy(AcceptEdits)
	p.Allow = w.rules("sh(npm ci)", "needs(port:5432)")
	for call, want := range map[string]bool{"npm ci | tail > out": true, "npm ci && make": false, "make": false, "ls": false} {
		if d := w.judge(p, call, "port:5432"); d.Verdict != Allow || d.Cleared != want {
			t.Errorf("%q: %+v", call, d)
		}
	}
}

func TestARuleWithAnUnseenCharacterIsRefused(t *testing.T) {
	for text, want := range map[string]string{"sh(make\u00a0deploy*)": "U+00A0", "Read(./pri\u200bvate)": "U+200B"} {
		if _, err := ParseRule(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}
