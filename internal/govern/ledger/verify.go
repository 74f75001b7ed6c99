package ledger

import (
	"context"
	"fmt"
	"path"
	"strings"

	"tenon/internal/govern/fault"
	"tenon/internal/policy/argv"
	"tenon/internal/workspace"
)

// A Verdict is the outcome of checking ledgers.
type Verdict struct {
	Ledgers int            `json:"ledgers"`
	Records int            `json:"records"`
	Faults  []*fault.Fault `json:"faults"`
}

// Verify checks the chains of a group, or of all for "", and that each record that was
// ever committed on the way to HEAD is still there.
func Verify(ctx context.Context, w *workspace.Workspace, group string) (Verdict, error) {
	v, disk, present := Verdict{Faults: []*fault.Fault{}}, Disk(w.Root), map[string]bool{}
	names, err := all(disk, group)
	if err != nil {
		return v, err
	}
	for _, name := range names {
		l, err := Read(disk, name)
		if err != nil {
			return v, err
		}
		v.Ledgers, v.Records, v.Faults = v.Ledgers+1, v.Records+len(l.Records), append(v.Faults, l.Faults...)
		for _, r := range l.Records {
			present[r.Hash] = true
		}
	}
	lost, err := lostSinceCommit(ctx, w, path.Join(Folder, group), present)
	v.Faults = append(v.Faults, lost...)
	return v, err
}

func all(source Source, only string) (names []string, err error) {
	groups, err := source.Names(Folder)
	for _, group := range groups {
		subjects, err := source.Names(Folder + "/" + group)
		if err != nil {
			return nil, err
		}
		for _, subject := range subjects {
			if (only == "" || only == group) && !strings.HasPrefix(subject, ".") {
				names = append(names, group+"/"+subject)
			}
		}
	}
	return names, err
}

func lostSinceCommit(ctx context.Context, w *workspace.Workspace, folder string, present map[string]bool) (faults []*fault.Fault, err error) {
	added, err := w.Additions(ctx, folder)
	if err != nil {
		return nil, err
	}
	ids := make([]string, len(added))
	for i, a := range added {
		ids[i] = a.ID
	}
	contents, err := w.Contents(ctx, ids...)
	named := map[string]bool{}
	for i, content := range contents {
		a := added[i]
		lines(content, func(number int, line []byte) {
			if named[a.Path] || Of(a.Path) == "" || present[statedHash(line)] {
				return
			}
			if _, err := parse(line); err == nil {
				named[a.Path] = true
				faults = append(faults, fault.BrokenLedger.New(fmt.Sprintf("git checkout %.12s -- %s", a.Commit, argv.Quote(a.Path)),
					"%s:%d was cut off or replaced: the commit %.12s has a record there that is gone", a.Path, number, a.Commit))
			}
		})
	}
	return faults, err
}

func statedHash(line []byte) string {
	const hashLength = 64
	return string(line[min(len(line), len(lineStart)):min(len(line), len(lineStart)+hashLength)])
}
