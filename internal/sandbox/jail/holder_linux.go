package jail

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"tenon/internal/sandbox/procfs"
)

// holdScript says that it runs and then waits for the end of its input. It waits in
// a subshell, because a shell that waits for a child collects orphans as well.
const holdScript = `trap '' HUP INT TERM; echo; until (read -r line; exit 0); do :; done`

const (
	holderProcesses = 2
	// firstHolderFile is the descriptor of the first file passed to bwrap, after its report's.
	firstHolderFile = 4
	setupLimit      = 20 * time.Second
)

// A holder is a shell that bwrap has put in new namespaces, and that keeps them. When
// it is the first process of a pid namespace, its end kills all the others.
type holder struct {
	pid   int
	bwrap *exec.Cmd
	// input keeps the holder waiting. This process's death closes it too.
	input io.Closer
	ended chan struct{}
}

// startHolder runs bwrap, and in it the script first. The holder dies with the thread.
func startHolder(ctx context.Context, t thread, bwrap string, args []string, files []*os.File, first string) (*holder, error) {
	report, reporter, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer report.Close()
	group, endWatch, err := watchSetup()
	if err != nil {
		return nil, errors.Join(err, reporter.Close())
	}
	ready := false
	defer func() { endWatch(ready) }()
	var complaint bytes.Buffer
	cmd := exec.Command(bwrap, slices.Concat(args, []string{"--die-with-parent", "--new-session", "--info-fd", "3", "/bin/sh", "-c", first + holdScript})...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = "/", []string{}, &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = reporter, &complaint, append([]*os.File{reporter}, files...)
	cmd.WaitDelay = time.Second
	input, err := cmd.StdinPipe()
	if err == nil {
		err = t.do(cmd.Start)
	}
	_ = reporter.Close()
	if err != nil {
		return nil, err
	}
	h := &holder{bwrap: cmd, input: input, ended: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // what it wrote says more
		close(h.ended)
	}()
	_ = report.SetReadDeadline(time.Now().Add(setupLimit))
	defer context.AfterFunc(ctx, func() { _ = report.SetReadDeadline(time.Now()) })()
	if h.pid, err = awaitReady(report); err != nil {
		h.stop()
		return nil, cmp.Or(ctx.Err(), errors.New(cmp.Or(strings.TrimSpace(complaint.String()), "bwrap did not start: "+err.Error())))
	}
	ready = true
	return h, nil
}

// watchSetup makes a process group that is killed unless end is told that all is ready, so
// also if this process dies. If bwrap ends early in its work, its child waits for it for good.
func watchSetup() (group int, end func(ready bool), err error) {
	cmd := exec.Command("/bin/sh", "-c", "read -r line || kill -s KILL 0")
	cmd.Dir, cmd.Env, cmd.SysProcAttr = "/", []string{}, &syscall.SysProcAttr{Setpgid: true}
	input, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return 0, nil, err
	}
	return cmd.Process.Pid, func(ready bool) {
		if ready {
			_, _ = io.WriteString(input, "\n")
		}
		_, _ = input.Close(), cmd.Wait()
	}, nil
}

// awaitReady reads bwrap's report, which ends with a newline, and then the holder's empty line.
func awaitReady(report io.Reader) (pid int, err error) {
	var text []byte
	for buf := make([]byte, 512); !bytes.HasSuffix(text, []byte("}\n\n")); {
		n, err := report.Read(buf)
		if err != nil {
			return 0, err
		}
		text = append(text, buf[:n]...)
	}
	var info struct {
		Pid int `json:"child-pid"`
	}
	err = json.Unmarshal(text, &info)
	return info.Pid, err
}

// check makes sure of two things that the cell's safety rests on. The holder must have
// a capability. And it must be in the commands' own user namespace, if they have one:
// in a namespace below theirs they would have every right over its mounts.
func (h *holder) check(user *os.File) error {
	status, err := os.ReadFile(procfs.Path(h.pid, "status"))
	if err != nil {
		return err
	}
	if bytes.Contains(status, []byte("CapPrm:\t0000000000000000")) {
		return errors.New("bwrap did not pass a capability on")
	}
	if user != nil && !isAt(user, procfs.Path(h.pid, "ns/user")) {
		return fmt.Errorf("%s did not stay in the user namespace that it was given", h.bwrap.Path)
	}
	return nil
}

func (h *holder) alive() bool {
	select {
	case <-h.ended:
		return false
	default:
		return true
	}
}

// dismiss lets bwrap collect the holder. After stop that is left to the machine's first process,
// and a zombie would meanwhile count as a process of the space, and hold up its end.
func (h *holder) dismiss() {
	_ = h.input.Close()
	defer time.AfterFunc(setupLimit, h.stop).Stop()
	<-h.ended
}

func (h *holder) stop() {
	_ = h.input.Close()
	_ = h.bwrap.Process.Kill()
	<-h.ended
}
