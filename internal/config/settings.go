// Package config reads settings from flags, the environment and files.
package config

import "time"

// Settings are the choices that a user can make. Each scalar key is also a flag
// (--base-url) and a variable (TENON_BASE_URL). A key tagged trusted names a host
// or a command, or lifts a limit, so it counts only from a trusted project.
type Settings struct {
	Provider      string `key:"provider" value:"NAME" trusted:"" help:"preset or named host to use"`
	Model         string `key:"model" value:"ID" help:"model id"`
	BaseURL       string `key:"base_url" value:"URL" trusted:"" help:"address of the model server"`
	API           string `key:"api" value:"NAME" oneof:"auto responses chat messages ollama" help:"wire format"`
	Effort        string `key:"effort" value:"LEVEL" oneof:"none low medium high xhigh max" help:"how hard the model reasons"`
	ContextWindow Count  `key:"context_window" value:"N" help:"the model's context window in tokens (default: discovered)"`

	Verify        string        `key:"verify" value:"CMD" trusted:"" help:"command that must exit 0 before the task counts as done"`
	NoVerify      bool          `key:"no_verify" trusted:"" help:"check nothing at the end"`
	VerifyTimeout time.Duration `key:"verify_timeout" value:"TIME" help:"time limit of the verify command (default 30m)"`
	Check         string        `key:"check" value:"CMD" trusted:"" help:"command to run after each edit"`

	// MaxTokens is nil when the default for the host applies.
	MaxTokens *Count  `key:"max_tokens" value:"N" trusted:"" help:"token budget of a turn, 0 for none (default 300k; none on loopback)"`
	MaxSteps  Count   `key:"max_steps" value:"N" trusted:"" help:"model replies in a turn, 0 for no limit"`
	MaxCost   float64 `key:"max_cost" value:"USD" trusted:"" help:"US dollars in a turn, 0 for no limit"`

	Mode    string `key:"mode" value:"MODE" trusted:"" oneof:"default accept-edits plan" help:"what runs without a question (default accept-edits)"`
	Sandbox string `key:"sandbox" value:"LEVEL" trusted:"" oneof:"off workspace strict" help:"one sandbox level for all commands"`
	// The rules of all sources add up. A project's limits count without trust.
	Allow   []Rule `key:"allow" trusted:""`
	Ask     []Rule `key:"ask"`
	Deny    []Rule `key:"deny"`
	Protect List   `key:"protect" value:"GLOB" help:"paths that no tool may change; repeatable"`

	NoMemory         bool `key:"no_memory" help:"neither recall nor remember anything"`
	NoClaudeHooks    bool `key:"no_claude_hooks" trusted:"" help:"do not run the hooks in Claude Code's settings"`
	Review           bool `key:"review" help:"have a reviewer with a fresh context check the change"`
	ApprovalReviewer bool `key:"approval_reviewer" trusted:"" help:"let a second model clear risky calls that are plainly safe"`
	Off              List `key:"off" value:"NAME" trusted:"" oneof:"clip mask summary claims tests repeat talk progress stepwise named" help:"switch a guard off"`

	Theme      string        `key:"theme" value:"NAME" oneof:"auto light dark" help:"the chat's colours"`
	WorkerIdle time.Duration `key:"worker_idle" value:"TIME" help:"how long an idle worker stays (default 10m)"`
	// Retention is how long a session is kept after its last use. With none, it is kept for good.
	Retention time.Duration `key:"retention" trusted:""`

	Roles    Roles    `key:"roles" trusted:""`
	Fallback Route    `key:"fallback" trusted:""`
	Worktree Worktree `key:"worktree" trusted:""`
	Web      Web      `key:"web" trusted:""`

	Hosts  map[string]Host  `key:"hosts" trusted:""`
	Models map[string]Model `key:"models" trusted:""`
}

// A Rule is a permission rule as a file has it: a text alone, or one with an id and a reason.
type Rule struct {
	Text   string `key:"rule"`
	ID     string `key:"id"`
	Reason string `key:"reason"`
	// Source is its file and line.
	Source string
}

func (r Rule) String() string { return r.Text }

// Roles sends side work to other models.
type Roles struct {
	Explore  Route `key:"explore"`
	Review   Route `key:"review"`
	Summary  Route `key:"summary"`
	Approval Route `key:"approval"`
}

// A Route names a model. With no provider, it is on the session's own host. A file
// may give the model's id alone.
type Route struct {
	Model    string `key:"model"`
	Provider string `key:"provider"`
	Effort   string `key:"effort" oneof:"none low medium high xhigh max"`
}

// Worktree says how to make a new worktree fit for work.
type Worktree struct {
	// Copy has globs of ignored files, from the repository's root.
	Copy  List   `key:"copy"`
	Setup string `key:"setup"`
	// ParallelVerify lets verify commands run at the same time, where they share no port or database.
	ParallelVerify bool `key:"parallel_verify"`
}

// Web says how the model searches the web.
type Web struct {
	SearXNG string `key:"searxng"`
	// Tavily is the address of that service, if it is not the usual one.
	Tavily string `key:"tavily"`
}

// A Host is a model server under a name of the user's choice. A host named like
// a preset adjusts that preset. Zero fields keep the preset's values.
type Host struct {
	Preset           string        `key:"preset"`
	BaseURL          string        `key:"base_url"`
	API              string        `key:"api" oneof:"auto responses chat messages ollama"`
	KeyEnv           string        `key:"key_env"`
	Model            string        `key:"model"`
	ContextWindow    Count         `key:"context_window"`
	MaxConcurrent    Count         `key:"max_concurrent"`
	FirstByteTimeout time.Duration `key:"first_byte_timeout"`
	IdleTimeout      time.Duration `key:"idle_timeout"`
}

// A Model overrides what the catalogue says of a model. Prices are in US dollars
// per million tokens.
type Model struct {
	ContextWindow   Count   `key:"context_window"`
	MaxOutput       Count   `key:"max_output"`
	InputPrice      float64 `key:"input_price"`
	OutputPrice     float64 `key:"output_price"`
	CacheReadPrice  float64 `key:"cache_read_price"`
	CacheWritePrice float64 `key:"cache_write_price"`
}

// A Count is a whole number that can be written as 300000, 300,000, 300k or 0.3m.
type Count int

// A List is a setting with several values. Those of all sources add up. As text, it
// has commas or line breaks between them.
type List []string
