package jail

import "tenon/internal/sandbox/procfs"

// A space is where processes see each other: a pid and an ipc namespace, with the holder
// that keeps them. A cell takes over the space of the one that it replaces, so that a job
// can still be signalled after the view of the files has changed.
type space struct {
	holder     *holder
	namespaces namespaces
	// cells counts the open cells that use it.
	cells int
}

func newSpace(h *holder) (*space, error) {
	all, err := openNamespaces(h.pid, "ipc", "pid")
	if err != nil {
		return nil, err
	}
	return &space{holder: h, namespaces: all}, nil
}

// endsProcesses reports whether the next call of leave would end a command's process.
func (s *space) endsProcesses() bool {
	return s.cells == 1 && len(procfs.Pids(procfs.Path(s.holder.pid, "root/proc"))) > holderProcesses
}

func (s *space) leave() {
	if s.cells--; s.cells == 0 {
		s.holder.stop()
		s.namespaces.close()
	}
}
