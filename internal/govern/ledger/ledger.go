// Package ledger keeps hash-chained records in files that git merges without conflict.
//
// A ledger is a folder for one subject. A file in it is never written again once git tracks
// it, and is named after its first record, so no two branches change the same file.
package ledger

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"tenon/internal/govern/fault"
	"tenon/internal/policy/argv"
)

// Folder holds the ledgers, each as GROUP/SUBJECT.
const Folder = ".tenon/ledger"

const extension = ".jsonl"

// A Source has a project's files, named from its root: those on disk, or those that are staged.
type Source interface {
	// Read returns nil for a file that is missing.
	Read(names ...string) ([][]byte, error)
	// Names lists what is right in a folder, sorted. It is empty if there is no such folder.
	Names(folder string) ([]string, error)
}

// A Ledger has the records of one subject, the earliest first.
type Ledger struct {
	Name    string
	Records []Record
	// Faults name the places where the chain is broken.
	Faults []*fault.Fault
}

// Name returns the name of a subject's ledger.
func Name(group, subject string) string { return group + "/" + Escape(subject) }

// Escape spells any text as a file name that every system takes, as a URL would.
func Escape(text string) string {
	var name strings.Builder
	for _, c := range []byte(text) {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '-' || c == '_' {
			name.WriteByte(c)
		} else {
			fmt.Fprintf(&name, "%%%02X", c)
		}
	}
	return name.String()
}

// Of returns the name of the ledger that a file is part of, or "".
func Of(file string) string {
	if rest, ok := strings.CutPrefix(file, Folder+"/"); ok && strings.HasSuffix(rest, extension) && strings.Count(rest, "/") == 2 {
		return path.Dir(rest)
	}
	return ""
}

// Read reads a ledger and checks its chain. One that does not exist is empty.
func Read(source Source, name string) (*Ledger, error) {
	folder := Folder + "/" + name
	names, err := source.Names(folder)
	if err != nil {
		return nil, err
	}
	var files []string
	for _, file := range names {
		if strings.HasSuffix(file, extension) {
			files = append(files, folder+"/"+file)
		}
	}
	contents, err := source.Read(files...)
	l, seen := &Ledger{Name: name}, map[string]bool{}
	for i, content := range contents {
		l.take(files[i], content, seen)
	}
	for _, r := range l.Records {
		if i := slices.IndexFunc(r.Prev, func(hash string) bool { return !seen[hash] }); i >= 0 {
			l.broken(r, fmt.Errorf("follows the record %.12s, which was removed", r.Prev[i]))
		}
	}
	slices.SortStableFunc(l.Records, func(a, b Record) int { return cmp.Or(a.N-b.N, a.Time.Compare(b.Time)) })
	return l, err
}

func (l *Ledger) take(file string, content []byte, seen map[string]bool) {
	var last string
	lines(content, func(number int, line []byte) {
		r, err := parse(line)
		switch r.File, r.Line = file, number; {
		case err != nil:
		case r.Ledger != l.Name:
			err = fmt.Errorf("belongs to the ledger %s", r.Ledger)
		case seen[r.Hash]:
			err = errors.New("repeats a record")
		case last == "" && path.Base(file) != fileName(r), last != "" && !slices.Contains(r.Prev, last):
			err = errors.New("is out of place: a record before it was removed or moved")
		}
		if last, seen[r.Hash] = r.Hash, true; err != nil {
			l.broken(r, err)
		} else {
			l.Records = append(l.Records, r)
		}
	})
	if last == "" {
		l.broken(Record{File: file, Line: 1}, errors.New("was emptied"))
	}
}

func fileName(first Record) string {
	return fmt.Sprintf("%06d-%.12s%s", first.N, first.Hash, extension)
}

func (l *Ledger) broken(r Record, why error) {
	l.Faults = append(l.Faults, fault.BrokenLedger.New("git checkout HEAD -- "+argv.Quote(path.Dir(r.File)), "%s %v", r.Place(), why))
}

// Intact returns the first fault, if there is one.
func (l *Ledger) Intact() error {
	if len(l.Faults) > 0 {
		return l.Faults[0]
	}
	return nil
}
