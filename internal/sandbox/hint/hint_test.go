//go:build unix

package hint

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tenon/internal/places"
	"tenon/internal/sandbox/plan"
)

// The conformance suite has the hints that need no outside network and no other program.
func TestBlocked(t *testing.T) {
	home, _ := plan.Existing(t.TempDir())
	for _, name := range []string{"p/README", ".ssh/id_test", ".aws/config", ".m2/settings.xml", "agent.sock"} {
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	env := map[string]string{"SSH_AUTH_SOCK": home + "/agent.sock"}
	m := places.Map{Root: home + "/p", Dir: home + "/p", Home: home, Getenv: func(name string) string { return env[name] }}
	expand := strings.NewReplacer("~", home).Replace

	for _, c := range []struct {
		offline      bool
		output, want string
	}{
		{true, "curl: (6) Could not resolve host: example.com", `["network"]`},
		{true, "npm error code EAI_AGAIN", `["network"]`},
		{false, "curl: (6) Could not resolve host: example.com", ""},
		{false, "git@example.com: Permission denied (publickey).", `["credential:ssh", "socket:~/agent.sock"]`},
		{false, "Could not open a connection to your authentication agent.", `["socket:~/agent.sock"]`},
		{false, "Unable to locate credentials.", `["credential:aws"]`},
		{false, "npm error code E401", ""}, // the user has no such login
		{false, "Non-readable settings ~/.m2/settings.xml: input contained no data", `["credential:maven"]`},
		{false, "OSError: [Errno 30] Read-only file system: '~/my data/out'", `["path:~/my data/out"]`},
		{false, "open ~/data/out: permission denied", `["path:~/data/out"]`},
		{false, "Unable to create '~/other/index.lock': Read-only file system", `["path:~/other"]`},
		{false, "write failed: Read-only file system", "path:THE_FILE_OR_FOLDER"},
		{false, "bash: ./README: Permission denied", ""},
		{false, "/bin/sh: 1: script: Permission denied", ""},
		{true, "--- FAIL: TestAdd\n    a_test.go:7: got 3, want 4", ""},
	} {
		p := plan.NewPlanner(m).Plan("make", c.offline, nil)
		got := Blocked(Outcome{Places: m, Plan: p, Command: "make", Output: []byte(expand(c.output)), Failed: true})
		if !strings.Contains(got, expand(c.want)) || c.want == "" && got != "" {
			t.Errorf("after %q: the hint is %q, want %q", c.output, got, c.want)
		}
	}
}
