package worker

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"tenon/event"
)

const (
	// DefaultIdle is how long an idle worker stays for its clients.
	DefaultIdle = 10 * time.Minute
	// unwatchedIdle is how long it stays with none, and jobCheck how often it looks at its jobs.
	unwatchedIdle = 30 * time.Second
	jobCheck      = 5 * time.Second
)

// Wait makes the server a worker's. It tells the process that started it of the session, and
// returns when a client stops it, ctx is done, or it has had no turn or job for the time idle.
func (srv *Server) Wait(ctx context.Context, starter io.Writer, idle time.Duration) {
	stop := make(chan struct{})
	srv.mu.Lock()
	srv.stop = stop
	srv.mu.Unlock()
	_ = json.NewEncoder(starter).Encode(started{ID: srv.session.ID()})
	for {
		var timeout <-chan time.Time
		busy, changed := srv.session.Busy()
		jobs := srv.session.HasJobs()
		switch {
		case busy:
		case jobs:
			timeout = time.After(jobCheck)
		case srv.stir(0) == 0:
			timeout = time.After(min(idle, unwatchedIdle))
		default:
			timeout = time.After(idle)
		}
		select {
		case <-timeout:
			if !jobs && srv.session.Retire() {
				return
			}
		case <-changed:
		case <-srv.stirred:
		case <-stop:
			return
		case <-ctx.Done():
			return
		}
	}
}

// stir counts followers, and returns how many there are.
func (srv *Server) stir(more int) int {
	srv.mu.Lock()
	defer srv.mu.Unlock()
	if srv.followers += more; more != 0 {
		select {
		case srv.stirred <- struct{}{}:
		default:
		}
	}
	return srv.followers
}

// stopIf only interrupts a session that a run or a parent owns, as that then ends it.
func (srv *Server) stopIf(when When) bool {
	srv.mu.Lock()
	defer srv.mu.Unlock()
	switch {
	case when == Now:
		_, _ = srv.session.Send(context.Background(), event.Interrupt{})
	case srv.stop == nil, when == Idle && srv.session.HasJobs(), when == Unneeded && srv.followers > 1, !srv.session.Retire():
		return false
	}
	if srv.stop != nil {
		close(srv.stop)
		srv.stop = nil
	}
	return true
}

// started is the one line that a worker writes to the process that started it.
type started struct {
	ID    string `json:"id,omitempty"`
	Error string `json:"error,omitempty"`
}

// Fail tells the process that started a worker why it has no session.
func Fail(starter io.Writer, err error) {
	_ = json.NewEncoder(starter).Encode(started{Error: err.Error()})
}

// Start runs this program's worker command, apart from any terminal, with options as JSON on
// its stdin. It returns the session's id once that is served.
func (r Registry) Start(ctx context.Context, env []string, options any) (id string, err error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	input, err := json.Marshal(options)
	if err != nil {
		return "", err
	}
	made := os.MkdirAll(string(r), 0o700)
	crashes, err := os.OpenFile(filepath.Join(string(r), "crashes.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return "", fmt.Errorf("cannot start a session: %w; set TENON_HOME to a folder that you can write", cmp.Or(made, err))
	}
	defer crashes.Close()
	cmd := exec.Command(self, "worker")
	cmd.Env, cmd.Stdin, cmd.Stderr, cmd.SysProcAttr = env, strings.NewReader(string(input)), crashes, detached()
	output, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", fmt.Errorf("cannot start a worker: %w; use --no-shared", err)
	}
	defer context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })()
	line, _ := bufio.NewReader(output).ReadBytes('\n')
	go cmd.Wait() //nolint:errcheck // only so that it leaves no zombie
	var s started
	switch {
	case json.Unmarshal(line, &s) != nil:
		return "", errors.Join(ctx.Err(), fmt.Errorf("the worker ended before it began; see %s", crashes.Name()))
	case s.Error != "":
		return "", errors.New(s.Error)
	}
	return s.ID, nil
}
