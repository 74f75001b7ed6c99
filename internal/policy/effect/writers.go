package effect

import (
	"os"
	"path"
	"slices"
	"strings"

	"tenon/internal/policy/argv"
	"tenon/internal/policy/script"
)

// A writer is a program that does one thing to each of its operands.
type writer struct {
	names  argv.List
	op     Op
	valued argv.List
}

var writers = []writer{
	{names: "rm unlink trash trash-put rimraf", op: Delete},
	{names: "shred", op: Delete, valued: "-n -s"},
	{names: "mkdir rmdir mkfifo", op: Change, valued: "-m --mode"},
	{names: "touch", op: Change, valued: "-d -r -t --date --reference"},
	{names: "chmod chown chgrp chattr setfacl", op: Change},
	{names: "truncate", op: Overwrite, valued: "-s -r --size --reference"},
	{names: "tee sponge", op: Overwrite},
	{names: "gzip gunzip bzip2 bunzip2 xz unxz zstd dos2unix unix2dos", op: Edit},
	{names: "vi vim nvim nano emacs ed ex", op: Edit, valued: "-c -u"},
}

// writes handles the programs whose job is to change files.
func (c *call) writes() bool {
	switch c.name {
	case "cp", "mv", "ln", "install", "rsync":
		c.transfer(c.name, c.args)
	case "dd":
		c.dd()
	case "tar", "unzip", "patch":
		c.unpack()
	default:
		i := slices.IndexFunc(writers, func(w writer) bool { return w.names.Has(c.name) })
		if i < 0 {
			return false
		}
		c.write(writers[i])
	}
	if !slices.ContainsFunc(c.Touches, func(t Touch) bool { return t.Op >= Move }) && c.name != "rm" {
		c.kindOf(0)
	}
	return true
}

func (c *call) write(w writer) {
	o := argv.Parse(c.args, w.valued)
	switch {
	case w.op == Overwrite && o.Has("-a --append"):
		w.op = Change
	case w.op == Edit && o.Has("-c --stdout"):
		w.op = Read
	case w.op == Delete:
		c.touch(Delete, swept(c.command.Globs)...)
	case c.name == "chmod" && o.Has("-R --recursive"), c.name == "chown" && o.Has("-R --recursive"):
		c.touch(Change, swept(c.command.Globs)...)
	}
	c.touch(w.op, o.Operands...)
}

// swept returns the folders whose whole content some glob stands for, as a/* does for a.
func swept(globs []string) []string {
	var dirs []string
	for _, glob := range globs {
		dir := strings.TrimRight(glob, "/")
		for strings.Contains(path.Base(dir), "*") && strings.Trim(path.Base(dir), "*?.[!^]") == "" {
			dir = path.Dir(dir)
		}
		if dir != strings.TrimRight(glob, "/") {
			dirs = append(dirs, dir+"/")
		}
	}
	return dirs
}

// transfer handles the programs that take sources and then a target.
func (c *call) transfer(name string, args []string) {
	valued := argv.List("-t -S -m -o -g --target-directory --suffix --mode --owner --group")
	if name == "rsync" {
		valued = "-e -f --rsh --exclude --include --filter"
	}
	o := argv.Parse(args, valued)
	sources, target, into := o.Operands, ".", true
	switch named := o.Values("-t --target-directory"); {
	case name == "install" && o.Has("-d --directory"):
		c.touch(Change, sources...)
		return
	case len(named) > 0 && name != "rsync":
		target = named[0]
	case len(sources) > 1:
		sources, target = sources[:len(sources)-1], sources[len(sources)-1]
		info, err := os.Stat(script.Join(c.Dir, target))
		into = (err == nil && info.IsDir() || len(sources) > 1 || strings.HasSuffix(target, "/")) &&
			(name == "rsync" || !o.Has("-T --no-target-directory")) && (name != "ln" || !o.Has("-n"))
	case !argv.Bounded(sources...):
		target = argv.Unknown
	}
	if name == "rsync" {
		c.rsync(o, sources, target)
	}
	for _, source := range sources {
		c.transferOne(name, source, target, into)
	}
	if name == "mv" {
		c.touch(Move, swept(c.command.Globs)...)
	}
}

func (c *call) transferOne(name, source, target string, into bool) {
	if into {
		target = strings.TrimSuffix(target, "/") + "/" + path.Base(source)
	}
	c.touch(Overwrite, target)
	switch name {
	case "ln": // what is later written to the link reaches its source
		c.touch(Mention, source, script.Join(path.Dir(target), source))
	case "mv":
		// What is moved out of the workspace is as good as deleted.
		if script.LeavesFolder(target) && !strings.HasPrefix(path.Clean(script.Join(c.Dir, target)), c.Places.Root+"/") {
			c.touch(Delete, source)
		}
		c.touch(Move, source)
		fallthrough
	default:
		c.touch(Read, source)
	}
}

func (c *call) rsync(o argv.Options, sources []string, target string) {
	if slices.ContainsFunc(o.Operands, isRemote) {
		c.Risk = network
		c.Trusted, c.Signs = "ssh", !o.Has("-e --rsh")
	}
	c.Runs = append(c.Runs, o.Values("-e --rsh")...)
	if slices.ContainsFunc(o.Flags, func(f argv.Flag) bool { return strings.HasPrefix(f.Name, "--del") }) {
		c.touch(Delete, target)
	}
	if o.Has("--remove-source-files") {
		c.touch(Delete, sources...)
	}
}

// isRemote reports whether an argument has the form host:path or scheme://….
func isRemote(arg string) bool {
	host, _, ok := strings.Cut(arg, ":")
	return ok && len(host) > 1 && !strings.Contains(host, "/") && host != "file"
}

func (c *call) dd() {
	for _, arg := range c.args {
		switch key, value, _ := strings.Cut(arg, "="); {
		case key == "if":
			c.touch(Read, value)
		case key == "of":
			c.touch(Overwrite, value)
		case !argv.Bounded(key):
			c.touch(Overwrite, key)
		}
	}
}

// unpack handles the programs that write the files that their input names.
func (c *call) unpack() {
	args := slices.Clone(c.args)
	if c.name == "tar" && len(args) > 0 && !argv.IsFlag(args[0]) {
		args[0] = "-" + strings.ReplaceAll(args[0], "f", "") + "f"
	}
	o := argv.Parse(args, "-C -d -f -i -o? -p -I --directory --file --input --exclude --to-command")
	c.Runs = o.Values("-I --to-command")
	switch {
	case c.name == "patch":
		c.touch(Edit, o.Operand(0))
	case c.name == "tar" && o.Has("-c --create"):
		c.touch(Overwrite, o.Values("-f --file")...)
		c.touch(Read, o.Operands...)
		if o.Has("--remove-files") {
			c.touch(Delete, o.Operands...)
		}
		return
	}
	c.mention(Read, c.args)
	c.touch(Change, o.Values("-C -d --directory")...)
}
