package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func TestNoUpdateIsLost(t *testing.T) {
	f := JSON[int]{Path: filepath.Join(t.TempDir(), "new", "count.json"), Version: 1}
	var writers sync.WaitGroup
	for range 20 {
		writers.Go(func() {
			if err := f.Update(func(n *int) error { *n++; return nil }); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if n, err := f.Read(); n != 20 {
		t.Errorf("got %d, %v", n, err)
	}
}

func TestWhatCannotBeReadIsNotOverwritten(t *testing.T) {
	f := JSON[int]{Path: filepath.Join(t.TempDir(), "f"), Version: 1}
	for _, content := range []string{`{"version":2,"data":1}`, `{"version":1,"da`} {
		_ = os.WriteFile(f.Path, []byte(content), 0o600)
		err := f.Update(func(*int) error { return nil })
		if now, _ := os.ReadFile(f.Path); err == nil || string(now) != content {
			t.Errorf("%s became %s, %v", content, now, err)
		}
	}
}

func TestWriteNeverTouchesTheOldContent(t *testing.T) {
	dir := t.TempDir()
	path, link := filepath.Join(dir, "f"), filepath.Join(t.TempDir(), "link")
	if err := errors.Join(Write(path, []byte("old"), 0o600), os.Link(path, link), Write(path, []byte("new"), 0o600)); err != nil {
		t.Fatal(err)
	}
	old, _ := os.ReadFile(link)
	now, _ := os.ReadFile(path)
	if left, _ := os.ReadDir(dir); string(old) != "old" || string(now) != "new" || len(left) != 1 {
		t.Errorf("the old file has %q and the new %q, among %v", old, now, left)
	}
}
