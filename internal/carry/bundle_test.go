package carry

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tenon/event"
	"tenon/internal/journal"
	"tenon/internal/workspace"
)

func TestABundleIsCheckedBeforeItIsUsed(t *testing.T) {
	content := event.File{ID: workspace.BlobID([]byte("x"))}
	read := func(version int, path string, after event.File) error {
		m, _ := json.Marshal(manifest{version, []event.Change{{Path: path, After: after}}})
		data, _ := pack(map[string][]byte{manifestName: m, journalName: journal.Format([]event.Event{{Body: event.Prompt{}}}), filesFolder + "any": []byte("x")})
		file := filepath.Join(t.TempDir(), "bundle")
		if err := os.WriteFile(file, data, 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := Read(file)
		return err
	}
	if err := read(version, "src/.gitignore", content); err != nil {
		t.Error(err)
	}
	for _, path := range []string{"", ".", "../a", "/a", "a/../../b", ".git/config", "sub/.GIT/hooks/x", `a\.git\x`, ".git./x", "git~1/x"} {
		if err := read(version, path, content); err == nil || !strings.Contains(err.Error(), "outside the working files") {
			t.Errorf("%q: %v", path, err)
		}
	}
	for want, err := range map[string]error{"lacks the content": read(version, "a", event.File{ID: "any"}), "newer tenon": read(version+1, "a", content)} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v does not say %q", err, want)
		}
	}
}

func TestWhatCouldActIsNotAdopted(t *testing.T) {
	changes := []event.Change{{Path: "/elsewhere"}}
	for _, body := range []event.Body{event.Setup{Settings: map[string]string{"verify": "x"}}, event.Changed{Files: changes}, event.Checkpoint{Manifest: "x"}} {
		if got := adopted(body); got != nil {
			t.Errorf("%+v is adopted", got)
		}
	}
	if got := adopted(event.Rewind{Changes: changes}).(event.Rewind); got.Changes != nil {
		t.Errorf("a redo would write %+v", got.Changes)
	}
}
