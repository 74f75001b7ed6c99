package jail

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/sandbox/plan"
	"tenon/internal/sandbox/procfs"
)

// A view is the file system of a bubblewrap cell: one mount for each rule.
type view struct {
	rules plan.Rules
	// anchors are what the cell depends on besides: its working folder and its granted sockets.
	anchors []string
	files   inodes
}

// viewOf adds to a plan's rules what else mounts can enforce.
func (b *bubblewrap) viewOf(p plan.Plan) *view {
	rules := maps.Clone(p.Rules)
	b.hideSockets(rules, p)
	if !isRoot() && plan.Plain(sshIncludes) {
		rules[sshIncludes] = plan.Hidden
	}
	for _, path := range p.Protected {
		if rules.At(path) == plan.Write && plan.Plain(path) {
			rules[path] = plan.Read
		}
	}
	for _, path := range rules.Paths() {
		if rules[path] == rules.Around(path) && path != p.Root {
			delete(rules, path)
		}
	}
	// A mount point cannot be renamed.
	for _, pin := range rules.Pins(slices.Concat(rules.Paths(), p.Protected)) {
		if _, ruled := rules[pin]; !ruled && plan.Plain(pin) {
			rules[pin] = plan.Write
		}
	}
	return &view{rules: rules, anchors: append([]string{p.Dir}, p.Sockets...), files: inodes{}}
}

// sshIncludes makes ssh refuse to run in a user namespace, where root's files seem to be nobody's.
const sshIncludes = "/etc/ssh/ssh_config.d"

// hideSockets covers the host's Unix sockets, to which a read-only mount would still
// let a command connect. Most are in /run, of which little else is needed.
func (b *bubblewrap) hideSockets(rules plan.Rules, p plan.Plan) {
	if _, ruled := rules["/run"]; !ruled && plan.Plain("/run") {
		rules["/run"] = plan.Hidden
	}
	resolver, _ := plan.Existing("/etc/resolv.conf")
	needed := append(filepath.SplitList(b.path), resolver, "/run/current-system", "/run/opengl-driver", "/run/media")
	for _, path := range needed {
		if !strings.HasPrefix(path, "/run/") {
			continue
		}
		if _, ok := plan.Existing(path); ok && p.Rules.At(path) == plan.Read {
			rules[filepath.Clean(path)] = plan.Read
		}
	}
	for _, path := range p.Sockets {
		if rules.At(path) == plan.Hidden && (p.Rules.At(path) != plan.Hidden || isSocket(path)) {
			rules[path] = plan.Read
		}
	}
	for _, path := range slices.Concat(p.Agents, b.hostSockets(p.Offline)) {
		if rules.At(path) == plan.Hidden || strings.HasPrefix(path, "/dev/") {
			continue
		}
		if path, ok := plan.Existing(path); ok && isSocket(path) && !plan.Covers(p.Sockets, path) {
			rules[path] = plan.Hidden
		}
	}
}

// hostSockets lists the servers on the host's network, unless Landlock bars them all.
// Commands that are on that network themselves keep their own.
func (b *bubblewrap) hostSockets(offline bool) []string {
	if b.abi >= abiUnix {
		return nil
	}
	var paths []string
	var own []procfs.Inode
	servers, looked := procfs.UnixServers(), offline
	maps.DeleteFunc(b.own, func(inode procfs.Inode, _ bool) bool { return servers[inode] == "" })
	for inode, path := range servers {
		if _, known := b.own[inode]; !known && !offline {
			if !looked {
				own, looked = procfs.SocketsOf(b.mark), true
			}
			b.own[inode] = slices.Contains(own, inode)
		}
		if offline || !b.own[inode] {
			paths = append(paths, path)
		}
	}
	return paths
}

func isSocket(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().Type() == os.ModeSocket
}

// mount returns bwrap's arguments, and remembers the files that they name. A hidden
// folder or file looks empty; emptyFile returns a new descriptor with nothing to read.
func (v *view) mount(emptyFile func() string) ([]string, error) {
	if err := v.files.add(slices.Concat(v.rules.Paths(), v.anchors)...); err != nil {
		return nil, err
	}
	bind := map[plan.Access]string{plan.Read: "--ro-bind", plan.Write: "--bind"}
	args := []string{bind[v.rules.At("/")], "/", "/", "--dev", "/dev", "--proc", "/proc"}
	if isRoot() { // root needs no capability to write the kernel's settings
		args = append(args, "--ro-bind", "/proc/sys", "/proc/sys")
	}
	var seals []string
	for _, path := range v.rules.Paths() {
		switch info, err := v.files[path].Stat(); {
		case err != nil:
			return nil, err
		case path == "/":
		case v.rules[path] != plan.Hidden:
			args = append(args, bind[v.rules[path]], path, path)
		case info.IsDir():
			args, seals = append(args, "--tmpfs", path), append(seals, "--remount-ro", path)
		default:
			args = append(args, "--ro-bind-data", emptyFile(), path)
		}
	}
	return append(args, seals...), nil
}

// tidy removes the empty files that bwrap makes, on the host, to mount over when a hidden
// file has just gone. One would keep a server from using its socket's name again.
func (v *view) tidy() {
	const made = 0o444
	for path, file := range v.files {
		if info, err := os.Lstat(path); err == nil && info.Mode() == made && info.Size() == 0 && v.rules.At(path) == plan.Hidden && !isAt(file, path) {
			_ = os.Remove(path)
		}
	}
}

// closes reports whether v still hides and protects all the files that p does.
func (v *view) closes(p plan.Plan) bool {
	open := func(path string, most plan.Access) bool {
		return v.rules.At(path) > most || v.files[path] != nil && !isAt(v.files[path], path)
	}
	for path, access := range p.Rules {
		if access != plan.Write && open(path, access) {
			return false
		}
	}
	return !slices.ContainsFunc(p.Protected, func(path string) bool { return plan.Plain(path) && open(path, plan.Read) })
}

// matches reports whether the mounts of v are still on, and are those that wanted asks for.
func (v *view) matches(wanted *view) bool {
	return v.files.inPlace() && maps.Equal(v.rules, wanted.rules) && slices.Equal(v.anchors, wanted.anchors)
}
