package config

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestEditsKeepTheRestOfTheFile(t *testing.T) {
	const before = `# my settings
model: old # for now

hosts:
    box:
        base_url: http://box
    gone: {api: chat}
deny:
  # never
  - sh(git push*)
ask: [read(a)]
`
	const after = `# my settings
model: "3.10" # for now

hosts:
    box:
        base_url: http://box
        max_concurrent: 2
deny:
  # never
  - sh(git push*)
  - "sh(echo a: b)"
ask: [read(a), read(b)]
models:
  gpt-4.1:
    input_price: 2.5
`
	for _, end := range []string{"\n", "\r\n"} {
		path := filepath.Join(t.TempDir(), "config.yaml")
		err := errors.Join(
			os.WriteFile(path, []byte(strings.ReplaceAll(before, "\n", end)), 0o600),
			Set(path, "Model", "3.10"), Set(path, "hosts.box.max-concurrent", "2"), Unset(path, "hosts.gone.api"),
			Set(path, "deny", "sh(echo a: b)"), Set(path, "ask", "read(b)"), Set(path, "models.gpt-4.1.input_price", "2.5"))
		for key, value := range map[string]string{"max_steps": "many", "effort": "huge", "hosts.box": "x", "modell": "x"} {
			if Set(path, key, value) == nil {
				t.Errorf("%s was set to %s", key, value)
			}
		}
		if got, _ := os.ReadFile(path); err != nil || string(got) != strings.ReplaceAll(after, "\n", end) {
			t.Errorf("%v, got\n%s", err, got)
		}
	}
}

func TestRulesOfAllSourcesAddUpAndOnlyAllowNeedsTrust(t *testing.T) {
	dir := t.TempDir()
	from := Sources{
		UserFile: filepath.Join(dir, "user"), ProjectFile: filepath.Join(dir, "project"),
		Getenv: func(string) string { return "" }, Trusts: func([]string) bool { return false },
	}
	_ = os.WriteFile(from.UserFile, []byte("allow: sh(a)\ndeny:\n  - {rule: sh(b), id: B, reason: no}"), 0o600)
	_ = os.WriteFile(from.ProjectFile, []byte("deny: [sh(c)]\npermissions:\n  allow: [sh(d)]\n  deny: [sh(e)]"), 0o600)
	s, warning, err := Load(from)
	want := Settings{
		Allow: []Rule{{Text: "sh(a)", Source: from.UserFile + ":1"}},
		Deny:  []Rule{{"sh(b)", "B", "no", from.UserFile + ":3"}, {Text: "sh(c)", Source: from.ProjectFile + ":1"}, {Text: "sh(e)", Source: from.ProjectFile + ":4"}},
	}
	if err != nil || !reflect.DeepEqual(s, want) || !strings.Contains(warning, "ignored allow in") {
		t.Errorf("got %+v, %q, %v", s, warning, err)
	}
}
