// Package worker serves a live session on a socket that only the user can reach, and is the
// client for it. Each connection carries one request, as a line of JSON.
package worker

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"tenon/event"
)

// protocol is the version of the requests and responses. The address, and the requests
// status and stop, are the same in all versions.
const protocol = 1

// A Registry is the folder in which live sessions leave their addresses.
type Registry string

// An address says how to reach a session. Commands in the sandbox cannot read it, and
// without its token the socket does nothing.
type address struct {
	Protocol int    `json:"protocol"`
	Build    string `json:"build"`
	Socket   string `json:"socket"`
	Token    string `json:"token"`
	PID      int    `json:"pid"`
}

// A request is a command, or one of the kinds follow, status and stop.
type request struct {
	Token string `json:"token"`
	Kind  string `json:"kind"`
	After int    `json:"after,omitempty"`
	When  When   `json:"when,omitempty"`
}

// When says under what condition a worker is to stop.
type When string

// The conditions.
const (
	Now      When = "now"      // whatever it is doing
	Idle     When = "idle"     // if no turn or job runs
	Unneeded When = "unneeded" // if no turn runs, and no client but the asker's follows it
)

type response struct {
	Kind  string `json:"kind"`
	Text  string `json:"text,omitempty"`
	Error string `json:"error,omitempty"`
	// Closing says that the command had no effect, and can go to the session's next worker.
	Closing bool `json:"closing,omitempty"`
	Status
}

// Status is the state of a live session.
type Status struct {
	Busy bool `json:"busy,omitempty"`
	// Question waits for an answer, if it is not nil.
	Question *event.Question `json:"question,omitempty"`
	// Stopping answers a stop.
	Stopping bool `json:"stopping,omitempty"`
}

func (s Status) String() string {
	switch {
	case s.Question != nil:
		return "waiting"
	case s.Busy:
		return "working"
	}
	return "idle"
}

func (r Registry) file(id string) string { return filepath.Join(string(r), filepath.Base(id)+".json") }

func (r Registry) read(id string) (a address, ok bool) {
	data, err := os.ReadFile(r.file(id))
	return a, err == nil && json.Unmarshal(data, &a) == nil
}

// Live returns the sessions that answer, by id.
func (r Registry) Live() map[string]Status {
	live := map[string]Status{}
	entries, _ := os.ReadDir(string(r))
	for _, entry := range entries {
		if id, isAddress := strings.CutSuffix(entry.Name(), ".json"); isAddress {
			if c := r.Find(id); c != nil {
				live[id] = c.Status
			}
		}
	}
	return live
}

// build tells this program from the one that it replaced.
var build = sync.OnceValue(func() string {
	self, _ := os.Executable()
	info, err := os.Stat(self)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%d-%d", info.Size(), info.ModTime().UnixNano())
})
