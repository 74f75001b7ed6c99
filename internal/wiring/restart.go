package wiring

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"tenon/internal/sandbox/procfs"
	"tenon/internal/workspace"
)

// Restart says whether a client that is running has yet to see a change.
type Restart struct {
	// Since is when Tenon last changed the client's files or was itself replaced.
	Since time.Time `json:"since,omitzero"`
	// Needed is nil where the system does not show its processes.
	Needed *bool `json:"needed"`
	// Processes are the clients that work in the project, and started before then.
	Processes []int `json:"processes,omitempty"`
}

// stamp is a file as old as the last change. The settings' own times say nothing, as
// clients keep their state in them.
func (c *Client) stamp() string { return filepath.Join(c.Backups, c.Name+"-changed") }

func (c *Client) restart() (r Restart) {
	for _, path := range []string{c.stamp(), c.Program} {
		if info, err := os.Stat(path); err == nil && info.ModTime().After(r.Since) {
			r.Since = info.ModTime()
		}
	}
	if !procfs.Present() {
		return r
	}
	for _, pid := range procfs.Pids("/proc") {
		name, _ := os.ReadFile(procfs.Path(pid, "comm"))
		if strings.TrimSuffix(strings.TrimSpace(string(name)), ".exe") != c.process {
			continue
		}
		// One editor serves all of its windows, from any folder.
		if dir, err := os.Readlink(procfs.Path(pid, "cwd")); err == nil && (c.Name == "vscode" || workspace.Within(c.Root, dir)) && started(pid).Before(r.Since) {
			r.Processes = append(r.Processes, pid)
		}
	}
	r.Needed = new(r.Processes != nil)
	return r
}

// started returns when a process began, or now if it is gone.
func started(pid int) time.Time {
	const startField, tick = 19, 10 * time.Millisecond // counted from after the name
	stat, _ := os.ReadFile(procfs.Path(pid, "stat"))
	uptime, _ := os.ReadFile("/proc/uptime")
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	seconds, _, _ := strings.Cut(string(uptime), " ")
	up, err := time.ParseDuration(seconds + "s")
	if err != nil || len(fields) <= startField {
		return time.Now()
	}
	ticks, _ := strconv.ParseInt(fields[startField], 10, 64)
	return time.Now().Add(time.Duration(ticks)*tick - up)
}
