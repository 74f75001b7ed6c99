package files_test

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"

	"tenon/event"
	"tenon/internal/tools/files"
	"tenon/internal/workspace"
	"tenon/tool"
)

const pageBytes = 4000

type args = map[string]any

// A session offers the tools on a scratch folder, and folds their outputs as a
// journal would.
type session struct {
	testing.TB
	dir   string
	tools map[string]tool.Tool
	// committed and kept hold blob ids.
	committed, kept map[string]bool
	onKeep          func() error

	mu   sync.Mutex
	seen map[string]string
}

func newSession(t testing.TB, tree map[string]string) *session {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	s := &session{
		TB: t, dir: dir, tools: map[string]tool.Tool{}, onKeep: func() error { return nil },
		committed: map[string]bool{}, kept: map[string]bool{}, seen: map[string]string{},
	}
	s.check(err)
	o := files.Options{
		Dir: dir, Home: s.path("home"), PageBytes: pageBytes,
		Seen: func(path string) string {
			s.mu.Lock()
			defer s.mu.Unlock()
			return s.seen[path]
		},
		Committed: func(_ context.Context, _, id string) bool { return s.committed[id] },
		Keep: func(data []byte) error {
			s.kept[workspace.BlobID(data)] = true
			return s.onKeep()
		},
	}
	for _, each := range []tool.Tool{files.Read(o), files.Write(o), files.Edit(o), files.ApplyPatch(o)} {
		s.tools[each.Spec().Name] = each
	}
	for name, content := range tree {
		s.put(name, content)
	}
	return s
}

func (s *session) path(name string) string { return filepath.Join(s.dir, name) }

func (s *session) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *session) put(name, content string) {
	s.check(os.MkdirAll(filepath.Dir(s.path(name)), 0o755))
	s.check(os.WriteFile(s.path(name), []byte(content), 0o644))
}

func (s *session) get(name string) string {
	data, err := os.ReadFile(s.path(name))
	s.check(err)
	return string(data)
}

func (s *session) prepare(name string, a args) (tool.Action, error) {
	encoded, err := json.Marshal(a)
	s.check(err)
	return s.tools[name].Prepare(string(encoded))
}

func (s *session) call(name string, a args) (event.Output, error) {
	action, err := s.prepare(name, a)
	if err != nil {
		return event.Output{}, err
	}
	out, err := action.Run(s.Context())
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.Copy(s.seen, out.Seen)
	return out, err
}

func (s *session) ok(name string, a args) event.Output {
	s.Helper()
	out, err := s.call(name, a)
	s.check(err)
	return out
}

func (s *session) refused(name string, a args, why string) {
	s.Helper()
	out, err := s.call(name, a)
	if err == nil || !strings.Contains(err.Error(), why) || len(err.Error()) > pageBytes {
		s.Fatalf("got %q and the error %v, want a short error with %q", out.Text, err, why)
	}
}

// holds checks the whole folder, so that stray files show. A link is "-> target".
func (s *session) holds(want map[string]string) {
	s.Helper()
	got := map[string]string{}
	s.check(fs.WalkDir(os.DirFS(s.dir), ".", func(name string, d fs.DirEntry, err error) error {
		if target, notLink := os.Readlink(s.path(name)); notLink == nil {
			got[name] = "-> " + target
		} else if err == nil && !d.IsDir() {
			got[name] = s.get(name)
		}
		return err
	}))
	if !maps.Equal(got, want) {
		s.Fatalf("the folder holds\n%q, want\n%q", got, want)
	}
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got\n%#v, want\n%#v", got, want)
	}
}

func contains(t testing.TB, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("%q is not in %q", want, got)
	}
}

func one(content string) map[string]string { return map[string]string{"f": content} }

func inUTF16(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func little(text string) string { return inUTF16(binary.LittleEndian, text) }
func big(text string) string    { return inUTF16(binary.BigEndian, text) }

func TestSpecsFitTheirShareOfThePrompt(t *testing.T) {
	s := newSession(t, nil)
	for names, most := range map[string]int{"read write edit": 1250, "apply_patch": 450} {
		size := 0
		for name := range strings.FieldsSeq(names) {
			spec, err := json.Marshal(s.tools[name].Spec())
			s.check(err)
			size += len(spec)
		}
		t.Logf("%s: %d bytes", names, size)
		if size > most {
			t.Errorf("%s: %d bytes, want at most %d", names, size, most)
		}
	}
}
