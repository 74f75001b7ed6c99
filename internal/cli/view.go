package cli

import (
	"fmt"
	"io"
	"strings"
	"syscall"
	"time"

	"tenon/event"
	"tenon/internal/clip"
)

const (
	lineWidth = 160
	// failureLines is how much of a failed verify command's output is shown.
	failureLines = 12
)

// A view shows a turn. As JSON, stdout gets every event and stderr only what the
// user must know; as text, stdout gets the final text and stderr all progress.
type view struct {
	stdout, stderr io.Writer
	json           bool
	// terminal is nil if there is none.
	terminal *terminal
	// watch, if set, is also given each event.
	watch func(event.Body)
	// opened, if set, is told the session's id before the turn begins.
	opened func(id string)
	// said is the model's last text, held back in case it is the final one.
	said string
}

func newView(sys System, json bool) *view {
	return &view{stdout: sys.Stdout, stderr: sys.Stderr, json: json}
}

func (v *view) show(e event.Event) {
	if v.watch != nil {
		v.watch(e.Body)
	}
	if v.json {
		line, _ := e.MarshalJSON() // the journal has encoded it before
		_, _ = v.stdout.Write(append(line, '\n'))
	} else {
		v.progress(e.Body)
	}
	switch b := e.Body.(type) {
	case event.Setup:
		v.note("tenon: %s", describeSetup(b))
	case event.Warning:
		v.note("tenon: %s", b.Message)
	case event.Outcome:
		v.outcome(b)
	case event.Branch:
		v.branch(b)
	case event.Retry:
		v.note("tenon: %s; trying again in %v", b.Reason, millis(b.WaitMS))
	case event.Error:
		v.note("tenon: %s", b.Message)
	}
}

func (v *view) progress(body event.Body) {
	switch b := body.(type) {
	case event.Prompt:
		for _, file := range b.Files {
			v.note("  attached %s", file.Path)
		}
	case event.Reply:
		v.flush()
		v.said = strings.TrimSpace(b.Text())
	case event.Call:
		v.flush()
		v.note("  %s %s", b.Name, clip.Line(b.Title, lineWidth))
	case event.CallResult:
		if b.Failed {
			v.note("    %s failed: %s", b.Name, clip.Line(failureOf(b), lineWidth))
		}
	case event.Notice:
		v.notice(b)
	case event.Act:
		v.note("  %s: %s %s", b.Source, b.Name, clip.Line(b.Title, lineWidth))
	case event.Card:
		v.note("  %s: %s\n%s", b.Source, b.Title, b.Text)
	case event.Verify:
		v.note("  verify %s", clip.Line(b.Command, lineWidth))
	case event.Receipt:
		v.receipt(b)
	case event.Result:
		fmt.Fprintln(v.stdout, clip.Printable(b.Text))
		v.note("%s", describeResult(b))
	default:
		if line := describeAside(body); line != "" {
			v.note("  %s", line)
		}
	}
}

func (v *view) notice(n event.Notice) {
	switch n.Source {
	case "setup", "delegate", "parallel":
	case "verify":
		v.note("  finish rejected")
	default:
		v.note("  %s: %s", n.Source, clip.Line(strings.Join(strings.Fields(n.Text), " "), lineWidth))
	}
}

// describeAside returns a line on what goes on beside the conversation, or "".
func describeAside(body event.Body) string {
	shrunk := func(how string, s event.Shrink) string {
		return fmt.Sprintf("context: %s, about %d to %d tokens", how, s.Before, s.After)
	}
	switch b := body.(type) {
	case event.Clip:
		return shrunk("cut the last results", b.Shrink)
	case event.Mask:
		return shrunk("masked "+clip.Count(len(b.Calls), "old result"), b.Shrink)
	case event.Summary:
		return shrunk("summarised", b.Shrink)
	case event.Tasks:
		return "  " + strings.ReplaceAll(b.String(), "\n", "\n    ")
	case event.Aside:
		if b.Purpose == "review" {
			return "review: " + clip.Line(b.Text()[strings.LastIndexByte(strings.TrimSpace(b.Text()), '\n')+1:], lineWidth)
		}
	case event.Report:
		state := map[bool]string{true: "finished", false: "not finished"}[b.Finished]
		return fmt.Sprintf("%s: %s, %s, session %s", b.Agent, state, clip.Spending(b.Steps, b.Tokens, b.Cost), b.Session)
	}
	return ""
}

func (v *view) flush() {
	if v.said != "" {
		v.note("%s", v.said)
	}
	v.said = ""
}

func (v *view) receipt(r event.Receipt) {
	outcome := fmt.Sprintf("exit %d in %v", r.Exit, millis(r.DurationMS))
	if r.TimedOut {
		outcome = fmt.Sprintf("timed out after %v", millis(r.DurationMS))
	}
	if r.Reused {
		outcome += ", reused"
	}
	if !r.Passed() && !r.Reused && r.Tail != "" {
		v.tail(r.Tail)
	}
	v.note("  receipt: %s, tree %.12s, output %.12s", outcome, r.Tree, r.Digest)
	if !r.Passed() && v.said != "" {
		v.note("  the model had said: %s", clip.Line(v.said, lineWidth))
		v.said = ""
	}
}

// tail shows the end of a failed command's output.
func (v *view) tail(output string) {
	lines := strings.Split(output, "\n")
	for _, line := range lines[max(0, len(lines)-failureLines):] {
		v.note("    | %s", clip.Line(line, lineWidth))
	}
}

func (v *view) note(format string, args ...any) {
	fmt.Fprintln(v.stderr, clip.Printable(fmt.Sprintf(format, args...)))
}

// failureOf returns the telling end of a failed call's text: a command's status comes last.
func failureOf(r event.CallResult) string {
	if (r.Name == "sh" || r.Name == "job") && strings.HasSuffix(r.Text, "]") {
		return r.Text[strings.LastIndexByte(r.Text, '\n')+1:]
	}
	return r.Text
}

func describeSetup(s event.Setup) string {
	text := fmt.Sprintf("using %s on %s", s.Model, s.Host)
	if s.URL != "" {
		text += fmt.Sprintf(" (%s, %s API, window %d)", s.URL, s.API, s.Window)
	}
	if s.Why != "" {
		text += ": " + s.Why
	}
	return text + fmt.Sprintf("\ntenon: mode %s, sandbox %s", s.Mode, s.Sandbox)
}

func describeResult(r event.Result) string {
	state, proof := "finished", "not checked"
	if r.Stopped != "" {
		state = fmt.Sprintf("stopped (%s)", r.Stopped)
	} else if !r.Finished {
		state = "not finished"
	}
	if r.Verified != nil {
		proof = map[bool]string{true: "verified", false: "not verified"}[*r.Verified]
	}
	text := fmt.Sprintf("%s, %s: %s changed, %s, session %s", state, proof, clip.Count(len(r.Changed), "file"), clip.Spending(r.Steps, r.Tokens, r.Cost), r.Session)
	if r.Branch != "" {
		text += ", branch " + r.Branch
	}
	if len(r.TestsChanged) > 0 {
		text = "tests changed: " + strings.Join(r.TestsChanged, ", ") + "\n" + text
	}
	return text
}

func millis(n int64) time.Duration { return time.Duration(n) * time.Millisecond }

// reportError shows an error that no session has recorded.
func reportError(sys System, json bool, message string) {
	newView(sys, json).show(event.Event{Time: time.Now(), Body: event.Error{Message: withRemedy(message)}})
}

// withRemedy completes a message that ends in the system's words for a disk that takes no writes.
func withRemedy(message string) string {
	for cause, remedy := range map[syscall.Errno]string{syscall.ENOSPC: "make room", syscall.EROFS: "make it writable", syscall.EACCES: "check its owner and mode"} {
		if strings.HasSuffix(message, cause.Error()) {
			return message + "; " + remedy + ", or, if it is Tenon's own, set TENON_HOME to another folder"
		}
	}
	return message
}
