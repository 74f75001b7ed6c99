package jail

import (
	"errors"
	"fmt"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// A thread runs functions on a system thread that runs nothing else. Linux keeps
// capabilities, Landlock domains, seccomp filters and most namespaces by thread, and
// a child inherits them. So a thread that is confined once starts confined commands
// at no further cost, and their exit codes come from the kernel.
type thread chan func()

func newThread() thread {
	t := make(thread)
	go t.serve(func() {})
	return t
}

// serve leaves the thread locked, so that it ends with the goroutine.
func (t thread) serve(locked func()) {
	runtime.LockOSThread()
	locked()
	if unix.Gettid() == os.Getpid() {
		// The main thread stands for the process and cannot end. Hold it until another is taken.
		taken := make(chan struct{})
		go t.serve(func() { close(taken) })
		<-taken
		runtime.UnlockOSThread()
		return
	}
	for f := range t {
		f()
	}
}

func (t thread) do(f func() error) error {
	result := make(chan error)
	t <- func() { result <- f() }
	return <-result
}

// keptCapabilities let root work on files that another user owns, and listen on any port.
const keptCapabilities = 1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER | 1<<unix.CAP_FSETID |
	1<<unix.CAP_NET_BIND_SERVICE

// dropPrivileges takes all other capabilities from the calling thread and its
// children, for good. It also bars the tracing of this process, whose memory the
// thread shares, as does each child until its program is loaded.
func dropPrivileges() error {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return fmt.Errorf("cannot read capabilities: %w", err)
	}
	kept := sets[0].Permitted & keptCapabilities
	sets = [2]unix.CapUserData{{Effective: kept, Permitted: kept}}
	if err := errors.Join(
		unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0),
		unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0),
		unix.Capset(&header, &sets[0]),
	); err != nil {
		return fmt.Errorf("cannot drop privileges: %w", err)
	}
	return nil
}
