package keystore

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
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
