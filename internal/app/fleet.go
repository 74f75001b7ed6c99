package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tenon/event"
	"tenon/internal/config"
	"tenon/internal/fleet"
	"tenon/internal/policy"
	"tenon/internal/proof"
	"tenon/internal/sandbox"
	"tenon/tool"
)

// fleetKeys are the variables of the fleet's own secrets. No command gets them.
var fleetKeys = []string{"TENON_HUB_TOKEN", "TEMPORAL_API_KEY", "VAULT_TOKEN", "BAO_TOKEN", "TENON_IMAP_PASSWORD"}

// A Keyring returns more keys, by the names of their variables.
type Keyring func(context.Context) (map[string]string, error)

// FleetConfig reads the operator's settings.
func (s *Site) FleetConfig() (fleet.Config, error) {
	return fleet.ReadConfig(s.Folders.FleetFile(), s.Getenv)
}

// Key returns a variable, or else the file that NAME_FILE names, or else what a keyring has. That may be nil.
func (s *Site) Key(ctx context.Context, name string, from Keyring) (string, error) {
	key := strings.TrimSpace(cmp.Or(s.Getenv(name), readKeyFile(s.Getenv(name+"_FILE"))))
	if key != "" || from == nil {
		return key, nil
	}
	keys, err := from(ctx)
	return keys[name], err
}

// Fleet returns a runner whose sessions have the site's options. watch is given their events.
func (s *Site) Fleet(c fleet.Config, keys Keyring, warn func(string), watch func(event.Event)) *fleet.Runner {
	return &fleet.Runner{
		Config: c, State: s.Folders.Fleet(), Env: s.commandEnv(), Warn: warn,
		HubToken: func(ctx context.Context) string {
			token, _ := s.Key(ctx, "TENON_HUB_TOKEN", keys) // without it the hub refuses, and the events wait
			return token
		},
		Session: func(ctx context.Context, dir string, b fleet.Brief) (w fleet.Work, err error) {
			o := s.Options
			o.Dir, o.Notify, o.profile, o.Only, o.Instructions, o.Parallel = dir, warn, &b.Profile, b.Profile.Tools, b.Instructions, Parallel{Branch: true}
			if o.Env, err = s.withKeys(ctx, keys); err != nil {
				return w, err
			}
			o.hidden = c.SecretPaths()
			return work(ctx, o, b, watch)
		},
	}
}

// withKeys adds only the keys that are known as such, and so are kept from commands.
func (s *Site) withKeys(ctx context.Context, from Keyring) ([]string, error) {
	if from == nil {
		return s.Env, nil
	}
	keys, err := from(ctx)
	env := slices.Clone(s.Env)
	for _, name := range s.keyVariables() {
		if keys[name] != "" && !strings.HasSuffix(name, "_FILE") && s.Getenv(name)+s.Getenv(name+"_FILE") == "" {
			env = append(env, name+"="+keys[name])
		}
	}
	return env, err
}

func work(ctx context.Context, o Options, b fleet.Brief, watch func(event.Event)) (w fleet.Work, err error) {
	site, err := Locate(ctx, o)
	if err != nil {
		return w, err
	}
	defer site.Close()
	if w.Verify, err = site.jobVerify(b); err != nil {
		return w, err
	}
	flags := map[string]string{"max_tokens": fmt.Sprint(b.Tokens), "verify": w.Verify}
	if w.Verify == "" {
		flags["no_verify"] = "true"
	}
	o.Flags, w.Redact = Overlay(o.Flags, flags), site.Redactor().Redact
	live, _, err := Open(ctx, o)
	if err != nil {
		return w, err
	}
	closeSession := o.Share(live)
	if b.Data != "" {
		_, w.Failure = live.Send(ctx, event.Note{Source: "the task's data", Text: b.Data})
	}
	if w.Failure == nil {
		w.Result, w.Failure = live.Do(ctx, event.Prompt{Text: b.Title + "\n\n" + b.Description}, 0, watch)
	}
	w.Result.Session = live.ID()
	for _, e := range live.Events() {
		if branch, ok := e.Body.(event.Branch); ok {
			w.Result.Branch, w.Start, w.Tip = branch.Name, branch.Start, branch.Commit
		}
	}
	w.Failure = errors.Join(w.Failure, closeSession())
	return w, nil
}

// jobVerify holds the command to the profile too, since a repository may have named it.
func (s *Site) jobVerify(b fleet.Brief) (string, error) {
	if err := s.Configure(); err != nil || b.Profile.Mode == string(policy.Plan) {
		return "", err
	}
	command := cmp.Or(b.Verify, proof.Detect(s.Workspace))
	p, err := s.Policy()
	if d := p.Judge("sh", tool.Access{Command: command}); err == nil && command != "" && d.Verdict != policy.Allow {
		err = fleet.Hopeless{Err: fmt.Errorf("the profile %s does not allow the verify command: %s", b.Profile.Name, d.Reason)}
	}
	return command, err
}

// fence makes a profile all that allows anything.
func (s *Site) fence() {
	rules := func(texts []string) (all []config.Rule) {
		for _, text := range texts {
			all = append(all, config.Rule{Text: text, Source: "the profile " + s.profile.Name})
		}
		return all
	}
	settings := &s.Settings
	s.Yes, settings.ApprovalReviewer, settings.Mode = false, false, s.profile.Mode
	settings.Allow, settings.Deny = rules(s.profile.Allow), append(settings.Deny, rules(s.profile.Deny)...)
	if settings.Sandbox != string(sandbox.Off) {
		settings.Sandbox = string(map[bool]sandbox.Level{false: sandbox.Strict, true: sandbox.Workspace}[s.profile.Network])
	}
	s.hidden = existing(s.hidden)
}
