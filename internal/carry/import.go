package carry

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tenon/event"
	"tenon/internal/checkpoint"
	"tenon/internal/journal"
	"tenon/internal/workspace"
)

const moved = "This session was moved to another copy of the project, with its changes to the files. " +
	"Paths may differ, and no background job, installed package or commit came along."

// An Importer brings bundles into a workspace.
type Importer struct {
	Root  string
	Store checkpoint.Store
	// Memory is the folder of the project's records, or "".
	Memory string
	// Refuses says why a path must not be written, or returns "".
	Refuses func(path string) string
}

// Import applies a bundle's changes, and gives its conversation to a new journal. If any
// file is in the way, it does neither.
func (x Importer) Import(b *Bundle, log *journal.Log) error {
	steps, err := x.plan(b)
	if err != nil {
		return err
	}
	for id, data := range b.Files {
		err = errors.Join(err, x.Store.Keep(id, data))
	}
	for _, data := range b.blobs {
		_, putErr := log.Blobs.Put(data)
		err = errors.Join(err, putErr)
	}
	for _, e := range b.Events {
		if body := adopted(e.Body); body != nil && err == nil {
			err = log.Append(log.Blobs.LoadImages(body))
		}
	}
	if err = errors.Join(err, log.Append(event.Changed{By: event.ByModel, Files: steps}), log.Append(event.Notice{Source: "bundle", Text: moved})); err != nil {
		return err
	}
	return x.refusal("were not written, although the others were; tenon undo takes those back", x.Store.Apply(steps))
}

func (x Importer) plan(b *Bundle) ([]event.Change, error) {
	var changes []event.Change
	var refused []checkpoint.Left
	for _, c := range b.Changes {
		c.Path, c.After.Perm = filepath.Join(x.Root, c.Path), c.After.Perm&0o755
		if why := x.Refuses(c.Path); why != "" {
			refused = append(refused, checkpoint.Left{Path: c.Path, Why: why})
		}
		changes = append(changes, c)
	}
	steps, inTheWay := x.Store.Plan(append(changes, x.missingRecords(b, changes)...))
	return steps, x.refusal("are in the way, so nothing was written; use a clone that has the files as the session found them", append(refused, inTheWay...))
}

// missingRecords never replaces a record that is here.
func (x Importer) missingRecords(b *Bundle, planned []event.Change) (changes []event.Change) {
	for _, file := range slices.Sorted(maps.Keys(b.records)) {
		path := filepath.Join(x.Memory, file)
		_, absent := os.Lstat(path)
		if x.Memory != "" && absent != nil && x.Refuses(path) == "" && !slices.ContainsFunc(planned, func(c event.Change) bool { return c.Path == path }) {
			changes = append(changes, event.Change{Path: path, After: event.File{ID: workspace.BlobID(b.records[file]), Perm: 0o644}})
		}
	}
	return changes
}

func (x Importer) refusal(what string, files []checkpoint.Left) error {
	if len(files) == 0 {
		return nil
	}
	lines := []string{"these files of the bundle " + what + ":"}
	for _, f := range files {
		lines = append(lines, fmt.Sprintf("  %s: %s", workspace.Display(x.Root, f.Path), f.Why))
	}
	return errors.New(strings.Join(lines, "\n"))
}

// adopted returns what an event becomes here, or nil. It keeps the conversation, and
// nothing that could choose a host, run a command, write a path or stand as proof.
func adopted(body event.Body) event.Body {
	switch b := body.(type) {
	case event.Prompt:
		for i := range b.Files {
			b.Files[i].Seen = nil
		}
		return b
	case event.Steer:
		return event.Steer{Prompt: adopted(b.Prompt).(event.Prompt)}
	case event.Heard, event.Note, event.Shell, event.Reply, event.Call, event.Question, event.Answer, event.Mask, event.Summary, event.Clip, event.Tasks, event.Error:
		return b
	case event.Notice:
		if b.Source != "setup" {
			return b
		}
	case event.CallResult:
		b.Seen = nil
		return b
	case event.Receipt:
		b.Imported = true
		return b
	case event.Rewind:
		b.Changes = nil
		return b
	case event.Result:
		return event.Result{Finished: b.Finished, Text: b.Text, Stopped: b.Stopped, Session: b.Session, Changed: b.Changed}
	}
	return nil
}

// Verify returns the command of the bundle's last receipt, or "".
func (b *Bundle) Verify() (command string) {
	for _, e := range b.Events {
		if r, ok := e.Body.(event.Receipt); ok {
			command = r.Command
		}
	}
	return command
}
