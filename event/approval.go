package event

// Question asks the user whether a call may run or, if Tool is "ask", puts the model's
// own question, which is the Title. If Tool is "verify", it asks whether to adopt the
// command in Title for the repository. The turn waits for the Answer.
type Question struct {
	ID     string `json:"id"`
	Tool   string `json:"tool"`
	Title  string `json:"title"`
	Reason string `json:"reason"`
	// Diff is the change that a file tool would make.
	Diff string `json:"diff,omitempty"`
	// Exact holds the rules that a yes for the session or the repository would store,
	// and Broad those of a yes for the whole rule. Without them, that scope is not offered.
	Exact []string `json:"exact,omitempty"`
	Broad []string `json:"broad,omitempty"`
	// Options are the answers that the model suggests to its own question.
	Options []string `json:"options,omitempty"`
}

// Answer settles a question. It is both the command and its record.
type Answer struct {
	ID string `json:"id"`
	// Allow is "" for a no.
	Allow Scope `json:"allow,omitempty"`
	// Instruction goes to the model: with a no, or as the answer to its own question.
	Instruction string `json:"instruction,omitempty"`
	// Withdrawn says that nobody answered, as the work that asked was interrupted.
	Withdrawn bool `json:"withdrawn,omitempty"`
}

// Scope is how far a yes reaches.
type Scope string

// The scopes.
const (
	Once          Scope = "once"
	ForSession    Scope = "session"
	ForRepository Scope = "repository"
	ForRule       Scope = "rule" // all calls of the kind, in this repository
)

// Kind implements Body.
func (Question) Kind() string { return "question" }

// Kind implements Body.
func (Answer) Kind() string { return "answer" }

// Offers reports whether the question can be answered with a scope, or with "" for no.
func (q Question) Offers(s Scope) bool {
	switch s {
	case "", Once:
		return true
	case ForSession, ForRepository:
		return len(q.Exact) > 0
	}
	return s == ForRule && len(q.Broad) > 0
}
