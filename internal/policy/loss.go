package policy

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/policy/argv"
	"tenon/internal/policy/effect"
)

const (
	// manyFiles is how many files one command may delete without a question.
	manyFiles = 20
	// maxLookups bounds the questions to git for one call, as in a loop over every file.
	maxLookups = 200
)

// loss says what a command's write in the workspace would destroy, if that is
// much, or more than undo can bring back.
func (j *judgement) loss(f file, deleted *int) string {
	name := j.show(f.path)
	if f.byTool || f.op == effect.Change || f.op == effect.Move || isBuildOutput(name) {
		return ""
	}
	if f.op == effect.Delete && slices.Contains(parts(name), argv.Some) {
		return "deletes files that are picked at run time, as " + name
	}
	info, err := os.Lstat(f.path)
	switch {
	case err != nil, info.Mode()&fs.ModeSymlink != 0, info.IsDir() && f.op != effect.Delete:
		return ""
	case f.op != effect.Delete:
		return j.beyondUndo("overwrites", f.path)
	}
	files := filesBelow(f.path, manyFiles+1-*deleted)
	if *deleted += len(files); *deleted > manyFiles {
		return fmt.Sprintf("deletes more than %d files", manyFiles)
	}
	if info.IsDir() {
		if work := j.repo.Uncommitted(f.path); len(work) > 0 {
			return "deletes " + name + ", with uncommitted work in " + effect.Few(work)
		}
	}
	for _, path := range files {
		if why := j.beyondUndo("deletes", path); why != "" {
			return why
		}
	}
	return ""
}

func (j *judgement) beyondUndo(verb, path string) string {
	name := j.show(path)
	if j.lookups++; j.lookups > maxLookups && verb == "overwrites" {
		return ""
	}
	if filepath.Base(path) == ".git" || j.repo.Ignored(path) && !isProgram(path) {
		return verb + " " + name + ", which undo cannot bring back as git ignores it"
	}
	return ""
}

// filesBelow lists up to limit files at or below a path, less build output. A
// nested repository's .git counts as one file.
func filesBelow(root string, limit int) []string {
	var files []string
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
		if len(files) >= limit || entry == nil {
			return fs.SkipAll
		}
		built := isBuildOutput(entry.Name())
		if !built && (!entry.IsDir() || entry.Name() == ".git") {
			files = append(files, path)
		}
		if entry.IsDir() && (built || entry.Name() == ".git") {
			return fs.SkipDir
		}
		return nil
	})
	return files
}

// isBuildOutput reports whether a path in the workspace is, by its names, something that a build makes again.
func isBuildOutput(name string) bool {
	const built argv.List = `build dist out target obj bin node_modules __pycache__ .venv venv .tox .nox .cache .gradle .next .nuxt
		.turbo .parcel-cache .svelte-kit .*_cache _build cmake-build-* *.egg-info coverage htmlcov .coverage .nyc_output tmp
		.ds_store *.o *.a *.so *.dll *.dylib *.exe *.class *.pyc *.pyo *.log *.out *.tmp *.test *.prof *.tsbuildinfo`
	return slices.ContainsFunc(parts(name), built.Matches)
}

// isProgram reports whether a file is a compiled executable.
func isProgram(path string) bool {
	start := head(path)
	return strings.HasPrefix(start, "\x7fELF") || strings.HasPrefix(start, "\xcf\xfa\xed\xfe")
}

// head returns the start of a regular file, or "".
func head(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	buffer := make([]byte, 8192)
	n, _ := f.Read(buffer)
	return string(buffer[:n])
}
