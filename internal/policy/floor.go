package policy

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/places"
	"tenon/internal/policy/argv"
	"tenon/internal/policy/effect"
)

// forbidden says why no call may touch a file in this way, if none may.
func (j *judgement) forbidden(f file) string {
	name := j.show(f.path)
	// No sandbox stands behind a tool, and these files hold the tokens by which a call is approved.
	if !f.writes() && f.byTool && j.isOwn(f.path) && !j.isReadable(f.path) {
		return "reads " + name + ", one of Tenon's own files"
	} else if !f.writes() {
		return ""
	}
	if what := j.vital(strings.TrimSuffix(f.path, argv.Some)); what != "" && f.op >= effect.Move {
		return "removes " + what
	}
	if isDisk(f.path) || isDisk(f.named) {
		return "writes to the disk " + name
	}
	if what := cmp.Or(j.guarded(f.path), j.guarded(f.named)); what != "" {
		return "writes " + name + ", " + what
	}
	if why := j.breaksProtect(f); why != "" || f.op < effect.Overwrite {
		return why
	}
	has := func(name string) bool { return exists(filepath.Join(f.path, name)) }
	// A folder that is replaced or removed takes along what it holds.
	if strings.EqualFold(f.path, filepath.Join(j.Places.Root, ".tenon")) && (f.op == effect.Overwrite || slices.ContainsFunc(places.Settings(), has)) ||
		f.op >= effect.Move && holdsAny(f.path, j.Places.Own) {
		return "replaces or removes " + name + ", which holds Tenon's settings"
	}
	return ""
}

// vital names a path if it is the root folder, the home folder or one above that.
func (p *Policy) vital(path string) string {
	switch path = filepath.Clean(path); {
	case path == filepath.Dir(path) && path != ".":
		return "the root folder " + path
	case strings.EqualFold(path, p.Places.Home):
		return "the home folder " + path
	case within(path, p.Places.Home):
		return path + " with the home folder in it"
	}
	return ""
}

// guarded says what a path is, if it decides what git or Tenon will run.
func (j *judgement) guarded(path string) string {
	switch {
	case j.isOwn(path):
		return "one of Tenon's own files"
	case isGitControl(path), withinAny(j.protectedPaths(), path):
		return "a protected file of git or Tenon"
	}
	return ""
}

func (j *judgement) protectedPaths() []string {
	if j.protected == nil {
		j.protected = append(j.Places.Protected(), j.gitSettings.get(j.Places.GitSettings)...)
	}
	return j.protected
}

// isGitControl reports whether a path is among the hooks or the config of any repository.
func isGitControl(path string) bool {
	names := parts(path)
	i := slices.Index(names, ".git")
	if i < 0 || i+1 == len(names) {
		return false
	}
	names = names[i+1:]
	if names[0] != "modules" && names[0] != "worktrees" {
		names = names[:1]
	}
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(places.GitControls(), name) })
}

func isDisk(path string) bool {
	const disks argv.List = `/dev/sd* /dev/hd* /dev/vd* /dev/xvd* /dev/nvme* /dev/mmcblk* /dev/disk* /dev/rdisk* /dev/mapper/*
		/dev/md* /dev/dm-* /dev/loop* /dev/nbd* /dev/root /dev/mem /dev/kmem`
	if !strings.HasPrefix(path, "/dev/") {
		return false
	}
	info, err := os.Stat(path)
	return disks.Matches(path) || err == nil && info.Mode().Type() == os.ModeDevice
}

// closed says what a grant would open that nothing may, or "".
func (j *judgement) closed(g places.Grant) string {
	switch g.Kind {
	case places.GitSetting:
		if !places.HarmlessGitKey(g.Value) {
			return "a git setting that is not known to be harmless"
		}
	case places.Path, places.Socket:
		switch {
		case isDisk(g.Value), g.Value == "/dev":
			return "a disk"
		case j.vital(g.Value) != "":
			return j.vital(g.Value)
		case holdsAny(g.Value, j.Places.Own), holdsAny(g.Value, j.protectedPaths()):
			return "protected files of git or Tenon"
		case j.Protects(g.Value):
			return "a path under --protect"
		}
		return j.guarded(g.Value)
	}
	return ""
}
