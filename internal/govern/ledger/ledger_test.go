package ledger

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"tenon/internal/gittest"
	"tenon/internal/seeded"
	"tenon/internal/textfile"
	"tenon/internal/workspace"
)

const name = "features/F001"

func open(t *testing.T) *workspace.Workspace {
	return workspace.Open(t.Context(), gittest.Folder(t, t.TempDir(), gittest.Commit), gittest.Env())
}

func add(t *testing.T, w *workspace.Workspace, text string) Record {
	r, err := Append(t.Context(), w, name, "note", func(*Ledger) (any, error) { return text, nil })
	if err != nil {
		t.Error(err)
	}
	return r
}

func TestAnyChangeButACutTailBreaksTheChain(t *testing.T) {
	w := open(t)
	var file string
	for _, text := range []string{"one", "two\n<&>", "not UTF-8 \xff", "four", "five"} {
		file = filepath.Join(w.Root, add(t, w, text).File)
	}
	whole, _ := os.ReadFile(file)
	read := func(t gittest.T, content string) *Ledger {
		_ = os.WriteFile(file, []byte(content), 0o644)
		l, err := Read(Disk(w.Root), name)
		if err != nil {
			t.Fatalf("%v", err)
		}
		return l
	}
	if l := read(t, "\ufeff"+strings.ReplaceAll(string(whole), "\n", "\r\n\r\n")); len(l.Records) != 5 || l.Intact() != nil {
		t.Fatalf("as an editor saves it: %d records, %v", len(l.Records), l.Intact())
	}
	seeded.Check(t, 300, func(rt *rapid.T) {
		lines := strings.Split(strings.TrimSpace(string(whole)), "\n")
		i := rapid.IntRange(0, len(lines)-2).Draw(rt, "line")
		j := rapid.IntRange(i+1, len(lines)-1).Draw(rt, "later")
		switch rapid.SampledFrom([]string{"edit", "remove", "swap", "repeat"}).Draw(rt, "change") {
		case "edit":
			line := []byte(lines[j])
			line[rapid.IntRange(0, len(line)-1).Draw(rt, "byte")] ^= 1
			lines[j] = string(line)
		case "remove":
			lines = slices.Delete(lines, i, i+1)
		case "swap":
			lines[i], lines[j] = lines[j], lines[i]
		default:
			lines = slices.Insert(lines, j, lines[i])
		}
		if err := read(rt, strings.Join(lines, "\n")).Intact(); err == nil || !strings.Contains(err.Error(), filepath.Base(file)+":") {
			rt.Fatalf("got %v", err)
		}
	})
}

func TestWritersAtOnceMakeOneChain(t *testing.T) {
	w := open(t)
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() { add(t, w, "x") })
	}
	writers.Wait()
	if l, err := Read(Disk(w.Root), name); err != nil || l.Intact() != nil || len(l.Records) != 8 || l.Records[7].N != 8 {
		t.Errorf("got %+v, %v", l, err)
	}
}

func TestALinkLeadsNoRecordElsewhere(t *testing.T) {
	w := open(t)
	gittest.Sh(t, w.Root, "mkdir elsewhere; ln -s elsewhere .tenon")
	if _, err := Append(t.Context(), w, name, "note", nil); err == nil {
		t.Error("it was written")
	}
}

func TestNoFileGrowsTooLargeToBeRead(t *testing.T) {
	w := open(t)
	for range 2 {
		add(t, w, strings.Repeat("a", textfile.MaxBytes/2))
	}
	if l, err := Read(Disk(w.Root), name); err != nil || l.Intact() != nil || len(l.Records) != 2 {
		t.Errorf("it cannot be read whole: %v", err)
	}
}
