package memory

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"tenon/internal/clip"
)

// SurveyMethod tells a model how to survey a codebase.
//
//go:embed survey.md
var SurveyMethod string

const (
	// batchFiles and batchBytes bound what one step reads, and so what an interruption can lose.
	batchFiles, batchBytes = 8, 48 << 10
	// listedPaths is how many files or folders a task names.
	listedPaths = 150
)

// A Surveyor has a model work on the records, a small step at a time. It works out each step
// from the records alone, so it goes on wherever another stopped.
type Surveyor struct {
	*Memory
	// Step gives a task to a new session. It returns whether that finished, and the files, from
	// the root, that it read whole. An error ends the work.
	Step func(ctx context.Context, title, task string) (finished bool, read []string, err error)
}

// Survey maps, reads and disproves; with names, only in those subsystems. It returns what is left to do.
func (s Surveyor) Survey(ctx context.Context, only []string) (c Coverage, left []string, err error) {
	if c, err = s.mapFiles(ctx, only); err != nil {
		return c, nil, err
	}
	wanted := func(name string) bool {
		return only == nil || slices.ContainsFunc(only, func(o string) bool { return strings.EqualFold(o, name) })
	}
	for _, area := range c.Areas {
		if !wanted(area.Name) {
			continue
		}
		if unread, err := s.readArea(ctx, area, c.files); err != nil {
			return c, nil, err
		} else if unread > 0 {
			left = append(left, fmt.Sprintf("%s has %s unread", area.Name, clip.Count(unread, "file")))
		}
	}
	for _, f := range s.Read(ctx).OfKind("finding") {
		if f.State != "open" || f.Challenged || only != nil && !slices.ContainsFunc(f.Links, wanted) {
			continue
		}
		if tried, err := s.disprove(ctx, f); err != nil {
			return c, nil, err
		} else if !tried {
			left = append(left, f.Name+" has not been put to the test")
		}
	}
	c, err = s.Read(ctx).Coverage()
	return c, left, err
}

func (s Surveyor) do(ctx context.Context, title, task string) (finished bool, read []string, err error) {
	return s.Step(ctx, title, SurveyMethod+"\n"+task)
}

// mapFiles leaves a map alone that lacks few files, as some belong in no subsystem.
func (s Surveyor) mapFiles(ctx context.Context, only []string) (Coverage, error) {
	records := s.Read(ctx)
	for _, name := range only {
		if r, err := records.Get(name); err != nil {
			return Coverage{}, err
		} else if r.Kind != "subsystem" {
			return Coverage{}, fmt.Errorf("%s is a %s, not a subsystem", r.Name, r.Kind)
		}
	}
	c, err := records.Coverage()
	if err != nil || only != nil || len(c.Unmapped)*10 <= len(c.files) {
		return c, err
	}
	task := []string{"Do step 1 now, and no other. These are in no subsystem:", outline(c.Unmapped)}
	for _, r := range records.OfKind("subsystem") {
		task = append(task, fmt.Sprintf("The subsystem %s has %s.", r.Name, strings.Join(r.Files, ", ")))
	}
	if _, _, err := s.do(ctx, "Mapping "+clip.Count(len(c.Unmapped), "file"), strings.Join(task, "\n")); err != nil {
		return c, err
	}
	if c, err = s.Read(ctx).Coverage(); err == nil && len(c.Areas) == 0 {
		err = errors.New("the model recorded no subsystem; try another, or add them with: tenon memory add --kind subsystem --file GLOB")
	}
	return c, err
}

// outline lists files or, if they are many, their folders down to the depth that still fits.
func outline(names []string) string {
	counts := map[string]int{}
	for _, name := range names {
		counts[name] = 1
	}
	for depth := 8; len(counts) > listedPaths && depth > 0; depth-- {
		clear(counts)
		for _, name := range names {
			parts := strings.Split(path.Dir(name), "/")
			counts[path.Join(parts[:min(depth, len(parts))]...)+"/"]++
		}
	}
	lines := slices.Sorted(maps.Keys(counts))
	for i, name := range lines {
		if strings.HasSuffix(name, "/") {
			lines[i] += " (" + clip.Count(counts[name], "file") + ")"
		}
	}
	return strings.Join(lines[:min(len(lines), listedPaths)], "\n")
}

// readArea asks for each file once. A step that did not finish may not have recorded what it read, so that stays unread.
func (s Surveyor) readArea(ctx context.Context, area Area, files map[string]source) (unread int, err error) {
	for waiting := slices.Clone(area.Unread); len(waiting) > 0; {
		n, size := 1, files[waiting[0]].size
		for ; n < min(len(waiting), batchFiles) && size+files[waiting[n]].size <= batchBytes; n++ {
			size += files[waiting[n]].size
		}
		finished, read, err := s.do(ctx, fmt.Sprintf("Reading %s: %d of %s", area.Name, n, clip.Count(len(waiting), "unread file")),
			fmt.Sprintf("Do step 2 now, and no other, for these files of the subsystem %s:\n%s", area.Name, strings.Join(waiting[:n], "\n")))
		if !finished {
			read = nil
		}
		if err = errors.Join(err, s.MarkRead(ctx, read)); err != nil {
			return 0, err
		}
		wasRead := func(name string) bool { return slices.Contains(read, name) }
		unread += len(slices.DeleteFunc(slices.Clone(waiting[:n]), wasRead))
		waiting = slices.DeleteFunc(waiting[n:], wasRead)
	}
	return unread, nil
}

// disprove counts an attempt only if it looked at some code.
func (s Surveyor) disprove(ctx context.Context, finding Checked) (tried bool, err error) {
	finished, read, err := s.do(ctx, "Trying to disprove "+finding.Name, "Do step 3 now, and no other, for this finding. Read its code first.\n\n"+ForModel([]Checked{finding}, true))
	if err != nil {
		return false, err
	}
	if now, err := s.Read(ctx).Get(finding.Name); err == nil && now.State != "open" {
		return true, nil
	} else if !finished || len(read) == 0 {
		return false, nil
	}
	return true, s.amend(finding.Record, "challenged", func(Record) any { return true })
}

// Refresh has the model revisit what is stale. It returns how many records were, and those that still are.
func (s Surveyor) Refresh(ctx context.Context) (were int, stale []Checked, err error) {
	const task = "The evidence of these records has changed. Read the code as it is now. Then remember each again under its name, with new " +
		"evidence: with the same text if that still holds, and else with the text put right, if only to say that the thing is gone. Change no code.\n\n"
	list := func() []Checked {
		return slices.DeleteFunc(s.Read(ctx).All(), func(c Checked) bool { return c.Status != Stale })
	}
	before := list()
	for batch := range slices.Chunk(before, onRead) {
		if _, _, err := s.Step(ctx, "Revisiting "+strings.Join(Names(batch), ", "), task+ForModel(batch, true)); err != nil {
			return len(before), list(), err
		}
	}
	return len(before), list(), nil
}
