package effect

import (
	"slices"
	"strings"

	"tenon/internal/policy/argv"
	"tenon/internal/policy/script"
)

// A reader is a program that changes nothing, unless it is given an active flag.
type reader struct {
	names argv.List
	// sees is what it does to its operands, if they are paths.
	sees   sight
	valued argv.List
	// active flags write or execute, and the values of the output flags among them are written.
	active, output argv.List
	// inputs are flags whose values it reads.
	inputs argv.List
	// If query is set, the first operand is a pattern, unless one of these flags gives it.
	query argv.List
}

type sight int

const (
	nothing sight = iota
	names
	content
)

const grepValued argv.List = `-e -f -m -A -B -C --regexp --file --max-count --after-context --before-context --context
	--include --exclude --exclude-dir --exclude-from`

var readers = []reader{
	{names: `: true false echo printf yes seq sleep pwd whoami id groups uname arch nproc uptime tty locale basename
		dirname expr tr which type command whereis getconf free ps pgrep cal jobs printenv bc`},
	{names: "hostname", active: "-b -F --boot --file"},
	{names: "lsof netstat ss", active: "-D -K -z --diag --kill"},
	{names: "gofmt", sees: content, active: "-w -c --w --cpuprofile"},
	{names: "date", valued: "-d -f -r -I? --date --file --reference", active: "-s --set", inputs: "-f --file"},
	{names: "ls dir stat du df realpath readlink wc test [", sees: names, inputs: "--files0-from"},
	{names: "tree", sees: names, valued: "-L -I -P -o", active: "-o -R", output: "-o"},
	{names: "head tail", sees: content, valued: "-n -c --lines --bytes"},
	{names: "cut paste", sees: content, valued: "-d -f -c -b"},
	{names: `cat tac nl rev fold fmt expand unexpand column comm join cmp od hexdump strings cksum md5sum sha1sum
		sha256sum sha512sum shasum b2sum zcat`, sees: content},
	{names: "diff", sees: content, valued: "-x -I -U --exclude", inputs: "--from-file --to-file", active: "--paginate"},
	{names: "base64", sees: content, valued: "-w -o", active: "-o --output", output: "-o --output"},
	{names: "file", sees: names, active: "-C --compile", valued: "-f", inputs: "-f --files-from"},
	{names: "uniq", sees: content, valued: "-f -s -w"},
	{names: "xxd", sees: content},
	{names: "sort", sees: content, valued: "-k -t -o -S -T --output --key --field-separator",
		active: "-o -T --output --compress-program --temporary-directory", output: "-o --output", inputs: "--files0-from"},
	{names: "grep egrep fgrep", sees: content, valued: grepValued + " -d -D", query: "-e -f --regexp --file", inputs: "-f --file"},
	{names: "rg", sees: content, valued: grepValued + " -g -t -T -r -j -M -E -d --glob --iglob --type --type-not --replace --sort",
		active: "-z --pre --hostname-bin --search-zip", query: "-e -f --regexp --file --files", inputs: "-f --file"},
	{names: "fd fdfind", sees: names, valued: "-e -t -d -E", active: "-x -X -l --exec --exec-batch", query: "-"},
	{names: "jq", sees: content, valued: "-f --from-file --indent", query: "-f --from-file", inputs: "-f --from-file"},
}

// reads handles the programs that usually only read.
func (c *call) reads() bool {
	switch c.name {
	case "find":
		c.find()
	case "sed", "gsed":
		c.sed()
	case "awk", "gawk", "mawk", "nawk":
		c.awk()
	default:
		i := slices.IndexFunc(readers, func(r reader) bool { return r.names.Has(c.name) })
		// Without these flags, command is a wrapper.
		if i < 0 || c.name == "command" && !argv.Lead(c.args, "").Has("-v -V") {
			return false
		}
		c.read(readers[i])
	}
	return true
}

func (c *call) read(r reader) {
	o := argv.Parse(c.args, r.valued)
	switch c.name {
	case "xxd": // it does not bundle flags, so -ps takes no value
		o.Operands = argv.Without(c.args, "-c -g -l -s -o -n", 1)
		o.Operands = slices.DeleteFunc(o.Operands, argv.IsFlag)
	case "jq":
		o = argv.Parse(argv.Without(c.args, "--arg --argjson", 2), r.valued)
	}
	files := o.Operands
	if r.query != "" && !o.Has(r.query) {
		files = o.From(1)
	}
	c.ReadOnly = !argv.MayHave(c.args, r.active)
	switch r.sees {
	case names:
		c.touch(Look, files...)
	case content:
		c.see(files)
	}
	c.see(o.Values(r.inputs))
	c.touch(Overwrite, o.Values(r.output)...)
	c.quirks(o)
}

// see notes files whose content is read. An unknown one might be a secret.
func (c *call) see(files []string) {
	c.touch(Read, files...)
	c.ReadOnly = c.ReadOnly && argv.Bounded(files...)
}

// quirks handles the readers that write or execute through their operands.
func (c *call) quirks(o argv.Options) {
	switch c.name {
	case "uniq", "xxd":
		c.ReadOnly = c.ReadOnly && len(o.Operands) < 2 && argv.Known(c.args...)
		c.touch(Overwrite, o.From(1)...)
	case "date":
		c.ReadOnly = c.ReadOnly && (len(o.Operands) == 0 || strings.HasPrefix(o.Operands[0], "+"))
	case "gofmt":
		if o.Has("-w") {
			c.touch(Change, o.Operands...)
		}
	case "hostname":
		c.ReadOnly = c.ReadOnly && len(o.Operands) == 0
	case "printf":
		c.ReadOnly = !argv.MayHave(c.args[:min(1, len(c.args))], "-v") && !strings.Contains(o.Operand(0), "%n")
	case "test", "[":
		c.ReadOnly = !slices.Contains(c.args, "-v")
	case "jobs":
		c.ReadOnly = !o.Has("-x")
	case "fd", "fdfind":
		if i := slices.IndexFunc(c.args, argv.List("-x -X --exec --exec-batch").Has); i >= 0 {
			c.Runs = append(c.Runs, argv.Join(c.args[i+1:])+" ./"+argv.Some)
		}
	}
}

func (c *call) find() {
	f := script.ParseFind(c.args)
	// What it executes is listed as commands of their own.
	c.ReadOnly = !f.Deletes && len(f.Outputs) == 0 && argv.Known(c.args...)
	c.touch(Look, f.Roots...)
	c.touch(Overwrite, f.Outputs...)
	if f.Deletes {
		c.touch(Delete, f.Found...)
	}
}

func (c *call) awk() {
	o := argv.Lead(c.args, "-F -v -f -i -e -E -l")
	program, files := o.Operand(0), o.From(1)
	if o.Has("-f -e -E") {
		program, files = "", o.Operands
	}
	c.ReadOnly = argv.Known(program) && !awkActs(program) &&
		!slices.ContainsFunc(o.Flags, func(f argv.Flag) bool { return f.Name != "-F" && f.Name != "-v" })
	c.see(files)
	if slices.Contains(o.Values("-i"), "inplace") {
		c.touch(Edit, files...)
	}
	if _, rest, ok := strings.Cut(program, `system("`); ok {
		code, _, _ := strings.Cut(rest, `"`)
		c.Runs = append(c.Runs, code)
	}
}

// awkActs reports whether an awk program might run a command or open a file. Apart
// from getline, a > or a | can redirect only after a print.
func awkActs(program string) bool {
	_, printing, _ := strings.Cut(program, "print")
	return strings.ContainsAny(strings.ReplaceAll(printing, "||", ""), ">|") ||
		slices.ContainsFunc([]string{"@", "\\\n", "system", "getline", "ARGV", "SYMTAB"}, func(word string) bool { return strings.Contains(program, word) })
}
