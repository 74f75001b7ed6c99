package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tenon/internal/app"
	"tenon/internal/config"
	"tenon/internal/policy"
	"tenon/internal/provider"
	"tenon/tool"
)

// setting returns the command that shows or changes one key.
func setting(key string) func(*Chat, context.Context, string) (Outcome, error) {
	return func(c *Chat, ctx context.Context, value string) (Outcome, error) {
		if value != "" {
			if value == "off" {
				value = ""
			}
			return say("%s: %s", key, cmp.Or(value, "off")), c.set(ctx, map[string]string{key: value})
		}
		site, err := c.configured(nil)
		if err != nil {
			return Outcome{}, err
		}
		values, err := site.Settings.Get(key)
		text := key + ": " + cmp.Or(strings.Join(values, ""), map[string]string{"check": "off"}[key], "default")
		if choices := config.Choices(key); choices != nil {
			text += "\nOne of: " + strings.Join(choices, ", ")
		}
		return Outcome{Text: text}, err
	}
}

func (c *Chat) provider(ctx context.Context, name string) (Outcome, error) {
	if name == "" {
		names := slices.Concat(slices.Sorted(maps.Keys(c.Settings().Hosts)), provider.Names(true), provider.Names(false))
		return say("provider: %s\nOne of: %s", cmp.Or(c.Settings().Provider, "chosen by Tenon"), strings.Join(names, ", ")), nil
	}
	settings := map[string]string{"provider": name}
	for _, key := range []config.Key{{Name: "base_url"}, {Name: "model"}, {Name: "api"}} {
		if c.options.Getenv(key.Variable()) != "" { // it described the other host, whose address must not get this one's key
			settings[key.Name] = ""
		}
	}
	return c.changeModel(ctx, settings)
}

// changeModel wakes the session, so that a mistake shows now.
func (c *Chat) changeModel(ctx context.Context, settings map[string]string) (Outcome, error) {
	c.mu.Lock()
	wanted, before := c.wanted, c.settings
	c.mu.Unlock()
	err := c.change(ctx, settings, func(*app.Site, map[string]string) error { return nil }) // the worker records what it could connect to
	if err == nil {
		_, err = c.wake(ctx)
	}
	if err != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.wanted, c.settings = wanted, before
		return Outcome{}, err
	}
	return say("Changed to %s. To keep it for new sessions, use tenon settings set.", settings["provider"]+settings["model"]), nil
}

func (c *Chat) model(ctx context.Context, id string) (Outcome, error) {
	const shown = 40
	if id != "" {
		return c.changeModel(ctx, map[string]string{"model": id})
	}
	site, err := c.configured(nil)
	if err != nil {
		return Outcome{}, err
	}
	getenv, err := site.KeyedEnv()
	if err != nil {
		return Outcome{}, err
	}
	text := "model: " + cmp.Or(c.Status().Model, "chosen by Tenon")
	ids, err := provider.Models(ctx, site.Settings, getenv)
	if err != nil {
		return say("%s\nThe host's models cannot be listed: %v", text, err), nil
	} else if len(ids) > shown {
		ids = append(ids[:shown], fmt.Sprintf("and %d more", len(ids)-shown))
	}
	return say("%s\nThe host has: %s", text, strings.Join(ids, ", ")), nil
}

func (c *Chat) verify(ctx context.Context, command string) (Outcome, error) {
	switch command {
	case "":
		site, err := c.configured(nil)
		if err != nil {
			return Outcome{}, err
		}
		return say("verify: %s", describeVerify(site)), nil
	case "off":
		return say("verify: off"), c.set(ctx, map[string]string{"no_verify": "true"})
	case "auto":
		return say("verify: the project's own test command, which you are asked about once"),
			errors.Join(c.set(ctx, map[string]string{"verify": "", "no_verify": "false"}), c.site.Consent.Adopt(nil))
	}
	return say("verify: %s", command), c.set(ctx, map[string]string{"verify": command})
}

func (c *Chat) budget(ctx context.Context, amount string) (Outcome, error) {
	amount = strings.ToLower(amount)
	settings := map[string]string{"max_tokens": strings.TrimSpace(strings.TrimSuffix(amount, "tokens"))}
	if steps, ok := strings.CutSuffix(strings.TrimSuffix(amount, "s"), "step"); ok {
		settings = map[string]string{"max_steps": steps}
	} else if strings.Contains(amount, "$") {
		settings = map[string]string{"max_cost": strings.Trim(amount, "$ ")}
	} else if amount == "off" {
		settings = map[string]string{"max_tokens": "0", "max_steps": "0", "max_cost": "0"}
	}
	if amount != "" {
		if err := c.set(ctx, settings); err != nil {
			return Outcome{}, err
		}
	}
	return say("budget: %s", describeBudget(c.Settings())), nil
}

// listed returns the items of a list that the session itself has, apart from any file.
func (c *Chat) listed(key string) []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return strings.FieldsFunc(c.flags()[key], func(r rune) bool { return r == '\n' || r == ',' && key == "off" })
}

func without(items []string, item string) []string {
	return slices.DeleteFunc(items, func(other string) bool { return strings.TrimSpace(other) == item })
}

func (c *Chat) permissions(ctx context.Context, rest string) (Outcome, error) {
	verb, rule, _ := strings.Cut(rest, " ")
	lists, settings := []string{"allow", "ask", "deny"}, map[string]string{}
	rule = strings.TrimSpace(rule)
	for _, list := range lists {
		if rules := c.listed(list); list == verb {
			settings[list] = strings.Join(append(without(rules, rule), rule), "\n")
		} else if slices.Contains(rules, rule) {
			settings[list] = strings.Join(without(rules, rule), "\n")
		}
	}
	switch {
	case rest == "":
		site, err := c.configured(nil)
		if err != nil {
			return Outcome{}, err
		}
		permissions, err := site.Permissions()
		return say("mode: %s\n%s", c.Status().Mode, strings.Join(permissions.Lines(), "\n")), err
	case rule == "" || verb != "remove" && !slices.Contains(lists, verb):
		return Outcome{}, errors.New("write it as in /permissions allow sh(npm test*), with allow, ask, deny or remove")
	case len(settings) == 0:
		return say("Revoked %s.", rule), c.site.Consent.Revoke(rule)
	}
	return say("For this session: %s %s", verb, rule), c.set(ctx, settings)
}

func (c *Chat) guardrails(ctx context.Context, rest string) (Outcome, error) {
	if words := strings.Fields(strings.ToLower(rest)); len(words) > 0 {
		if len(words) != 2 || words[0] != "on" && words[0] != "off" || !slices.Contains(config.Choices("off"), words[1]) {
			return Outcome{}, errors.New("write on or off, and one of " + strings.Join(config.Choices("off"), ", "))
		}
		off := without(c.listed("off"), words[1])
		if words[0] == "off" {
			off = append(off, words[1])
		}
		if err := c.set(ctx, map[string]string{"off": strings.Join(off, "\n")}); err != nil {
			return Outcome{}, err
		}
	}
	what := map[string]string{
		"clip": "cuts long output", "mask": "hides old results", "summary": "summarises a full context", "claims": "checks the final text",
		"tests": "challenges changed tests", "repeat": "stops repeated calls", "talk": "stops talk with no action", "progress": "stops idle steps",
		"stepwise": "holds a small model to one call a reply", "named": "attaches small files that a message names",
	}
	var rows []string
	for _, name := range config.Choices("off") {
		rows = append(rows, name+"\t"+map[bool]string{false: "on", true: "off"}[slices.Contains(c.Settings().Off, name)]+"\t"+what[name])
	}
	return table(rows...), nil
}

func (c *Chat) policy(_ context.Context, command string) (Outcome, error) {
	site, err := c.configured(nil)
	if err != nil {
		return Outcome{}, err
	}
	p, err := site.Policy()
	if err != nil {
		return Outcome{}, err
	}
	p.Approved = func() []policy.Rule { return site.Approved(c.ID()) }
	d := p.Judge("sh", tool.Access{Command: command})
	return say("%s: %s", d.Verdict, d.Reason), nil
}

func (c *Chat) theme(_ context.Context, name string) (Outcome, error) {
	if name = strings.ToLower(name); !slices.Contains(config.Choices("theme"), name) {
		return Outcome{}, errors.New("write /theme and one of " + strings.Join(config.Choices("theme"), ", "))
	}
	return Outcome{Theme: name, Text: "theme: " + name}, config.Set(c.site.Folders.UserFile(), "theme", name)
}
