package secret

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charlievieth/fastwalk"

	"tenon/internal/textfile"
	"tenon/internal/workspace"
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
	root string
	// folders are looked into at every Refresh.
	folders   []*folder
	read      map[string]fs.FileInfo
	searching sync.WaitGroup
}

// A folder remembers its .env files, as to list a large one at every step takes too long.
type folder struct {
	path, stamp string
	files       []string
}

func (f *folder) envFiles() []string {
	if stamp := workspace.FolderStamp(f.path); stamp == "" || stamp != f.stamp {
		entries, err := os.ReadDir(f.path)
		if f.stamp, f.files = stamp, nil; err != nil {
			f.stamp = "" // so that it is tried again
		}
		for _, entry := range entries {
			if IsEnvFile(entry.Name()) {
				f.files = append(f.files, filepath.Join(f.path, entry.Name()))
			}
		}
	}
	return f.files
}

// Watch takes the secrets of the .env files in root and dir now, and begins to
// look for those further below root. Call it once, before anything else.
func (r *Redactor) Watch(root, dir string) {
	r.files.root, r.files.read = root, map[string]fs.FileInfo{}
	r.Refresh(root, dir)
	r.files.searching.Go(r.Search)
}

// Search looks for .env files below the root, for Refresh to take in.
func (r *Redactor) Search() {
	root := r.files.root
	deadline := time.Now().Add(searchTime)
	_ = fastwalk.Walk(&fastwalk.Config{MaxDepth: searchDepth, NumWorkers: 2}, root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && path != root && (slices.Contains(foreignFolders, entry.Name()) || time.Now().After(deadline)):
			return fs.SkipDir
		case IsEnvFile(entry.Name()):
			r.mu.Lock()
			defer r.mu.Unlock()
			r.files.watch(filepath.Dir(path))
		}
		return nil
	})
}

func (f *envFiles) watch(path string) {
	if !slices.ContainsFunc(f.folders, func(known *folder) bool { return known.path == path }) {
		f.folders = append(f.folders, &folder{path: path})
	}
}

// Notice has Refresh look at those of the paths that are .env files, wherever they are.
func (r *Redactor) Notice(paths ...string) {
	for _, path := range paths {
		if IsEnvFile(filepath.Base(path)) {
			r.mu.Lock()
			r.files.watch(filepath.Dir(path))
			r.mu.Unlock()
		}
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
		for _, path := range folder.envFiles() {
			r.readEnvFile(path)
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
	// Every line is tried, also inside a value, so that a stray quote hides nothing.
	for rest := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(text); rest != ""; _, rest, _ = strings.Cut(rest, "\n") {
		r.add(secretsIn(parseEnvEntry(rest))...)
	}
}

// IsEnvFile reports whether a file of this name holds secret settings.
func IsEnvFile(name string) bool {
	name = strings.ToLower(name)
	if !strings.HasPrefix(name, ".env") && !strings.HasSuffix(name, ".env") {
		return false
	}
	return !slices.ContainsFunc([]string{"example", "sample", "template", ".dist"}, func(word string) bool { return strings.Contains(name, word) })
}

// envName matches an entry up to its value. One that is commented out counts too:
// an old key is often still a valid one.
var envName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[# \t]*(?:export[ \t]+)?([^\s=:#]+)[ \t]*(?:=|: )[ \t]*`)
})

// parseEnvEntry reads the entry that text starts with. It returns the value as it is
// spelled, not as a dotenv library would expand it, since that is what a command prints.
func parseEnvEntry(text string) (name, value string) {
	line, _, _ := strings.Cut(text, "\n")
	match := envName().FindStringSubmatch(line)
	if match == nil || match[0] == line {
		return "", ""
	}
	name, value = match[1], line[len(match[0]):]
	if quote := value[0]; strings.IndexByte("\"'`", quote) >= 0 {
		rest := text[len(match[0])+1:]
		for i := 0; i < len(rest); i++ {
			if rest[i] == '\\' {
				i++
			} else if rest[i] == quote {
				// A quote that more text follows on a later line is the start of another value.
				if after, _, _ := strings.Cut(rest[i+1:], "\n"); i < len(value) || withoutComment(after) == "" {
					return name, rest[:i]
				}
				break
			}
		}
		return name, strings.TrimSuffix(strings.TrimSpace(value[1:]), string(quote))
	}
	if strings.Contains(match[0], "#") && !strings.Contains(match[0], "=") {
		return "", "" // prose, as in "# Token: ask the team for one"
	}
	return name, withoutComment(value)
}

func withoutComment(text string) string {
	text, _, _ = strings.Cut(text, " #")
	text, _, _ = strings.Cut(text, "\t#")
	return strings.TrimSpace(text)
}
