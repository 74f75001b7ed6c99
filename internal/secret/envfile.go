package secret

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charlievieth/fastwalk"

	"tenon/internal/textfile"
)

// The search for .env files is bounded, since the workspace may be a home folder.
const (
	searchDepth = 6
	searchTime  = 2 * time.Second
	maxEnvBytes = 1 << 20
)

// foreignFolders hold other people's files, in great numbers.
var foreignFolders = []string{".git", "node_modules", "vendor", "target", ".venv", "venv", "__pycache__"}

// envFiles is what a redactor knows of the .env files around it.
type envFiles struct {
	// folders are looked into at every Refresh.
	folders   []string
	read      map[string]fs.FileInfo
	searching sync.WaitGroup
}

// Watch takes the secrets of the .env files in root and dir now, and begins to
// look for those further below root. Call it once, before anything else.
func (r *Redactor) Watch(root, dir string) {
	r.files.read = map[string]fs.FileInfo{}
	r.Refresh(root, dir)
	r.files.searching.Go(func() {
		deadline := time.Now().Add(searchTime)
		_ = fastwalk.Walk(&fastwalk.Config{MaxDepth: searchDepth, NumWorkers: 2}, root, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case entry.IsDir() && path != root && (slices.Contains(foreignFolders, entry.Name()) || time.Now().After(deadline)):
				return fs.SkipDir
			case isEnvFile(entry.Name()):
				r.mu.Lock()
				defer r.mu.Unlock()
				r.files.watch(filepath.Dir(path))
			}
			return nil
		})
	})
}

func (f *envFiles) watch(folder string) {
	if !slices.Contains(f.folders, folder) {
		f.folders = append(f.folders, folder)
	}
}

// Refresh takes in what is new in the .env files, which a command may just have
// written. It looks into the given folders too, from now on.
func (r *Redactor) Refresh(folders ...string) {
	r.files.searching.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, folder := range folders {
		r.files.watch(folder)
	}
	for _, folder := range r.files.folders {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if isEnvFile(entry.Name()) {
				r.readEnvFile(filepath.Join(folder, entry.Name()))
			}
		}
	}
}

func (r *Redactor) readEnvFile(path string) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxEnvBytes {
		return
	}
	if last, ok := r.files.read[path]; ok && last.Size() == info.Size() && last.ModTime().Equal(info.ModTime()) {
		return
	}
	r.files.read[path] = info
	data, _ := os.ReadFile(path)
	text, _ := textfile.Decode(data)
	for line := range strings.Lines(text) {
		r.add(secretsIn(parseEnvLine(line))...)
	}
}

func isEnvFile(name string) bool {
	name = strings.ToLower(name)
	if !strings.HasPrefix(name, ".env") && !strings.HasSuffix(name, ".env") {
		return false
	}
	return !slices.ContainsFunc([]string{"example", "sample", "template", ".dist"}, func(word string) bool { return strings.Contains(name, word) })
}

// parseEnvLine returns a value as it is spelled, not as a dotenv library would
// expand it, since the spelling is what a command prints. A line that is
// commented out counts too: an old key is often still a valid one.
func parseEnvLine(line string) (name, value string) {
	name, value, _ = strings.Cut(line, "=")
	words := strings.Fields(strings.TrimLeft(name, "# \t"))
	if len(words) == 0 || len(words) > 1 && words[0] != "export" {
		return "", ""
	}
	name, value = words[len(words)-1], strings.TrimSpace(value)
	if value != "" && strings.ContainsAny(value[:1], "\"'`") {
		quote := value[:1]
		value, _, _ = strings.Cut(strings.ReplaceAll(value[1:], `\`+quote, "\x00"), quote)
		return name, strings.ReplaceAll(value, "\x00", `\`+quote)
	}
	value, _, _ = strings.Cut(value, " #")
	return name, strings.TrimSpace(value)
}
