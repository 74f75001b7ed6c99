package memory

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func keepHistory(dir string, r Record, old []byte, added *Added) error {
	added.Outcome = "replaced"
	if earlier, err := Parse(r.Name, old); err == nil && sameText(earlier.Text, r.Text) && earlier.State == added.State {
		// A file that was written by hand may have keys that are not written again.
		if added.Outcome = "merged"; earlier.Version > 0 {
			return nil
		}
	}
	// No link leads out of a root.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	name := filepath.Join(historyFolder, fmt.Sprintf("%s.%.4x.md", r.Name, sha256.Sum256(old)))
	added.Writes = append(added.Writes, Write{filepath.Join(dir, name), nil, old})
	return errors.Join(root.MkdirAll(historyFolder, 0o755), root.WriteFile(name, old, 0o644))
}

// History returns what a record said before, the oldest first.
func (m *Memory) History(r Record) (earlier []Record) {
	dir, _ := m.Folder(r.Scope, false)
	f := folder{r.Scope, filepath.Join(dir, historyFolder)}
	files, _ := os.ReadDir(f.path)
	for _, file := range files {
		if name, _, _ := strings.Cut(file.Name(), "."); name == r.Name && strings.HasSuffix(file.Name(), ".md") {
			if old, err := f.read(file.Name()); err == nil {
				earlier = append(earlier, old)
			}
		}
	}
	slices.SortFunc(earlier, func(a, b Record) int { return a.Written.Compare(b.Written) })
	return earlier
}
