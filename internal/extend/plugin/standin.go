package plugin

import (
	"context"
	"fmt"
	"regexp"

	"tenon/internal/extend/hook"
)

// mayGuard reports whether a source names what can block. It goes by the text, as a broken one may not parse.
func mayGuard(source string) bool {
	return regexp.MustCompile(`(?m)^[^#\n]*\b(guardrail|gate|rule|hook)\s*\(`).MatchString(source)
}

// standIn returns a plugin that lets no message, call or finish through.
func standIn(source Source, complaint string) *Plugin {
	p := &Plugin{Name: source.Name, Path: source.Path, source: source.Text, standsIn: true}
	refusal := hook.Reply{Stop: fmt.Sprintf("%s; it may be a guard, so mend the file or move it away", complaint)}
	for _, e := range []hook.Event{hook.UserPromptSubmit, hook.PreToolUse, hook.Stop} {
		p.Handlers = append(p.Handlers, hook.Handler{
			Event: e, Name: "of the plugin " + p.Name,
			Run: func(context.Context, hook.Moment) (hook.Reply, error) { return refusal, nil },
		})
	}
	return p
}

// works reports whether there is a plugin, and it has loaded.
func (p *Plugin) works() bool { return p != nil && !p.standsIn }
