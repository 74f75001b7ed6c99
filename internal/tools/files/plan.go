package files

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"tenon/event"
	"tenon/internal/textfile"
	"tenon/internal/workspace"
	"tenon/tool"
)

// A plan works out all the changes of a call in memory, so that most failures come
// before anything is written.
type plan struct {
	Options
	files []*file
	steps []step
}

// A file is a path that a plan has looked at.
type file struct {
	path      string
	was, now  content
	knowledge knowledge
}

// A content is a state with its blob id, which is empty if nothing is there.
type content struct {
	textfile.State
	id string
}

func identify(s textfile.State) content {
	if !s.Exists {
		return content{}
	}
	return content{s, workspace.BlobID(s.Data)}
}

// knowledge is how a file compares with what the model was shown of it.
type knowledge int

const (
	unseen knowledge = iota
	glimpsed
	known
	stale
)

// partly, before an id in Output.Seen, says that only some of that content was shown.
const partly = "part of "

var errStale = errors.New("has changed since you read it; read it again")

type step struct {
	path string
	do   func(*textfile.Tx) error
}

// action returns an action that builds a plan for paths and carries it out. build
// returns the result for the model.
func (o Options) action(paths []string, build func(context.Context, *plan) (string, error)) tool.Action {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = o.display(path)
	}
	return tool.Action{
		Title:  strings.Join(names, ", "),
		Access: tool.Access{Writes: paths},
		Preview: func(ctx context.Context) (string, error) {
			p := &plan{Options: o}
			_, err := build(ctx, p)
			return p.diff(), err
		},
		Run: func(ctx context.Context) (event.Output, error) {
			p := &plan{Options: o}
			text, err := build(ctx, p)
			if err == nil {
				err = ctx.Err()
			}
			if err != nil {
				return event.Output{}, err
			}
			return p.commit(text)
		},
	}
}

// open returns path as the steps so far leave it.
func (p *plan) open(path string) (*file, error) {
	for _, f := range p.files {
		if f.path == path {
			return f, nil
		}
	}
	state, err := load(path)
	if err != nil {
		return nil, err
	}
	f := &file{path: path, was: identify(state)}
	f.now = f.was
	switch seen := p.Seen(path); {
	case seen == "" || state.Link:
	case seen == f.was.id:
		f.knowledge = known
	case seen == partly+f.was.id:
		f.knowledge = glimpsed
	default:
		f.knowledge = stale
	}
	p.files = append(p.files, f)
	return f, nil
}

// openExisting is open for a path that must hold a file or a link.
func (p *plan) openExisting(path string) (*file, error) {
	f, err := p.open(path)
	if err == nil && !f.now.Exists {
		err = p.missing(path)
	}
	return f, err
}

// put plans to save data in f, and reports whether that is a change.
func (p *plan) put(f *file, data []byte) bool {
	before, after := f.now.State, textfile.State{Exists: true, Data: data, Perm: f.now.Perm}
	if before.Same(after) {
		return false
	}
	f.now = identify(after)
	p.steps = append(p.steps, step{f.path, func(tx *textfile.Tx) error { return tx.Write(f.path, before, data) }})
	return true
}

// transform plans a change to the text of a file. If the model's picture of it is out
// of date, a near miss may be someone's new work, so only exact matches count.
func (p *plan) transform(path string, change func(string, textfile.Tier) (string, error)) (changed bool, err error) {
	f, err := p.open(path)
	if err == nil {
		err = p.checkFile(path, f.now.State)
	}
	if err != nil {
		return false, err
	}
	loosest := textfile.Indentation
	if f.knowledge == stale {
		loosest = textfile.Exact
	}
	data, err := textfile.Transform(f.now.Data, func(text string) (string, error) { return change(text, loosest) })
	if err != nil {
		if f.knowledge == stale {
			err = fmt.Errorf("has changed since you read it: %w", err)
		}
		return false, err
	}
	return p.put(f, data), nil
}

func (p *plan) remove(path string) error {
	f, err := p.openExisting(path)
	if err != nil {
		return err
	}
	if f.knowledge == stale {
		return errStale
	}
	before := f.now.State
	f.now = content{}
	p.steps = append(p.steps, step{path, func(tx *textfile.Tx) error { return tx.Remove(path, before) }})
	return nil
}

func (p *plan) move(path, destination string) error {
	from, err := p.openExisting(path)
	if err != nil {
		return err
	}
	to, err := p.open(destination)
	if err == nil && to.now.Exists {
		err = errors.New("exists already; delete it first")
	}
	if err != nil {
		return about("cannot move to "+p.display(destination), err)
	}
	before := from.now.State
	to.now, to.knowledge, from.now = from.now, from.knowledge, content{}
	p.steps = append(p.steps, step{path, func(tx *textfile.Tx) error { return tx.Move(path, before, destination) }})
	return nil
}
