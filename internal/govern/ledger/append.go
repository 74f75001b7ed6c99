package ledger

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"tenon/internal/atomicfile"
	"tenon/internal/textfile"
	"tenon/internal/workspace"
)

// Append adds a record to a ledger that is intact. Its data comes from decide, and no
// other process appends between what that sees and the write.
func Append(ctx context.Context, w *workspace.Workspace, name, kind string, decide func(*Ledger) (any, error)) (r Record, err error) {
	folder := filepath.Join(w.Root, Folder, name)
	// A cloned repository must not lead writes elsewhere.
	if resolved, err := workspace.Resolve(folder, folder); err != nil || resolved != folder {
		return r, fmt.Errorf("%s is not written, as a link or a file is on the way to it", folder)
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return r, err
	}
	lock, err := atomicfile.Lock(filepath.Join(folder, "chain"))
	if err != nil {
		return r, err
	}
	defer lock.Close()
	l, err := Read(Disk(w.Root), name)
	if err != nil {
		return r, err
	} else if err := l.Intact(); err != nil {
		return r, err
	}
	data, err := decide(l)
	if err != nil {
		return r, err
	}
	r = l.next(kind)
	line, err := r.seal(data)
	if err != nil {
		return r, err
	}
	earlier, err := l.place(ctx, w, &r, len(line))
	if err != nil {
		return r, err
	}
	return r, atomicfile.Write(filepath.Join(w.Root, r.File), append(earlier, line...), 0o644)
}

func (l *Ledger) next(kind string) Record {
	r := Record{Version: version, Ledger: l.Name, N: 1, Time: time.Now().UTC().Truncate(time.Millisecond), Kind: kind}
	followed := map[string]bool{}
	for _, earlier := range slices.Backward(l.Records) {
		if r.N = max(r.N, earlier.N+1); !followed[earlier.Hash] {
			r.Prev = append(r.Prev, earlier.Hash)
		}
		for _, hash := range earlier.Prev {
			followed[hash] = true
		}
	}
	return r
}

// place chooses the file of a new record of size bytes, and returns the lines that come before it there.
func (l *Ledger) place(ctx context.Context, w *workspace.Workspace, r *Record, size int) (earlier []byte, err error) {
	if r.File, r.Line = path.Join(Folder, l.Name, fileName(*r)), 1; len(l.Records) == 0 {
		return nil, nil
	}
	last := l.Records[len(l.Records)-1].File
	if tracked, err := w.Tracks(ctx, last); tracked || err != nil {
		return nil, err
	}
	content, err := os.ReadFile(filepath.Join(w.Root, last))
	if len(content)+size >= textfile.MaxBytes { // it could not be read again
		return nil, err
	}
	r.File = last
	lines(content, func(_ int, line []byte) { earlier, r.Line = append(append(earlier, line...), '\n'), r.Line+1 })
	return earlier, err
}
