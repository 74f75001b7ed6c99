package hook

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tenon/internal/clip"
	"tenon/internal/policy"
	"tenon/internal/policy/argv"
	"tenon/internal/sandbox"
)

// A Host runs a session's scripts.
type Host struct {
	Session, Journal, Dir, Root string
	Mode                        func() string
	Policy                      func() *policy.Policy
	// Run runs a line of bash for a script. If writes is set, it records what that changes.
	Run func(ctx context.Context, s Script, line string, writes bool) (sandbox.Run, error)
}

// Handler returns a script as one.
func (h Host) Handler(s Script) Handler {
	return Handler{
		Event: s.Event, Name: fmt.Sprintf("`%s` of %s", clip.Line(s.Command, 60), s.File),
		Matches: s.pattern.MatchString, Async: s.Async,
		Run: func(ctx context.Context, m Moment) (Reply, error) {
			if s.If != "" && !h.meets(s.If, m) {
				return Reply{}, nil
			}
			r, err := h.ask(ctx, s, m)
			r.Allow = r.Allow && s.If == ""
			return r, err
		},
	}
}

func (h Host) input(s Script, m Moment) []byte {
	mode, tool := h.Mode(), m.Subject
	if s.Claude {
		mode, tool = cmp.Or(claudeModes[mode], mode), append(slices.Clip(claudeTools[m.like]), tool)[0]
	}
	fields := map[string]any{"session_id": h.Session, "transcript_path": h.Journal, "cwd": h.Dir, "permission_mode": mode, "hook_event_name": m.Event}
	maps.Copy(fields, map[Event]map[string]any{
		SessionStart: {"source": m.Subject}, UserPromptSubmit: {"prompt": m.Text}, PostModel: {"last_assistant_message": m.Text},
		PreToolUse: {"tool_name": tool, "tool_input": m.Input}, PreCompact: {"trigger": m.Subject}, SessionEnd: {"reason": m.Subject},
		PostToolUse: {"tool_name": tool, "tool_input": m.Input, "tool_response": map[string]any{"stdout": m.Output.Text, "success": !m.Output.Failed}},
		Stop:        {"last_assistant_message": m.Text, "stop_hook_active": m.Again},
	}[m.Event])
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false) // scripts look for && and > in it
	_ = encoder.Encode(fields)   // it has come from JSON
	return []byte(line.String())
}

// ask runs the script. A runner gives a command no input and one output, so the line brings the first and marks where stderr starts.
func (h Host) ask(ctx context.Context, s Script, m Moment) (Reply, error) {
	mark := rand.Text()
	line := fmt.Sprintf(`export TENON_PROJECT_DIR=%s CLAUDE_PROJECT_DIR=%[1]s TENON_HOOK_DIR=%s; { said=$("$BASH" -c %s 2>&1 >&3 3>&- < <(printf %%s %s)); code=$?; } 3>&1; printf '\n%s\n%%s' "$said"; exit $code`,
		argv.Quote(h.Root), argv.Quote(filepath.Dir(s.File)), argv.Quote(s.Command), argv.Quote(string(h.input(s, m))), mark)
	run, err := h.Run(ctx, s, line, m.Writes)
	stdout, stderr, _ := strings.Cut(string(run.Output), "\n"+mark+"\n")
	switch stderr = strings.TrimSpace(stderr); {
	case err != nil:
		return Reply{}, err
	case run.TimedOut:
		return Reply{}, fmt.Errorf("it took over %v; raise its timeout", s.Timeout.Round(time.Millisecond))
	case run.Exit == 2:
		return Reply{Block: cmp.Or(stderr, "a hook said no, and gave no reason")}, nil
	case run.Exit != 0:
		return Reply{}, fmt.Errorf("exit code %d: %s", run.Exit, clip.Output([]byte(stderr), 500, true))
	}
	return parse(m.Event, strings.TrimSpace(stdout))
}

// parse takes plain text for context where Claude Code does.
func parse(e Event, stdout string) (r Reply, err error) {
	if !strings.HasPrefix(stdout, "{") {
		if e == SessionStart || e == UserPromptSubmit || e == PreModel {
			r.Context = stdout
		}
		return r, nil
	}
	var out struct {
		Continue                                    *bool
		StopReason, SystemMessage, Decision, Reason string
		HookSpecificOutput                          struct {
			PermissionDecision, PermissionDecisionReason, AdditionalContext string
			UpdatedInput                                                    map[string]any
		}
	}
	if err := json.Unmarshal([]byte(stdout), &out); err != nil {
		return r, fmt.Errorf("its output starts as JSON, but is none: %w", err)
	}
	own := out.HookSpecificOutput
	r = Reply{Input: own.UpdatedInput, Context: own.AdditionalContext, Message: out.SystemMessage}
	if out.Continue != nil && !*out.Continue {
		r.Stop = cmp.Or(out.StopReason, "a hook has ended the turn")
	}
	switch reason := cmp.Or(strings.TrimSpace(own.PermissionDecisionReason), strings.TrimSpace(out.Reason), "a hook gave no reason"); strings.ToLower(cmp.Or(own.PermissionDecision, out.Decision)) {
	case "deny", "block":
		r.Block = reason
	case "ask":
		r.Ask = reason
	case "allow", "approve":
		r.Allow = true
	case "":
	default:
		err = fmt.Errorf("%q is not one of allow, ask, deny and block", cmp.Or(own.PermissionDecision, out.Decision))
	}
	return r, err
}
