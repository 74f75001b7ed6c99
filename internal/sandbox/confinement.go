package sandbox

import (
	"context"

	"tenon/internal/places"
)

// A Level says how far a command is confined.
type Level string

// The levels, from the loosest.
const (
	Off       Level = "off"       // not at all
	Workspace Level = "workspace" // writes only in the project, temp folders and build caches
	Strict    Level = "strict"    // besides, no network beyond loopback
)

// A Confinement is a level and the exceptions to it.
type Confinement struct {
	Level  Level
	Grants []places.Grant
}

type confinementKey struct{}

// With returns a context whose commands run under c.
func With(ctx context.Context, c Confinement) context.Context {
	return context.WithValue(ctx, confinementKey{}, c)
}

// confinementOf returns the context's confinement. Whatever is not plainly looser is Strict.
func confinementOf(ctx context.Context) Confinement {
	c, _ := ctx.Value(confinementKey{}).(Confinement)
	if c.Level != Off && c.Level != Workspace {
		c.Level = Strict
	}
	return c
}
