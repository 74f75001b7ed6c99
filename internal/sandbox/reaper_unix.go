//go:build unix

package sandbox

import (
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"
)

// reapScript waits for the end of its input, whose last line lists process
// groups, and kills those. Where there is a /proc, it also kills what has left its
// group but still has the mark $1 in its environment.
const reapScript = `
trap '' HUP INT TERM
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done
for round in 1 2 3; do
	files=$(grep -lsz -e "^$1" /proc/[0-9]*/environ)
	[ -n "$files" ] || break
	for file in $files; do file=${file#/proc/}; kill -s KILL "${file%/*}"; done
done
exit 0`

// A reaper is a small process that outlives Tenon just long enough to kill its
// commands, however Tenon ends.
type reaper struct {
	cmd   *exec.Cmd
	input io.WriteCloser
}

func startReaper(mark string) (*reaper, error) {
	cmd := exec.Command("/bin/sh", "-c", reapScript, "tenon-reaper", mark)
	// It runs unconfined, so its PATH has no folder that a command could write.
	cmd.Env = []string{"PATH=/usr/bin:/bin:/run/current-system/sw/bin"}
	cmd.Dir, cmd.SysProcAttr = "/", &syscall.SysProcAttr{Setsid: true}
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &reaper{cmd, input}, cmd.Start()
}

// watch replaces the list of groups to kill.
func (r *reaper) watch(groups []int) {
	_, _ = fmt.Fprintln(r.input, strings.Trim(fmt.Sprint(groups), "[]"))
}

// close has the reaper kill whatever still bears the mark, and waits for it.
func (r *reaper) close() error {
	r.watch(nil)
	return errors.Join(r.input.Close(), r.cmd.Wait())
}

// killTree kills a process group and all else that bears the mark.
func killTree(group int, mark string) {
	_ = syscall.Kill(-group, syscall.SIGKILL)
	if r, err := startReaper(mark); err == nil {
		_ = r.close()
	}
}
