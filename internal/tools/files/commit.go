package files

import (
	"fmt"
	"os"

	"tenon/event"
	"tenon/internal/textfile"
)

// maxDiffBytes caps the diff of one call, which the journal stores and screens show.
const maxDiffBytes = 64 << 10

// commit carries out every step of the plan or none, and reports it with text.
func (p *plan) commit(text string) (event.Output, error) {
	for _, f := range p.files {
		for _, c := range []content{f.was, f.now} {
			if !c.Exists || !f.changed() {
				continue
			}
			if err := p.Keep(c.Data); err != nil {
				return event.Output{}, fmt.Errorf("%s: cannot keep a copy, so nothing was changed: %w", p.display(f.path), err)
			}
		}
	}
	var tx textfile.Tx
	for _, s := range p.steps {
		if err := about(p.display(s.path), s.do(&tx)); err != nil {
			if undoErr := tx.Rollback(); undoErr != nil {
				return event.Output{}, fmt.Errorf("%w; earlier changes could not all be taken back: %w", err, undoErr)
			}
			return event.Output{}, fmt.Errorf("%w; no file was changed", err)
		}
	}
	return p.report(text), tx.Commit()
}

func (f *file) changed() bool { return f.was.id != f.now.id || f.was.Link != f.now.Link }

func (p *plan) report(text string) event.Output {
	out := event.Output{Text: capped(text, p.PageBytes), Diff: p.diff(), Seen: map[string]string{}}
	for _, f := range p.files {
		// An empty id makes the session forget a file that is gone.
		if f.knowledge == known || !f.now.Exists {
			out.Seen[f.path] = f.now.id
		} else if f.knowledge == glimpsed {
			out.Seen[f.path] = partly + f.now.id
		}
		if !f.changed() {
			continue
		}
		if info, err := os.Lstat(f.path); err == nil && info.Mode().IsRegular() {
			f.now.Perm = info.Mode().Perm() // the umask has a say in a new file's
		}
		out.Changes = append(out.Changes, event.Change{Path: f.path, Before: f.was.record(), After: f.now.record()})
	}
	return out
}

func (p *plan) diff() (diff string) {
	for _, f := range p.files {
		if f.changed() && len(diff) <= maxDiffBytes {
			diff += textfile.Diff(p.display(f.path), f.was.State, f.now.State)
		}
	}
	return textfile.Visible(capped(diff, maxDiffBytes))
}

func (c content) record() event.File {
	return event.File{ID: c.id, Link: c.Link, Perm: uint32(c.Perm)}
}

// capped cuts text to at most limit bytes, and says so if it does.
func capped(text string, limit int) string {
	const notice = "\n[the rest is left out]\n"
	if len(text) <= limit {
		return text
	}
	return textfile.Clip(text, limit-len(notice)) + notice
}
