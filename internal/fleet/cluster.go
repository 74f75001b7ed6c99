package fleet

import (
	"context"
	"time"
)

// A Cluster runs jobs on many machines.
type Cluster interface {
	// Submit starts a task's job, unless that has been done. wait waits for its end.
	Submit(ctx context.Context, t Task) (wait func(context.Context) (Result, error), err error)
	Cancel(ctx context.Context, t Task) error
	// Declare makes the cluster's schedules of a repository those that it declares, and says what it did.
	Declare(ctx context.Context, url string, s Schedule) (lines []string, err error)
	// Jobs lists the latest ones.
	Jobs(ctx context.Context, limit int) ([]Listed, error)
	// Trial has a worker answer the request of an evaluation.
	Trial(ctx context.Context, request []byte) ([]byte, error)
	// Work takes jobs until ctx is done, and then drains.
	Work(ctx context.Context, r *Runner, o WorkerOptions) error
	Close()
}

// A Result is all that a cluster keeps of a job's end. It has nothing that a model wrote.
type Result struct {
	Task     string  `json:"task_id"`
	Agent    string  `json:"agent"`
	Outcome  Outcome `json:"outcome"`
	Branch   string  `json:"branch,omitempty"`
	Commit   string  `json:"commit,omitempty"`
	Verified bool    `json:"verified"`
	// Session is in the state folder of the Worker.
	Session string  `json:"session_id,omitempty"`
	Worker  string  `json:"worker,omitempty"`
	Tokens  int     `json:"tokens"`
	Cost    float64 `json:"cost"`
}

// A Listed job has a Result once its State is completed.
type Listed struct {
	ID      string    `json:"id"`
	State   string    `json:"state"`
	Started time.Time `json:"started"`
	Result  *Result   `json:"result,omitempty"`
}

// WorkerOptions say how a worker works.
type WorkerOptions struct {
	// Jobs is how many it does at once, and Drain how long they get to end when it is stopped.
	Jobs  int
	Drain time.Duration
	// Listen is the address for /healthz and /metrics, and Ready is told the one that was taken.
	Listen string
	Ready  func(address string)
	// Done is told of each try. Redact keeps secrets out of the errors that the cluster stores.
	Done   func(Record, error)
	Redact func(string) string
	// Trial is nil unless the worker takes the trials of evaluations.
	Trial func(ctx context.Context, request []byte) ([]byte, error)
}
