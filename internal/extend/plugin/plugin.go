// Package plugin runs extensions that are written in Starlark. They reach nothing but what their host gives them.
package plugin

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"tenon/event"
	"tenon/internal/extend/hook"
	"tenon/internal/session"
	"tenon/tool"
)

// The limits of one call of a plugin's function. Time in the host's calls does not count.
const (
	maxSteps = 50_000_000
	maxTime  = 10 * time.Second
)

// A Host is the session that plugins work in.
type Host interface {
	// Call takes a call through the session's one tool path. The tool "text" returns all of a file.
	Call(ctx context.Context, by, name string, args map[string]any) event.Output
	Record(event.Body) error
	// Page cuts a text to what one result may hold.
	Page(text string) string
	// Turn describes the turn so far.
	Turn() Turn
}

// A Plugin is a file that has been run, with all that it registered.
type Plugin struct {
	Name, Path string
	Tools      []tool.Tool
	Commands   []session.Command
	Handlers   []hook.Handler
	Graders    []Grader
	Variants   []Variant

	source string
	// standsIn marks one that only blocks, in place of a guard that has not loaded.
	standsIn bool
	// printed has what it printed as it loaded.
	printed []string
	// host is nil where there is no session.
	host Host
	// mu is held while its code runs, but not while that waits for the host. It guards state.
	mu    sync.Mutex
	state *starlark.Dict
}

// Load runs a plugin's source. Its error has the file and the line.
func Load(name, path, source string, host Host) (*Plugin, error) {
	p := &Plugin{Name: name, Path: path, source: source, host: host, state: starlark.NewDict(0)}
	options := &syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true}
	return p, p.run(context.Background(), &frame{loading: true}, func(thread *starlark.Thread) error {
		names := p.builtins()
		_, program, err := starlark.SourceProgramOptions(options, path, source, names.Has)
		if err == nil {
			_, err = program.Init(thread, names)
		}
		return err
	})
}

// A frame is what the builtins know of the call that they are part of.
type frame struct {
	ctx     context.Context
	loading bool
	// left is the time that it has from since on.
	left  time.Duration
	since time.Time
	timer *time.Timer
}

func frameOf(thread *starlark.Thread) *frame { return thread.Local("frame").(*frame) }

func (p *Plugin) run(ctx context.Context, f *frame, work func(*starlark.Thread) error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	thread := &starlark.Thread{Name: p.Name, Print: func(thread *starlark.Thread, text string) {
		if text = p.Name + ": " + text; f.loading {
			p.printed = append(p.printed, text)
		} else {
			_ = p.record(thread, event.Warning{Message: text})
		}
	}}
	thread.SetMaxExecutionSteps(maxSteps)
	thread.SetLocal("frame", f)
	f.ctx, f.left, f.since = ctx, maxTime, time.Now()
	f.timer = time.AfterFunc(maxTime, func() { thread.Cancel(fmt.Sprint("it ran for over ", maxTime)) })
	defer f.timer.Stop()
	defer context.AfterFunc(ctx, func() { thread.Cancel("interrupted") })()
	return located(work(thread))
}

// outside does the host's work with the clock stopped. That may call the plugin again.
func (p *Plugin) outside(thread *starlark.Thread, work func(context.Context)) error {
	f := frameOf(thread)
	if f.loading || p.host == nil {
		return errors.New("this works only in a function that a session calls")
	}
	f.timer.Stop()
	f.left -= time.Since(f.since)
	p.mu.Unlock()
	work(f.ctx)
	p.mu.Lock()
	f.since = time.Now()
	f.timer.Reset(f.left)
	return nil
}

func (p *Plugin) record(thread *starlark.Thread, body event.Body) (err error) {
	refused := p.outside(thread, func(context.Context) { err = p.host.Record(body) })
	return errors.Join(refused, err)
}

// located puts the innermost line of the plugin before an error.
func located(err error) error {
	if failure, ok := errors.AsType[*starlark.EvalError](err); ok {
		for i := range failure.CallStack {
			if at := failure.CallStack.At(i).Pos; at.Line > 0 {
				return fmt.Errorf("%s:%d: %s", at.Filename(), at.Line, strings.TrimPrefix(failure.Msg, "Starlark computation cancelled: "))
			}
		}
	}
	return err
}

// call gives a function one argument, and has take read its result.
func (p *Plugin) call(ctx context.Context, fn starlark.Callable, arg any, take func(starlark.Value) error) error {
	return p.run(ctx, &frame{}, func(thread *starlark.Thread) error {
		value, err := toValue(thread, arg)
		if err == nil {
			value, err = starlark.Call(thread, fn, starlark.Tuple{value}, nil)
		}
		if err != nil {
			return err
		}
		if err = take(value); err != nil {
			if own, ok := fn.(*starlark.Function); ok {
				err = fmt.Errorf("%s:%d: %s %w", p.Path, own.Position().Line, fn.Name(), err)
			}
		}
		return err
	})
}
