//go:build unix

package desktop

import (
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestExecLineIsEscapedTwice(t *testing.T) {
	if got, want := execLine([]string{`/a b/$"\`, "100%", "pick"}), `"/a b/\\$\\"\\\\" 100%% pick`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestServicePipesTheSelectionToTheProgram(t *testing.T) {
	home := t.TempDir()
	program := filepath.Join(home, `it's <a&b> $x`)
	must(t, os.WriteFile(program, []byte("#!/bin/sh\n{ echo \"$TENON_HOME $*\"; cat; } >~/got\n"), 0o755))
	entry, err := Env{"HOME=" + home, "TENON_HOME=/my state"}.EntryFor("darwin", program)
	must(t, err)
	_, err = entry.Install(false)
	must(t, err)

	data, err := os.ReadFile(filepath.Join(home, "Library/Services/Send to Tenon.workflow/Contents/document.wflow"))
	must(t, err)
	var document struct {
		Parameters []string `xml:"dict>array>dict>dict>dict>string"`
	}
	must(t, xml.Unmarshal(data, &document))
	script := document.Parameters[slices.Index(document.Parameters, "/bin/sh")-1]
	run := exec.Command("/bin/sh", "-c", script+" wait")
	run.Env, run.Stdin = []string{"HOME=" + home, "PATH=/usr/bin:/bin"}, strings.NewReader("100% $HOME\n\\n é")
	must(t, run.Run())
	if got, _ := os.ReadFile(filepath.Join(home, "got")); string(got) != "/my state desktop pick --stdin\n100% $HOME\n\\n é" {
		t.Errorf("the program got %q", got)
	}

	_, err = entry.Uninstall(false)
	must(t, err)
	if left, err := os.ReadDir(filepath.Join(home, "Library/Services")); err != nil || len(left) > 0 {
		t.Errorf("left: %v, %v", left, err)
	}
}
