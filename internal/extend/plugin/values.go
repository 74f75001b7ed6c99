package plugin

import (
	"encoding/json"
	"fmt"

	starjson "go.starlark.net/lib/json"
	"go.starlark.net/starlark"

	"tenon/internal/extend/hook"
	"tenon/internal/session"
)

// Values cross between Go and Starlark as JSON.

func toValue(thread *starlark.Thread, from any) (starlark.Value, error) {
	data, err := json.Marshal(from)
	if err != nil {
		return nil, err
	}
	return starlark.Call(thread, starjson.Module.Members["decode"], starlark.Tuple{starlark.String(data)}, nil)
}

func fromValue(from starlark.Value, into any) error {
	data, err := starlark.Call(&starlark.Thread{}, starjson.Module.Members["encode"], starlark.Tuple{from}, nil)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(data.(starlark.String)), into)
}

// textOf takes a string as it is, and spells any other value but None as JSON.
func textOf(value starlark.Value) (string, error) {
	if text, ok := starlark.AsString(value); ok || value == starlark.None {
		return text, nil
	}
	var data json.RawMessage
	err := fromValue(value, &data)
	return string(data), err
}

// A verdict is what block, prompt and their like return.
type verdict struct {
	hook.Reply
	session.Answer
}

func (verdict) String() string        { return "verdict" }
func (verdict) Type() string          { return "verdict" }
func (verdict) Freeze()               {}
func (verdict) Truth() starlark.Bool  { return true }
func (verdict) Hash() (uint32, error) { return 0, fmt.Errorf("a verdict is no key") }

// verdictOf takes None for nothing, and has plain say what a string stands for.
func verdictOf(value starlark.Value, plain func(*verdict, string)) (v verdict, err error) {
	switch value := value.(type) {
	case verdict:
		return value, nil
	case starlark.String:
		plain(&v, string(value))
	case starlark.NoneType:
	default: // True could mean either
		err = fmt.Errorf("returned a %s; return None, a string, or a verdict such as block(reason)", value.Type())
	}
	return v, err
}
