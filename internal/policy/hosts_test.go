package policy

import (
	"fmt"
	"strings"
	"testing"
)

func TestAHostIsAskedAboutInEveryMode(t *testing.T) {
	w := newWorld(t)
	for _, mode := range []Mode{Default, AcceptEdits, Plan} {
		for call, want := range map[string]string{
			"@fetch Example.com:443":    "[fetch(domain:example.com)] [fetch]",
			"@fetch [::1]":              "[fetch(domain:::1)] [fetch]",
			"@web_search s.example.com": "[fetch(domain:s.example.com)] [web_search]",
			"@fetch *":                  "[] [fetch]",
			"@fetch":                    "[fetch] []",
		} {
			p := w.policy(mode)
			d := w.judge(p, call)
			if d.Verdict != Ask || d.Class != Risky || !strings.Contains(d.Reason, "the network") || fmt.Sprint(d.Exact, d.Broad) != want {
				t.Errorf("%s: %q: %+v", mode, call, d)
			}
			for _, rules := range [][]string{d.Exact, d.Broad} {
				if w.approve(p, rules...); rules != nil && w.judge(p, call).Verdict != Allow {
					t.Errorf("%s: %q is not cleared by %q", mode, call, rules)
				}
			}
		}
	}
}

func TestHostNamed(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct {
		mode                 Mode
		allow, approval, ask string
		want                 Verdict
		named                bool
	}{
		{Plan, "WebFetch(domain:Wiki.corp)", "", "", Allow, true},
		{Default, "", "fetch(domain:wiki.corp)", "", Allow, true},
		{yes, "fetch", "fetch(domain:wiki.corp)", "", Allow, true},
		{yes, "", "", "", Allow, false},
		{Default, "fetch", "", "", Allow, false},
		{Default, "fetch(domain:*.corp)", "", "", Allow, false},
		{Default, "fetch(domain:corp)", "", "", Ask, false},
		{Default, "WebSearch", "", "", Ask, false},
		{yes, "fetch(domain:wiki.corp)", "fetch", "fetch(domain:corp)", Ask, false},
	} {
		p := w.policy(c.mode)
		p.Allow, p.Ask = w.rules(c.allow), w.rules(c.ask)
		w.approve(p, c.approval)
		if d := w.judge(p, "@fetch wiki.corp"); d.Verdict != c.want || d.HostNamed != c.named {
			t.Errorf("%+v: %+v", c, d)
		}
	}
}
