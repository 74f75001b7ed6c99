package agent

import "testing"

func TestAnnounces(t *testing.T) {
	for text, want := range map[string]bool{
		"Let me check the file.":                                         true,
		"The bug is in sum.go. Now I'll fix it:":                         true,
		"I will now run the tests to confirm.":                           true,
		"First, let's look at main.go.\n```sh\ncat main.go\n```":         true,
		"I need to update config.yaml next...":                           true,
		"Fixed it. Let me know if you want more.":                        false,
		"I'll add tests if you want them.":                               false,
		"Let me check the file. It is fine, and nothing is left.":        false,
		"Let me look at your config.":                                    true,
		"I'll run the tests for you.":                                    true,
		"Why does it fail? Let me check the log.":                        true,
		"Understood. I'll use tabs from now on.":                         false,
		"Sum is fixed. I'll update the docs in a follow-up.":             false,
		"Tell me which one you prefer. Then I'll make the change.":       false,
		"Which database do you use?\n\nI'll update the config to match.": false,
		"Please paste the stack trace. I need to see the first frame.":   false,
		"Shall I run the tests?":                                         false,
		"To build it:\n```sh\nmake\n```":                                 false,
		"I'll leave the rest as it is.":                                  false,
		"The comment says \"TODO let me check\", and nothing calls.":     false,
	} {
		if announces(text) != want {
			t.Errorf("announces(%q) is %v", text, !want)
		}
	}
}

func TestOnlyDurationsAreOverlooked(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"ok  \tpkg\t0.012s", "ok  \tpkg\t1.3s", true},
		{"1 failed in 0.03s\nTime: 45 ms", "1 failed in 0.21s\nTime: 7 ms", true},
		{"1 failed in 0.03s", "2 failed in 0.03s", false},
		{"item 10", "item 11", false},
	} {
		if (timeless(c.a) == timeless(c.b)) != c.same {
			t.Errorf("%q and %q are the same: %v", c.a, c.b, !c.same)
		}
	}
}
