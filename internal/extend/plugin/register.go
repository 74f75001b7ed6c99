package plugin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"go.starlark.net/starlark"

	"tenon/event"
	"tenon/internal/extend/hook"
	"tenon/internal/session"
	"tenon/tool"
)

func registering(add func(invocation) error) builtin {
	return func(in invocation) (starlark.Value, error) {
		if !frameOf(in.thread).loading {
			return nil, fmt.Errorf("%s belongs at the top of the file, not in a function that is called later", in.name)
		}
		return starlark.None, add(in)
	}
}

func checkName(name string) error {
	if name == "" || len(name) > 64 || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_-") != "" {
		return fmt.Errorf("%q cannot be a name; use up to 64 small letters, digits, - and _", name)
	}
	return nil
}

// addTool makes a tool that touches nothing by itself. Each call that it makes is judged.
func (p *Plugin) addTool(in invocation) error {
	var name, description string
	var run starlark.Callable
	params := starlark.NewDict(0)
	if err := in.unpack("name", &name, "description", &description, "run", &run, "params?", &params); err != nil {
		return err
	}
	schema, err := schemaOf(params)
	if err != nil {
		return err
	}
	p.Tools = append(p.Tools, tool.WithSchema(name, description, schema, func(args map[string]any) (tool.Action, error) {
		var values []string
		for _, key := range slices.Sorted(maps.Keys(args)) {
			values = append(values, fmt.Sprint(args[key]))
		}
		return tool.Action{Title: strings.Join(values, " "), Access: tool.Access{Ordered: true}, Run: func(ctx context.Context) (output event.Output, err error) {
			err = p.call(ctx, run, args, func(value starlark.Value) (err error) {
				output.Text, err = textOf(value)
				return err
			})
			output.Text = p.host.Page(output.Text)
			return output, err
		}}, nil
	}))
	return checkName(name)
}

// schemaOf reads parameters, each of which is a string's description or a JSON schema. A name that ends in ? is optional.
func schemaOf(params *starlark.Dict) (*jsonschema.Schema, error) {
	schema := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for key, value := range params.Entries() {
		given, _ := starlark.AsString(key)
		name, optional := strings.CutSuffix(given, "?")
		property := &jsonschema.Schema{}
		if text, ok := starlark.AsString(value); ok {
			property.Type, property.Description = "string", text
		} else if err := fromValue(value, property); err != nil {
			return schema, fmt.Errorf("the parameter %s: %w", key, err)
		} else if reflect.ValueOf(*property).IsZero() {
			property.Description = "any value" // an empty schema is written as true, which Ollama cannot decode
		}
		if schema.Properties[name] != nil {
			return schema, fmt.Errorf("the parameter %s is given twice", name)
		}
		if schema.Properties[name], schema.PropertyOrder = property, append(schema.PropertyOrder, name); !optional {
			schema.Required = append(schema.Required, name)
		}
	}
	_, err := json.Marshal(schema) // which refuses keywords that exclude each other
	return schema, err
}

func (p *Plugin) addCommand(in invocation) error {
	var c session.Command
	var run starlark.Callable
	var duringTurn bool
	if err := in.unpack("name", &c.Name, "help", &c.Help, "run", &run, "takes?", &c.Takes, "during_turn?", &duringTurn); err != nil {
		return err
	}
	c.Idle, c.Run = !duringTurn, func(ctx context.Context, args string) (session.Answer, error) {
		var v verdict
		if duringTurn {
			ctx = session.OnlyReading(ctx)
		}
		err := p.call(ctx, run, args, func(value starlark.Value) (err error) {
			v, err = verdictOf(value, func(v *verdict, text string) { v.Text = text })
			return err
		})
		return v.Answer, err
	}
	p.Commands = append(p.Commands, c)
	return checkName(c.Name)
}

// handle adds a hook. Its function is given what see makes of a moment, and plain says what a string that it returns stands for.
func (p *Plugin) handle(e hook.Event, matcher string, run starlark.Callable, see func(hook.Moment) any, plain func(*verdict, string)) error {
	pattern, err := hook.Matcher(matcher)
	p.Handlers = append(p.Handlers, hook.Handler{
		Event: e, Name: "of the plugin " + p.Name, Matches: pattern.MatchString,
		Run: func(ctx context.Context, m hook.Moment) (hook.Reply, error) {
			var v verdict
			err := p.call(ctx, run, see(m), func(value starlark.Value) (err error) {
				v, err = verdictOf(value, plain)
				return err
			})
			return v.Reply, err
		},
	})
	return err
}

func blocking(v *verdict, text string) { v.Block = text }
func telling(v *verdict, text string)  { v.Context = text }

func moment(m hook.Moment) any {
	return map[string]any{"event": m.Event, "tool": m.Subject, "args": m.Input, "output": m.Output.Text, "ok": !m.Output.Failed, "text": m.Text}
}

func (p *Plugin) turn(m hook.Moment) any {
	t := p.host.Turn()
	t.Text = m.Text
	return t
}

func (p *Plugin) addHook(in invocation) error {
	var name, matcher string
	var run starlark.Callable
	if err := in.unpack("event", &name, "run", &run, "matcher?", &matcher); err != nil {
		return err
	} else if !slices.Contains(hook.Events(), hook.Event(name)) {
		return fmt.Errorf("%q is not one of the events %v", name, hook.Events())
	}
	return p.handle(hook.Event(name), matcher, run, moment, telling)
}

func (p *Plugin) addGuardrail(in invocation) error {
	var tools string
	var run starlark.Callable
	if err := in.unpack("run", &run, "tools?", &tools); err != nil {
		return err
	}
	return p.handle(hook.PreToolUse, tools, run, moment, blocking)
}

func (p *Plugin) addRule(in invocation) error {
	var run starlark.Callable
	if err := in.unpack("run", &run); err != nil {
		return err
	}
	return p.handle(hook.PreModel, "", run, p.turn, telling)
}

func (p *Plugin) addGate(in invocation) error {
	var run starlark.Callable
	if err := in.unpack("run", &run); err != nil {
		return err
	}
	return p.handle(hook.Stop, "", run, p.turn, blocking)
}

// A Grader judges a trial of an evaluation. It returns why the trial fails, or "".
type Grader struct {
	Name  string
	Grade func(ctx context.Context, trial any) (string, error)
}

func (p *Plugin) addGrader(in invocation) error {
	var name string
	var run starlark.Callable
	if err := in.unpack("name", &name, "run", &run); err != nil {
		return err
	}
	p.Graders = append(p.Graders, Grader{name, func(ctx context.Context, trial any) (string, error) {
		var v verdict
		err := p.call(ctx, run, trial, func(value starlark.Value) (err error) {
			v, err = verdictOf(value, blocking)
			return err
		})
		return v.Block, err
	}})
	return checkName(name)
}

// A Variant is a way to set the agent up, for an evaluation to compare with others.
type Variant struct {
	Name, Instructions string
	Settings           map[string]string
}

func (p *Plugin) addVariant(in invocation) error {
	var v Variant
	settings := starlark.NewDict(0)
	if err := in.unpack("name", &v.Name, "settings?", &settings, "instructions?", &v.Instructions); err != nil {
		return err
	} else if fromValue(settings, &v.Settings) != nil {
		return errors.New("each setting is a string, as a flag would give it")
	}
	p.Variants = append(p.Variants, v)
	return checkName(v.Name)
}
