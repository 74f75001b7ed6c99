package keystore

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zalando/go-keyring"
)

func TestAKeyFileIsPrivateAndNeverInAContainer(t *testing.T) {
	s, err := Open(filepath.Join(t.TempDir(), "keys.json"), func(name string) string {
		return map[string]string{"TENON_KEYSTORE": "file", "container": "podman"}[name]
	})
	if err != nil {
		t.Fatal(err)
	}
	if err := s.Set("A_KEY", "made-up"); err == nil || !strings.Contains(err.Error(), "A_KEY_FILE") {
		t.Errorf("in a container: %v", err)
	}
	s.container = false
	if err := s.Set("A_KEY", "made-up"); err != nil {
		t.Fatal(err)
	}
	if info, _ := os.Stat(s.index.Path); info.Mode().Perm() != 0o600 {
		t.Errorf("the file's mode is %v", info.Mode())
	}
	if key, err := s.Get("A_KEY"); key != "made-up" {
		t.Errorf("got %q, %v", key, err)
	}
	s.Place = None
	if places, _ := s.List(); len(places) > 0 || s.Set("B_KEY", "x") == nil {
		t.Error("the place none uses stored keys")
	}
	if err := s.Delete("A_KEY"); err != nil {
		t.Fatal(err)
	}
	if data, _ := os.ReadFile(s.index.Path); strings.Contains(string(data), "made-up") {
		t.Error("a deleted key is still in the file")
	}
}

func TestAKeyOutlastsAFailureToReplaceIt(t *testing.T) {
	keyring.MockInit()
	// The index can be read by this name, but its temporary file's name is too long.
	dir, old := t.TempDir(), strings.Repeat("1", 3000)
	first, _ := Open(filepath.Join(dir, "keys.json"), func(string) string { return "" })
	s, _ := Open(filepath.Join(dir, strings.Repeat("k", 255)), func(string) string { return "" })
	if err := errors.Join(first.Set("A_KEY", old), os.Rename(first.index.Path, s.index.Path)); err != nil {
		t.Fatal(err)
	}
	if s.Set("A_KEY", strings.Repeat("2", 3000)) == nil {
		t.Fatal("the index was written")
	}
	if got, err := s.Get("A_KEY"); got != old {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
}

// A login with two tokens is often longer than an item of Windows or macOS can be.
func TestALongKeyGoesInPiecesAndLeavesNone(t *testing.T) {
	const windowsLimit = 2560
	keyring.MockInit()
	s, _ := Open(filepath.Join(t.TempDir(), "keys.json"), func(string) string { return "" })
	var used []string
	for _, key := range []string{"short", strings.Repeat("é1", 2000), strings.Repeat("2", 3000), "short again", strings.Repeat("3", 9000)} {
		if err := s.Set("A_KEY", key); err != nil {
			t.Fatal(err)
		}
		if got, err := s.Get("A_KEY"); got != key {
			t.Errorf("got %d bytes of %d, %v", len(got), len(key), err)
		}
		all, _ := s.index.Read()
		for _, item := range all["A_KEY"].items("A_KEY") {
			if piece, _ := keyring.Get(item, s.account); len(piece) > windowsLimit {
				t.Errorf("an item has %d bytes", len(piece))
			}
			used = append(used, item)
		}
	}
	if err := s.Delete("A_KEY"); err != nil {
		t.Fatal(err)
	}
	for _, item := range used {
		if _, err := keyring.Get(item, s.account); err == nil {
			t.Errorf("%s is left", item)
		}
	}
}

func TestWithNoKeyringTheFileIsOffered(t *testing.T) {
	keyring.MockInitWithError(errors.New("no bus"))
	s, err := Open(filepath.Join(t.TempDir(), "keys.json"), func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	s.container = true
	if _, err := s.Prepare("A_KEY", func(string) bool { return true }); err == nil || !strings.Contains(err.Error(), "A_KEY_FILE") {
		t.Errorf("in a container: %v", err)
	}
	s.container = false
	if _, err := s.Prepare("A_KEY", func(string) bool { return false }); err == nil || !strings.Contains(err.Error(), "TENON_KEYSTORE=file") {
		t.Errorf("after a no: %v", err)
	}
	chosen, err := s.Prepare("A_KEY", func(question string) bool { return strings.Contains(question, s.index.Path) })
	if err = errors.Join(err, chosen.Set("A_KEY", "made-up")); err != nil {
		t.Fatal(err)
	}
	if key, err := s.Get("A_KEY"); key != "made-up" {
		t.Errorf("the next start, with no setting, gets %q, %v", key, err)
	}
}
