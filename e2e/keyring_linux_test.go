package e2e

import (
	"os/exec"
	"strings"
	"testing"
)

// TestKeyring runs a real Secret Service on a bus of its own.
func TestKeyring(t *testing.T) {
	for _, program := range []string{"dbus-run-session", "gnome-keyring-daemon"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
	w := newWorld(t, say("done"), say("done"))
	p := w.command("--", "sh", "-ec", `
		printf password | gnome-keyring-daemon --unlock --components=secrets >/dev/null
		printf 'made-up-key-1\r\n' | tenon settings key set openai
		tenon settings key list
		tenon run --provider openai 'say made-up-key-1'
		if grep -r made-up "$HOME"; then exit 9; fi
		tenon settings key delete openai
		tenon run --provider openai task`)
	p.Path, _ = exec.LookPath("dbus-run-session")
	p.Env = append(p.Env, "XDG_RUNTIME_DIR="+t.TempDir())
	w.must(p.Start())
	w.contains(w.wait(p, 0).stdout.String(), "OPENAI_API_KEY: in the keyring")
	with, without := w.server.Requests()[0], w.server.Requests()[1]
	if with.Header.Get("Authorization") != "Bearer made-up-key-1" || strings.Contains(with.Body, "made-up") || without.Header.Get("Authorization") != "" {
		t.Errorf("the requests had %v and %v", with.Header, without.Header)
	}
}
