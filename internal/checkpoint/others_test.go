package checkpoint

import (
	"path/filepath"
	"testing"

	"tenon/event"
	"tenon/internal/workspace"
)

// edit changes a file as a file tool does.
func (b *bench) edit(name, script string) {
	path := filepath.Join(b.dir, name)
	state, before, err := present(path)
	b.must(err)
	b.must(b.Store.Keep(workspace.BlobID(state.Data), state.Data))
	b.user(script)
	_, after, err := present(path)
	b.must(err)
	b.must(b.Edited([]event.Change{{Path: path, Before: before, After: after}}))
}

func TestAForkClaimsNoneOfTheChangesThatItCopied(t *testing.T) {
	b := newBench(t, t, "echo old > a")
	want := b.files()
	b.turn("echo one > a")
	b.edit("b", "echo edited > b")
	b.command("echo two > a; echo two > b")
	b.edit("a", "echo edited > a")
	b.must(b.Log.Append(event.Result{}))
	_, err := b.sessions.Fork(b.Log.ID)
	b.must(err)
	b.undo(0)
	b.holds(want)
}

func TestAnEditJustAfterACommandClaimsNothingOfIt(t *testing.T) {
	b := newBench(t, t, "echo old > a")
	want := b.files()
	b.turn("echo first > a")

	log, err := b.sessions.Create(b.dir)
	b.must(err)
	defer log.Close()
	next := *b
	next.Tracker, next.turns = &Tracker{Log: log, Store: b.Store}, 0
	next.turn()
	next.edit("a", "echo second > a")
	next.edit("a", "echo third > a")
	next.undo(0)

	b.undo(0)
	b.holds(want)
}
