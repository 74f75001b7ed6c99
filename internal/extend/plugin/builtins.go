package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	starjson "go.starlark.net/lib/json"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"tenon/event"
	"tenon/internal/policy/argv"
	"tenon/internal/session"
)

// An invocation is one use of a builtin.
type invocation struct {
	thread *starlark.Thread
	name   string
	args   starlark.Tuple
	kwargs []starlark.Tuple
}

// unpack takes pairs of a parameter's name, with ? if it is optional, and where its value goes.
func (in invocation) unpack(pairs ...any) error {
	return starlark.UnpackArgs(in.name, in.args, in.kwargs, pairs...)
}

type builtin func(invocation) (starlark.Value, error)

func (p *Plugin) builtins() starlark.StringDict {
	names := starlark.StringDict{"json": starjson.Module, "state": p.state}
	for name, fn := range map[string]builtin{
		"tool": registering(p.addTool), "command": registering(p.addCommand), "hook": registering(p.addHook), "guardrail": registering(p.addGuardrail),
		"rule": registering(p.addRule), "gate": registering(p.addGate), "grader": registering(p.addGrader), "variant": registering(p.addVariant),
		"read": p.read, "write": p.write, "sh": p.sh, "call": p.callTool, "card": p.card, "search": search,
		"block": reason(func(v *verdict) *string { return &v.Block }), "stop": reason(func(v *verdict) *string { return &v.Stop }),
		"ask": reason(func(v *verdict) *string { return &v.Ask }), "tell": reason(func(v *verdict) *string { return &v.Context }),
		"prompt": reason(func(v *verdict) *string { return &v.Prompt }), "allow": allow, "change": change,
	} {
		names[name] = starlark.NewBuiltin(name, func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
			return fn(invocation{thread, name, args, kwargs})
		})
	}
	return names
}

func reason(field func(*verdict) *string) builtin {
	return func(in invocation) (starlark.Value, error) {
		var v verdict
		err := in.unpack("text", field(&v))
		if err == nil && strings.TrimSpace(*field(&v)) == "" {
			err = fmt.Errorf("%s needs a text", in.name)
		}
		return v, err
	}
}

func allow(in invocation) (starlark.Value, error) {
	var v verdict
	v.Allow = true
	return v, in.unpack()
}

func change(in invocation) (starlark.Value, error) {
	var v verdict
	var args *starlark.Dict
	if err := in.unpack("args", &args); err != nil {
		return nil, err
	}
	err := fromValue(args, &v.Input)
	return v, err
}

// search returns the first match and its groups, or None.
func search(in invocation) (starlark.Value, error) {
	var pattern, text string
	if err := in.unpack("pattern", &pattern, "text", &text); err != nil {
		return nil, err
	}
	expression, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	return toValue(in.thread, expression.FindStringSubmatch(text))
}

// use returns a call's outcome, also if it failed.
func (p *Plugin) use(in invocation, name string, args map[string]any) (output event.Output, err error) {
	err = p.outside(in.thread, func(ctx context.Context) { output = p.host.Call(ctx, p.Name, name, args) })
	return output, err
}

func (p *Plugin) must(in invocation, name string, args map[string]any) (starlark.Value, error) {
	output, err := p.use(in, name, args)
	if output.Failed {
		err = errors.New(output.Text)
	}
	return starlark.String(output.Text), err
}

func (p *Plugin) try(in invocation, name string, args map[string]any) (starlark.Value, error) {
	output, err := p.use(in, name, args)
	return starlarkstruct.FromStringDict(starlarkstruct.Default, starlark.StringDict{"ok": starlark.Bool(!output.Failed), "output": starlark.String(output.Text)}), err
}

func (p *Plugin) read(in invocation) (starlark.Value, error) {
	var path string
	if err := in.unpack("path", &path); err != nil {
		return nil, err
	}
	return p.must(in, "text", map[string]any{"path": path})
}

func (p *Plugin) write(in invocation) (starlark.Value, error) {
	var path, content string
	if err := in.unpack("path", &path, "content", &content); err != nil {
		return nil, err
	}
	return p.must(in, "write", map[string]any{"path": path, "content": content})
}

// sh quotes each word of a list, so that what a model gave stays a word.
func (p *Plugin) sh(in invocation) (starlark.Value, error) {
	var given starlark.Value
	if err := in.unpack("command", &given); err != nil {
		return nil, err
	}
	command, isText := starlark.AsString(given)
	if !isText {
		var words []string
		if fromValue(given, &words) != nil {
			return nil, errors.New("sh takes a string, or a list of them")
		}
		command = argv.Quote(words...)
	}
	return p.try(in, "sh", map[string]any{"command": command})
}

func (p *Plugin) callTool(in invocation) (starlark.Value, error) {
	var name string
	given, args := starlark.NewDict(0), map[string]any{}
	if err := cmp.Or(in.unpack("tool", &name, "args?", &given), fromValue(given, &args)); err != nil {
		return nil, err
	}
	return p.try(in, name, args)
}

// card offers only the plugin's own commands, as a click counts as the user's word.
func (p *Plugin) card(in invocation) (starlark.Value, error) {
	card, actions := event.Card{Source: p.Name}, starlark.NewDict(0)
	if err := in.unpack("title", &card.Title, "text?", &card.Text, "actions?", &actions); err != nil {
		return nil, err
	}
	for key, value := range actions.Entries() {
		label, _ := starlark.AsString(key)
		line, _ := starlark.AsString(value)
		name, _, _ := strings.Cut(line, " ")
		if !slices.ContainsFunc(p.Commands, func(c session.Command) bool { return "/"+c.Name == name }) {
			return nil, fmt.Errorf("the action %s must be one of this plugin's commands, as in \"/name args\"", key)
		}
		card.Actions = append(card.Actions, event.Action{Label: label, Name: name[1:], Args: strings.TrimSpace(line[len(name):])})
	}
	return starlark.None, p.record(in.thread, card)
}
