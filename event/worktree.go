package event

import "strings"

// Outcome says what became of the work that an attempt, a part or a subagent did in a worktree.
type Outcome struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	// Reason says why the work is not merged, unless it was cancelled.
	Reason string `json:"reason,omitempty"`
	// Patch is the path of the saved changes, or "" if there were none.
	Patch   string `json:"patch,omitempty" redact:"no"`
	Session string `json:"session,omitempty"`
}

// Status names an outcome.
type Status string

// The outcomes. Only work that is merged or stranded is in the user's files.
const (
	Merged    Status = "merged"
	Conflict  Status = "conflict"  // the files have other changes in the same place
	Failed    Status = "failed"    // it did not pass, alone or after the merge
	Cancelled Status = "cancelled" // another attempt won, or the user interrupted
	Stranded  Status = "stranded"  // it did not pass after the merge, and could not be taken back
)

func (o Outcome) String() string {
	text := o.Name + ": " + string(o.Status)
	if reason, _, _ := strings.Cut(o.Reason, "\n"); reason != "" {
		text += " (" + reason + ")"
	}
	if o.Patch != "" {
		text += ", patch " + o.Patch
	}
	return text
}

// Branch says that the session works in a worktree, on a branch of its own. It is recorded
// when a process opens the session, and after each turn.
type Branch struct {
	Name string `json:"name"`
	// From is the branch that the user was on, if any, and Start its commit.
	From  string `json:"from,omitempty"`
	Start string `json:"start"`
	// Commit is the tip.
	Commit      string `json:"commit"`
	PullRequest string `json:"pull_request,omitempty"`
}

// Kind implements Body.
func (Outcome) Kind() string { return "outcome" }

// Kind implements Body.
func (Branch) Kind() string { return "branch" }
