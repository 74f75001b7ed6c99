package memory

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"tenon/internal/atomicfile"
	"tenon/internal/parallel"
	"tenon/internal/textfile"
	"tenon/internal/workspace"
)

const (
	indexHeader    = "tenon memory index 4 "
	indexEnd       = "end\n"
	maxRecordBytes = 256 << 10
)

// An entry is what the index has of one file. The index is a cache, with an entry a line.
// A flat file that is read whole is quicker than a database at any size that memory reaches,
// as each file's status must be looked at anyway.
type entry struct {
	file  string
	stamp uint64
	// fault says why the file is no record.
	fault string
	kind  string
	// written is in Unix seconds. bare marks a record with no evidence.
	written int64
	bare    bool
	// These have a space at each end, and between their items.
	paths, supersedes, contradicts, terms string

	folder *folder
}

// A folder holds the records of one scope.
type folder struct {
	scope Scope
	path  string
}

func (e *entry) name() string { return e.file[:len(e.file)-len(".md")] }

func (f *folder) read(file string) (Record, error) {
	state, err := textfile.Load(filepath.Join(f.path, file))
	switch {
	case err != nil:
		return Record{}, err
	case state.Link || !state.Exists || len(state.Data) > maxRecordBytes:
		return Record{}, fmt.Errorf("it is not a plain file of up to %d KiB", maxRecordBytes>>10)
	}
	r, err := Parse(file[:len(file)-len(".md")], state.Data)
	r.Scope, r.file = f.scope, file
	return r, err
}

func isRecordFile(file string) bool {
	return strings.EqualFold(filepath.Ext(file), ".md") && file[0] != '.' && !strings.EqualFold(file, "README.md") && !strings.ContainsAny(file, "\t\n")
}

// entries brings the folder's index up to date, and returns it.
func (f *folder) entries(cacheFolder string) []entry {
	if _, err := os.Stat(f.path); err != nil {
		return nil
	}
	cache := filepath.Join(cacheFolder, fmt.Sprintf("%.8x", sha256.Sum256([]byte(f.path))))
	listed, files, lines := readIndex(cache)
	// A folder's time changes with its names, though not with the files' contents.
	listing := workspace.FolderStamp(f.path)
	relisted := listing == "" || listing != listed
	if relisted {
		files, lines = f.relist(files, lines)
	}
	stamps := workspace.Stamps(f.path, files)
	entries, changed := make([]entry, len(files)), make([]bool, len(files))
	parallel.Chunks(len(files), 256, func(from, to int) {
		for i := from; i < to; i++ {
			if entries[i].parse(files[i], lines[i]); stamps[i] == 0 || entries[i].stamp != stamps[i] {
				entries[i], changed[i] = f.index(files[i], stamps[i]), true
			}
			entries[i].folder = f
		}
	})
	if relisted && len(files) > 0 || slices.Contains(changed, true) {
		writeIndex(cache, listing, entries)
	}
	return entries
}

// relist returns the files that are there now, each with the line that it had.
func (f *folder) relist(oldFiles, oldLines []string) (files, lines []string) {
	known := make(map[string]string, len(oldFiles))
	for i, file := range oldFiles {
		known[file] = oldLines[i]
	}
	listing, _ := os.ReadDir(f.path)
	for _, e := range listing {
		if isRecordFile(e.Name()) {
			files, lines = append(files, e.Name()), append(lines, known[e.Name()])
		}
	}
	return files, lines
}

func (f *folder) index(file string, stamp uint64) entry {
	r, err := f.read(file)
	e := entry{file: file, stamp: stamp, kind: r.Kind, written: max(0, r.Written.Unix()), bare: !r.hasEvidence() && !r.Fetched}
	if err != nil {
		e.fault = strings.Join(strings.Fields(err.Error()), " ")
		return e
	}
	paths := slices.Clone(r.Files)
	for _, s := range r.Spans {
		paths = append(paths, s.Path)
	}
	e.paths, e.supersedes, e.contradicts = spaced(paths), spaced(r.Supersedes), spaced(r.Contradicts)
	e.terms = spaced(terms(strings.Join(append(paths, r.Name, r.Text), " ")))
	return e
}

func spaced(items []string) string {
	if len(items) == 0 {
		return ""
	}
	escaped := make([]string, len(items))
	for i, item := range items {
		escaped[i] = escape(item)
	}
	return " " + strings.Join(escaped, " ") + " "
}

// escape keeps an item of the index in one piece, by spelling its spaces with control characters.
func escape(item string) string { return swap(item, " \t\n", "\x01\x02\x03") }

func unescape(item string) string { return swap(item, "\x01\x02\x03", " \t\n") }

func swap(text, from, to string) string {
	for i := range len(from) {
		text = strings.ReplaceAll(text, from[i:i+1], to[i:i+1])
	}
	return text
}

// readIndex returns no listing unless the index is whole.
func readIndex(cache string) (listing string, files, lines []string) {
	data, _ := os.ReadFile(cache)
	text, ok := strings.CutPrefix(string(data), indexHeader)
	if text, whole := strings.CutSuffix(text, indexEnd); ok && whole {
		listing, text, _ = strings.Cut(text, "\n")
		count := strings.Count(text, "\n")
		files, lines = make([]string, 0, count), make([]string, 0, count)
		for line := range strings.Lines(text) {
			file, rest, _ := strings.Cut(line, "\t")
			files, lines = append(files, file), append(lines, rest)
		}
	}
	return listing, files, lines
}

// parse leaves the stamp 0 unless the line is whole.
func (e *entry) parse(file, line string) {
	var stamp, written, bare string
	for _, field := range []*string{&stamp, &e.fault, &e.kind, &written, &bare, &e.paths, &e.supersedes, &e.contradicts, &e.terms} {
		*field, line, _ = strings.Cut(line, "\t")
	}
	if e.file, e.bare = file, bare == "true"; line == "\n" {
		e.stamp, _ = strconv.ParseUint(stamp, 16, 64)
		e.written, _ = strconv.ParseInt(written, 10, 64)
	}
}

// writeIndex may fail, as the index is only a cache.
func writeIndex(cache, listing string, entries []entry) {
	data := []byte(indexHeader + listing + "\n")
	for _, e := range entries {
		data = fmt.Appendf(data, "%s\t%x\t%s\t%s\t%d\t%t\t%s\t%s\t%s\t%s\t\n", e.file, e.stamp, e.fault, e.kind, e.written, e.bare, e.paths, e.supersedes, e.contradicts, e.terms)
	}
	if os.MkdirAll(filepath.Dir(cache), 0o700) == nil {
		_ = atomicfile.Write(cache, append(data, indexEnd...), 0o600)
	}
}
