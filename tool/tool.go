// Package tool defines what a model can call.
package tool

import (
	"context"

	"tenon/event"
	"tenon/model"
)

// A Tool turns a model's call into an action. The two steps let a session
// judge a call by what it would touch before anything happens.
type Tool interface {
	Spec() model.ToolSpec
	// Prepare checks args, a JSON object, and changes nothing. Its error goes to
	// the model and should say how to mend the call.
	Prepare(args string) (Action, error)
}

// An Action is a call that is ready to run.
type Action struct {
	// Title says in a few words what the call is aimed at.
	Title  string
	Access Access
	// Args, if set, are the arguments as the tool has understood them. Hooks are shown these.
	Args string
	// Preview, if set, returns the diff that Run would make now, or the error that it would meet.
	Preview func(ctx context.Context) (string, error)
	// Run does the work. Its error goes to the model, along with any output.
	// Actions that only read may run at the same time.
	Run func(ctx context.Context) (event.Output, error)
}

// Access is what a call would touch. Paths are absolute, with links resolved.
type Access struct {
	Reads   []string
	Writes  []string
	Command string
	// Host is the name or address of the host that the tool contacts.
	Host string
	// Needs is what the command asks for beyond its sandbox, each as KIND:VALUE.
	Needs []string
	// Awaits marks a call that looks in on earlier commands, which may still write.
	Awaits bool
	// Ordered keeps a call in its place among the others of its reply although it
	// writes nothing itself.
	Ordered bool
	// Outside is set for a call that another program carries out, beyond the sandbox.
	Outside Outside
}

// Outside is what another program says that a call does.
type Outside string

// What it may say.
const (
	OnlyReads Outside = "reads"
	Fetches   Outside = "fetches" // only reads, but from hosts that the call may choose
	Adds      Outside = "adds"    // destroys nothing, and keeps to the program's own data
	Changes   Outside = "changes" // anything else
	Destroys  Outside = "destroys"
)

// Pending is the error of a Prepare that cannot know its tool yet. It can once Wait has returned nil.
type Pending struct {
	Title string
	Wait  func(context.Context) error
}

func (Pending) Error() string { return "the tool is not ready yet" }

type hostNamedKey struct{}

// WithHostNamed returns a context that says whether the user has named the very host
// of an action, in a rule or in an answer.
func WithHostNamed(ctx context.Context, named bool) context.Context {
	return context.WithValue(ctx, hostNamedKey{}, named)
}

// HostNamed reads what WithHostNamed says.
func HostNamed(ctx context.Context) bool {
	named, _ := ctx.Value(hostNamedKey{}).(bool)
	return named
}
