package jail

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"tenon/internal/sandbox/plan"
	"tenon/internal/sandbox/procfs"
	"tenon/internal/workspace"
)

func findLandlock(h Host) (Backend, error) {
	version, err := h.landlockABI()
	if version == 0 {
		return Backend{}, cmp.Or(err, errors.New("the kernel does not offer it"))
	}
	temp := cmp.Or(h.Getenv("TMPDIR"), "/tmp")
	return Backend{
		Weaker: landlockWeaknesses(version), certain: true,
		newJail: func(mark string) Jail { return &landlock{abi: version, mark: mark, temp: temp} },
	}, nil
}

// A landlock is a jail whose cells are threads in a Landlock domain.
type landlock struct {
	abi  abi
	mark string
	// temp is the user's temp folder, and spare one in it for when temp is split.
	temp, spare string
}

func (l *landlock) Close() {
	if l.spare != "" {
		_ = os.RemoveAll(l.spare)
	}
}

// A landlockCell is a thread in a domain. Landlock can only add rights, so a folder
// that holds something with less access is split: each of its entries gets a rule,
// and the folder itself does not.
type landlockCell struct {
	thread thread
	plan   plan.Plan
	env    []string
	files  inodes
	// split has the time at which each split folder last changed.
	split map[string]time.Time
}

func (l *landlock) Open(_ context.Context, p plan.Plan, _ Cell) (Cell, error) {
	c := &landlockCell{thread: newThread(), plan: p, files: inodes{}, split: map[string]time.Time{}}
	rules := withDevices(p.Rules)
	if temp, ok := plan.Existing(l.temp); ok && rules.At(temp) == plan.Write && least(rules, temp) < plan.Write {
		if l.spare == "" {
			l.spare, _ = os.MkdirTemp(temp, "tenon-")
		}
		c.env = []string{"TMPDIR=" + cmp.Or(l.spare, temp)}
	}
	err := c.thread.do(func() error {
		if err := errors.Join(c.files.add(slices.Concat(p.Rules.Paths(), p.Sockets)...), dropPrivileges()); err != nil {
			return err
		}
		set := l.ruleset(p)
		for _, path := range append(rules.Paths(), "/") {
			c.allow(set, rules, path)
		}
		return errors.Join(set.enforce(), filter(l.refusals(p)))
	})
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// withDevices adds rules that leave only harmless devices, as root could read a disk.
func withDevices(rules plan.Rules) plan.Rules {
	rules = maps.Clone(rules)
	rules["/dev"] = plan.Hidden
	for _, name := range []string{"null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "shm"} {
		rules["/dev/"+name] = plan.Write
	}
	return rules
}

const (
	readRights  = unix.LANDLOCK_ACCESS_FS_READ_FILE
	writeRights = readRights | unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_REMOVE_DIR |
		unix.LANDLOCK_ACCESS_FS_REMOVE_FILE | unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG |
		unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO | unix.LANDLOCK_ACCESS_FS_MAKE_SYM
)

// ruleset returns a ruleset with all but the rules for files.
func (l *landlock) ruleset(p plan.Plan) *ruleset {
	handled := unix.LandlockRulesetAttr{
		Handled_access_fs: writeRights | unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK |
			l.abi.since(abiRefer, unix.LANDLOCK_ACCESS_FS_REFER) | l.abi.since(abiTruncate, unix.LANDLOCK_ACCESS_FS_TRUNCATE) |
			l.abi.since(abiUnix, unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX),
		Scoped: l.abi.since(abiScopes, unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET|unix.LANDLOCK_SCOPE_SIGNAL),
	}
	if p.Offline {
		handled.Handled_access_net = l.abi.since(abiTCP, unix.LANDLOCK_ACCESS_NET_CONNECT_TCP)
	}
	set := newRuleset(handled)
	for _, socket := range p.Sockets {
		set.allowPath(socket, unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX)
	}
	if handled.Handled_access_net != 0 {
		l.allowPorts(set, p.Ports)
	}
	return set
}

// allowPorts opens the ports that a test's own server may take: those above the
// well-known ones, less those on which the host listens. Landlock knows no addresses.
func (l *landlock) allowPorts(set *ruleset, granted []int) {
	const firstFree = 1024
	servers := procfs.TCPServers()
	for _, own := range procfs.SocketsOf(l.mark) {
		delete(servers, own)
	}
	taken := slices.Collect(maps.Values(servers))
	for port := 1; port <= math.MaxUint16; port++ {
		if port >= firstFree && !slices.Contains(taken, port) || slices.Contains(granted, port) {
			set.allowPort(port)
		}
	}
}

// refusals makes up, with seccomp, for what Landlock leaves open.
func (l *landlock) refusals(p plan.Plan) (refusals []refusal, foreign uint32) {
	refusals = slices.Concat(keyringCalls(), signalsToSelf())
	if !p.Offline {
		return refusals, allow
	}
	if l.abi < abiUnix && len(p.Agents) > 0 && len(p.Sockets) == 0 {
		refusals = append(refusals, socketsOf(unix.AF_UNIX)...)
	}
	return append(refusals, networkButTCP()...), refuse
}

// allow gives a path its access, and splits it where something below has less.
func (c *landlockCell) allow(set *ruleset, rules plan.Rules, path string) {
	if _, done := c.split[path]; done {
		return
	}
	common := least(rules, path)
	switch common {
	case plan.Read:
		set.allowPath(path, readRights)
	case plan.Write:
		set.allowPath(path, writeRights|unix.LANDLOCK_ACCESS_FS_REFER|unix.LANDLOCK_ACCESS_FS_TRUNCATE)
	}
	if common == rules.At(path) {
		return
	}
	c.split[path] = modified(path)
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		c.allow(set, rules, filepath.Join(path, entry.Name()))
	}
}

// least returns the least access at or below a path.
func least(rules plan.Rules, path string) plan.Access {
	lowest := rules.At(path)
	for other, access := range rules {
		if access < lowest && workspace.Within(path, other) {
			lowest = access
		}
	}
	return lowest
}

func modified(path string) time.Time {
	info, err := os.Lstat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

func (c *landlockCell) Start(cmd *exec.Cmd) (func(), error) {
	cmd.Env = append(cmd.Env, c.env...)
	return func() {}, c.thread.do(cmd.Start)
}

// Fits overlooks new entries of split folders while the cell is busy, as a new domain
// could not signal the jobs of this one.
func (c *landlockCell) Fits(p plan.Plan, busy bool) bool {
	for path, then := range c.split {
		if !busy && !modified(path).Equal(then) {
			return false
		}
	}
	return c.files.inPlace() && maps.Equal(p.Rules, c.plan.Rules) &&
		slices.Equal(p.Agents, c.plan.Agents) && slices.Equal(p.Sockets, c.plan.Sockets)
}

func (c *landlockCell) Holds(path string) bool { return c.plan.Rules.At(path) != plan.Write }
func (c *landlockCell) Encloses() bool         { return false }
func (c *landlockCell) Occupied() bool         { return false }

func (c *landlockCell) Close() {
	c.files.close()
	close(c.thread)
}
