package jail

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"tenon/internal/sandbox/plan"
	"tenon/internal/sandbox/procfs"
)

func findBubblewrap(h Host) (Backend, error) {
	base := bubblewrap{path: h.Getenv("PATH")}
	base.abi, _ = h.landlockABI() // it only adds to the namespaces
	var err error
	if base.bwrap, err = h.Program("bwrap"); err == nil && !isRoot() {
		base.nsenter, err = h.Program("nsenter")
	}
	return Backend{
		Weaker: bubblewrapWeaknesses(base.abi),
		newJail: func(mark string) Jail {
			b := base
			b.mark, b.own, b.thread = mark, map[procfs.Inode]bool{}, newThread()
			return &b
		},
	}, err
}

func isRoot() bool { return os.Geteuid() == 0 }

// A bubblewrap is a jail whose cells are sets of namespaces. The bwrap program takes
// some 10 ms to make one, so it does that once, and each command joins it from outside.
// Nothing in a cell takes orders or reports exit codes.
type bubblewrap struct {
	bwrap, nsenter string
	abi            abi
	// path is the user's PATH.
	path, mark string
	// own says, of each Unix server seen so far, whether a command started it.
	own map[procfs.Inode]bool
	// shared are the private network and, for a plain user, the user namespace of all cells.
	shared   namespaces
	forwards *forwarder
	// thread starts the holders, which die with it.
	thread thread
}

func (b *bubblewrap) Close() {
	b.shared.close()
	close(b.thread)
}

// share makes the shared namespaces, which open files then keep alive.
func (b *bubblewrap) share(ctx context.Context) error {
	args, kinds := []string{"--unshare-net", "--bind", "/", "/", "--cap-add", "CAP_NET_ADMIN"}, []string{"net"}
	if !isRoot() {
		args, kinds = append(args, "--unshare-user"), []string{"user", "net"}
	}
	const anyPort = "echo 0 > /proc/sys/net/ipv4/ip_unprivileged_port_start\n"
	h, err := startHolder(ctx, b.thread, b.bwrap, args, nil, anyPort)
	if err != nil {
		return err
	}
	defer h.stop()
	if b.shared, err = openNamespaces(h.pid, kinds...); err != nil {
		return err
	}
	b.forwards = &forwarder{network: b.shared, nsenter: b.nsenter, ports: map[int]*forward{}}
	return nil
}

// A bubblewrapCell is a view of the files in a space, with a thread that starts commands there.
type bubblewrapCell struct {
	jail   *bubblewrap
	thread thread
	space  *space
	view   *view
	ports  []int
	// own are the view's namespaces, and joined those with the space's and the shared ones.
	own, joined namespaces
}

func (b *bubblewrap) Open(ctx context.Context, p plan.Plan, replaced Cell) (Cell, error) {
	if b.shared == nil && (p.Offline || !isRoot()) {
		if err := b.share(ctx); err != nil {
			return nil, err
		}
	}
	for limit := time.Now().Add(setupLimit); ; {
		c := &bubblewrapCell{jail: b, thread: newThread(), view: b.viewOf(p), ports: p.Ports}
		if old, ok := replaced.(*bubblewrapCell); ok && old.mayShare(p) {
			c.use(old.space)
		}
		err := c.build(ctx, p)
		if err == nil {
			return c, nil
		}
		// On a busy machine, sockets go while they are being hidden, time after time.
		raced := !c.view.matches(b.viewOf(p))
		c.Close()
		if !raced || ctx.Err() != nil || time.Now().After(limit) {
			return nil, err
		}
	}
}

// mayShare reports whether commands under p may join the cell's processes. Unless a Landlock
// domain parts them, they can reach its view through /proc.
func (c *bubblewrapCell) mayShare(p plan.Plan) bool {
	return c.space.holder.alive() && (c.jail.abi >= abiScopes || c.view.closes(p))
}

func (c *bubblewrapCell) use(s *space) {
	c.space = s
	s.cells++
}

func (c *bubblewrapCell) build(ctx context.Context, p plan.Plan) error {
	h, err := c.hold(ctx, p.Dir)
	if err != nil {
		return err
	}
	if err = h.check(c.jail.shared.file("user")); err == nil {
		c.own, err = openNamespaces(h.pid, "mnt", "cwd")
	}
	if err == nil && c.space == nil {
		var made *space
		if made, err = newSpace(h); err == nil {
			c.use(made)
		}
	}
	if c.space == nil || c.space.holder != h {
		h.dismiss() // open files keep the view
	}
	if err != nil {
		return err
	}
	shared := slices.DeleteFunc(slices.Clone(c.jail.shared), func(n namespace) bool { return n.kind == "net" && !p.Offline })
	c.joined = slices.Concat(shared, c.space.namespaces, c.own)
	return c.thread.do(func() error { return c.confine(p) })
}

// hold starts a holder in the cell's view, and in a new space if the cell has none.
func (c *bubblewrapCell) hold(ctx context.Context, dir string) (*holder, error) {
	empty, err := os.Open(os.DevNull)
	if err != nil {
		return nil, err
	}
	defer empty.Close()
	var files []*os.File
	pass := func(file *os.File) string {
		files = append(files, file)
		return strconv.Itoa(firstHolderFile + len(files) - 1)
	}
	// The holder stays on the host's network. It has one idle capability that commands
	// lack, which keeps them from tracing it.
	args := []string{"--cap-drop", "ALL", "--cap-add", "CAP_LEASE", "--chdir", dir}
	if c.space == nil {
		args = append(args, "--unshare-pid", "--unshare-ipc", "--as-pid-1")
	} else {
		args = append(args, "--pidns", pass(c.space.namespaces.file("pid")))
	}
	if !isRoot() {
		args = append(args, "--userns", pass(c.jail.shared.file("user")))
	}
	mounts, err := c.view.mount(func() string { return pass(empty) })
	if err != nil {
		return nil, err
	}
	defer c.view.tidy()
	return startHolder(ctx, c.jail.thread, c.jail.bwrap, slices.Concat(args, mounts), files, "")
}

// confine puts the calling thread in the cell, and closes what namespaces leave open.
func (c *bubblewrapCell) confine(p plan.Plan) error {
	if err := c.joined.enter(); err != nil {
		return err
	}
	if err := dropPrivileges(); err != nil {
		return err
	}
	refusals := keyringCalls()
	if p.Offline {
		refusals = append(refusals, socketsOf(unix.AF_VSOCK)...)
	}
	return errors.Join(scopeSockets(c.jail.abi, p.Sockets), filter(refusals, allow))
}

// scopeSockets leaves the calling thread only the Unix sockets that are granted or that
// its children make, as far as the kernel can.
func scopeSockets(version abi, granted []string) error {
	if version < abiScopes {
		return nil
	}
	set := newRuleset(unix.LandlockRulesetAttr{
		Handled_access_fs: version.since(abiUnix, unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX|unix.LANDLOCK_ACCESS_FS_REFER),
		Scoped:            unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET,
	})
	set.allowPath("/", unix.LANDLOCK_ACCESS_FS_REFER) // any ruleset on files denies it otherwise
	for _, socket := range granted {
		set.allowPath(socket, unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX)
	}
	return set.enforce()
}

func (c *bubblewrapCell) Start(cmd *exec.Cmd) (func(), error) {
	done, err := c.jail.forwards.open(c.ports)
	if err != nil {
		return nil, fmt.Errorf("cannot forward a port into the sandbox: %w", err)
	}
	c.joined.wrap(cmd, c.jail.nsenter)
	if err := c.thread.do(cmd.Start); err != nil {
		done()
		return nil, err
	}
	return done, nil
}

func (c *bubblewrapCell) Fits(p plan.Plan, _ bool) bool {
	return c.space.holder.alive() && c.view.matches(c.jail.viewOf(p))
}

func (c *bubblewrapCell) Holds(path string) bool { return c.view.rules.At(path) != plan.Write }

func (c *bubblewrapCell) Encloses() bool { return true }
func (c *bubblewrapCell) Occupied() bool { return c.space.endsProcesses() }

func (c *bubblewrapCell) Close() {
	if c.space != nil {
		c.space.leave()
	}
	c.own.close()
	c.view.files.close()
	close(c.thread)
}
