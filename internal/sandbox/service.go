package sandbox

import (
	"context"
	"crypto/rand"
	"fmt"
	"os/exec"
	"time"
)

// A Service is a program that the user has set up to run beside Tenon, such as an MCP server.
// It is not confined. It has no terminal, and it ends with Tenon, as does all that it starts.
type Service struct {
	cmd    *exec.Cmd
	mark   string
	reaper *reaper
	exited chan struct{}
}

// StartService starts a command, which the caller must stop.
func StartService(cmd *exec.Cmd) (s *Service, err error) {
	s = &Service{cmd: cmd, mark: markVariable + "=" + rand.Text(), exited: make(chan struct{})}
	if s.reaper, err = startReaper(s.mark); err != nil {
		return nil, fmt.Errorf("cannot watch over it: %w", err)
	}
	cmd.Env, cmd.WaitDelay = append(cmd.Env, s.mark), stopGrace/10
	detach(cmd, nil)
	if err := cmd.Start(); err != nil {
		_ = s.reaper.close()
		return nil, err
	}
	s.reaper.watch([]int{cmd.Process.Pid})
	go func() {
		_ = cmd.Wait() // the exit code says it all
		close(s.exited)
	}()
	return s, nil
}

// Exited is closed when the program has ended.
func (s *Service) Exited() <-chan struct{} { return s.exited }

// Stop gives the program some time to end by itself, and then ends all of it. It returns the
// exit code, and whether that was the program's own doing. It may be called only once.
func (s *Service) Stop(patience time.Duration) (code int, own bool) {
	group := s.cmd.Process.Pid
	if own = WaitFor(context.Background(), s.exited, patience); !own {
		terminate(group)
	}
	if !WaitFor(context.Background(), s.exited, stopGrace) || groupLives(group) {
		killTree(group, s.mark)
	}
	_ = s.reaper.close()
	<-s.exited
	return exitCode(s.cmd.ProcessState), own
}
