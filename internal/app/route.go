package app

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"tenon/agent"
	"tenon/internal/config"
	"tenon/internal/provider"
)

func (s *Site) modelOf(c *provider.Connection) agent.Model {
	return agent.Model{Model: c.Model, ID: c.ModelID, Window: c.Window, Stepwise: c.Small && s.on("stepwise"), Price: c.Price}
}

// routes holds the connections to other models. Each is made when it is first needed, so
// that no host hears of a session that does not use it.
type routes struct {
	mu   sync.Mutex
	made map[config.Route]*provider.Connection
}

// reach returns the connection for a route. The empty route is the session's own model.
func (a *assembly) reach(ctx context.Context, r config.Route) (*provider.Connection, error) {
	if r == (config.Route{}) || a.Options.Connection != nil {
		return a.Connection, nil
	}
	a.routes.mu.Lock()
	defer a.routes.mu.Unlock()
	if c := a.routes.made[r]; c != nil {
		return c, nil
	}
	c, err := a.dial(ctx, a.settingsFor(r))
	if err != nil {
		return nil, err
	}
	if _, priced := c.Price(); a.Settings.MaxCost > 0 && !priced {
		return nil, fmt.Errorf("--max-cost needs the price of %s: set it under models", c.ModelID)
	}
	if a.routes.made == nil {
		a.routes.made = map[config.Route]*provider.Connection{}
	}
	a.routes.made[r] = c
	return c, nil
}

// settingsFor never lets a route without a provider choose a host of its own.
func (a *assembly) settingsFor(r config.Route) config.Settings {
	s := a.Settings
	if r.Provider != "" && r.Provider != s.Provider {
		s.Provider, s.BaseURL, s.API, s.Model, s.Effort = r.Provider, "", "", "", ""
	} else {
		s.Provider, s.BaseURL = pinned(s, a.main)
		s.Model = a.main.ModelID
	}
	if s.Model != cmp.Or(r.Model, a.main.ModelID) {
		s.ContextWindow = 0
	}
	s.Model, s.Effort = cmp.Or(r.Model, s.Model), cmp.Or(r.Effort, s.Effort)
	return s
}

// route returns nil for the empty route.
func (a *assembly) route(r config.Route) func(context.Context) (agent.Model, error) {
	if r == (config.Route{}) {
		return nil
	}
	return func(ctx context.Context) (agent.Model, error) {
		c, err := a.reach(ctx, r)
		if err != nil {
			return agent.Model{}, err
		}
		return a.modelOf(c), nil
	}
}

// routeOf takes a role's name, or else a model's id.
func (a *assembly) routeOf(name string) config.Route {
	roles := a.Settings.Roles
	if r, isRole := map[string]config.Route{"explore": roles.Explore, "review": roles.Review, "summary": roles.Summary}[name]; isRole {
		return r
	}
	return config.Route{Model: name}
}

// reachReviewers connects at the start, so that a mistake does not show only when the work is done.
func (a *assembly) reachReviewers(ctx context.Context) error {
	roles := a.Settings.Roles
	for _, role := range []struct {
		wanted bool
		name   string
		route  config.Route
		into   *agent.Model
	}{
		{a.Settings.Review, "review", roles.Review, &a.reviewer},
		{a.Settings.ApprovalReviewer, "approval", cmp.Or(roles.Approval, roles.Review), &a.approver},
	} {
		if role.wanted {
			c, err := a.reach(ctx, role.route)
			if err != nil {
				return fmt.Errorf("roles.%s: %w", role.name, err)
			}
			*role.into = a.modelOf(c)
		}
	}
	return nil
}
