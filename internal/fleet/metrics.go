package fleet

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"tenon/internal/atomicfile"
)

const metricsFolder = ".kaizen/metrics"

// An Outcome is how a job ended.
type Outcome string

// The outcomes. Only the first is a success.
const (
	Committed Outcome = "committed"
	Nothing   Outcome = "nothing-to-do"
	Failed    Outcome = "failed"
	// Duplicate is that of a task that has its commit already. Nothing was run, and nothing is recorded.
	Duplicate Outcome = "duplicate"
)

// A Record is a line of an agent's executions.jsonl.
type Record struct {
	Timestamp time.Time `json:"timestamp"`
	Agent     string    `json:"agent"`
	Success   bool      `json:"success"`
	Session   string    `json:"session_id"`
	Seconds   float64   `json:"execution_time_s"`
	Metadata  Metadata  `json:"metadata"`

	// Report is the model's final text, and Patch the file that has the work of a job that failed. Neither is stored.
	Report string `json:"-"`
	Patch  string `json:"-"`
}

// Metadata is the rest of a record.
type Metadata struct {
	Version int     `json:"version"`
	Task    string  `json:"task_id"`
	Title   string  `json:"title"`
	Outcome Outcome `json:"outcome"`
	Reason  string  `json:"reason,omitempty"`
	Profile string  `json:"tool_profile,omitempty"`
	Branch  string  `json:"branch,omitempty"`
	Commit  string  `json:"commit,omitempty"`
	// Verified is false for a commit that no command has checked.
	Verified bool    `json:"verified"`
	Verify   string  `json:"verify,omitempty"`
	Steps    int     `json:"steps"`
	Tokens   int     `json:"tokens"`
	Cost     float64 `json:"cost"`
}

// Outcome also serves for a line that another program wrote.
func (r Record) Outcome() Outcome {
	return cmp.Or(r.Metadata.Outcome, map[bool]Outcome{true: Committed, false: Failed}[r.Success])
}

// Line says in one line how the job ended.
func (r Record) Line() string {
	line, m := r.Agent+": "+string(r.Outcome()), r.Metadata
	if m.Commit != "" {
		line += " " + m.Commit[:min(len(m.Commit), 10)] + " on " + m.Branch
	}
	if r.Success {
		line += map[bool]string{true: ", verified", false: ", unverified"}[m.Verified]
	}
	if m.Reason != "" {
		line += " (" + m.Reason + ")"
	}
	return line + ": " + m.Title
}

// A Summary is an agent's summary.json.
type Summary struct {
	Version     int       `json:"version"`
	Agent       string    `json:"agent"`
	Executions  int       `json:"execution_count"`
	Committed   int       `json:"committed"`
	Nothing     int       `json:"nothing_to_do"`
	Failed      int       `json:"failed"`
	SuccessRate float64   `json:"success_rate"`
	Seconds     float64   `json:"avg_execution_time_s"`
	Tokens      int       `json:"tokens"`
	Cost        float64   `json:"cost"`
	Last        time.Time `json:"last_execution,omitzero"`
	// Trend compares the share of failures in the last five runs with that in the five before: improving, steady or declining.
	Trend string `json:"trend,omitempty"`
}

func summarise(agent string, records []Record) Summary {
	s, n := Summary{Version: 1, Agent: agent, Executions: len(records)}, len(records)
	worse := 0
	for i, r := range records {
		s.Seconds, s.Tokens, s.Cost, s.Last = s.Seconds+r.Seconds/float64(n), s.Tokens+r.Metadata.Tokens, s.Cost+r.Metadata.Cost, r.Timestamp
		switch r.Outcome() {
		case Committed:
			s.Committed++
		case Nothing:
			s.Nothing++
		default:
			s.Failed++
			worse += map[int]int{0: 1, 1: -1}[(n-1-i)/recentRuns]
		}
	}
	if s.SuccessRate = float64(s.Committed) / float64(max(1, n)); n >= 2*recentRuns {
		s.Trend = []string{"improving", "steady", "declining"}[cmp.Compare(worse, 0)+1]
	}
	return s
}

// readRecords passes over lines that are none.
func readRecords(root *os.Root, agent string) (records []Record) {
	data, _ := root.ReadFile(path.Join(metricsFolder, agent, "executions.jsonl"))
	for line := range bytes.Lines(bytes.TrimPrefix(data, []byte("\ufeff"))) {
		var r Record
		if err := json.Unmarshal(line, &r); err == nil || r.Agent != "" {
			records = append(records, r)
		}
	}
	return records
}

// addRecord writes through root, so that no link in a cloned repository leads elsewhere.
func addRecord(root *os.Root, r Record) error {
	dir := path.Join(metricsFolder, r.Agent)
	summary := filepath.Join(root.Name(), dir, "summary.json")
	if err := root.MkdirAll(dir, 0o755); err != nil {
		return err
	} else if info, err := os.Lstat(summary); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return errors.New(summary + " is a link; delete it")
	}
	return atomicfile.UpdateAs(summary, 0o644, func([]byte) ([]byte, error) { // whose lock also serves the lines
		records := readRecords(root, r.Agent)
		if !slices.ContainsFunc(records, func(old Record) bool { return r.Success && old.Session == r.Session }) {
			if err := appendLine(root, path.Join(dir, "executions.jsonl"), r); err != nil {
				return nil, err
			}
			records = append(records, r)
		}
		data, err := json.MarshalIndent(summarise(r.Agent, records), "", "  ")
		return append(data, '\n'), err
	})
}

func appendLine(root *os.Root, name string, r Record) error {
	line, err := json.Marshal(r)
	if err != nil {
		return err
	}
	if old, _ := root.ReadFile(name); len(old) > 0 && old[len(old)-1] != '\n' {
		line = append([]byte{'\n'}, line...)
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Close())
}
