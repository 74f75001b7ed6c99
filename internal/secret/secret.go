// Package secret keeps keys, tokens and passwords out of text that leaves the
// user's files: what goes to a model, the journal or a trace.
package secret

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

// A mark, [REDACTED:NAME], stands in for a secret.
const (
	markOpen  = "[REDACTED:"
	markClose = "]"
)

// A Redactor replaces secrets with marks. It is safe for concurrent use.
type Redactor struct {
	mu sync.Mutex
	// known is sorted longest first, so that a secret inside another cannot split it.
	// It only grows: a value that has left a file may still be in git or a log.
	known []known
	files envFiles
}

type known struct{ text, replacement, name string }

func mark(name string) string { return markOpen + name + markClose }

// AddKey makes a value secret under a name, unless it is a placeholder such as "none".
func (r *Redactor) AddKey(name, value string) {
	if looksRandom(value) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.add(known{value, mark(name), name})
	}
}

// AddVariables looks for secrets among KEY=value entries.
func (r *Redactor) AddVariables(env []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		r.add(secretsIn(name, value)...)
	}
}

func (r *Redactor) add(secrets ...known) {
	for _, s := range secrets {
		if !slices.ContainsFunc(r.known, func(k known) bool { return k.text == s.text }) {
			r.known = append(slices.Clip(r.known), s) // a copy, as readers hold the old list
			slices.SortStableFunc(r.known, func(a, b known) int { return cmp.Compare(len(b.text), len(a.text)) })
		}
	}
}

func (r *Redactor) snapshot() []known {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.known
}

// Redact returns text with a mark in place of each secret.
func (r *Redactor) Redact(text string) string {
	secrets := r.snapshot()
	for _, k := range secrets {
		text = strings.ReplaceAll(text, k.text, k.replacement)
	}
	return redactShapes(redactClipped(text, secrets))
}

// redactClipped replaces the start of a secret that was cut off with the rest of a long line.
func redactClipped(text string, secrets []known) string {
	const ellipsis = "…"
	if len(secrets) == 0 || !strings.Contains(text, ellipsis) {
		return text
	}
	pieces := strings.Split(text, ellipsis)
	for i, piece := range pieces[:len(pieces)-1] {
		longest := shortestSecret - 1
		for _, k := range secrets {
			for n := min(len(k.text), len(piece)); n > longest; n-- {
				if start, ok := strings.CutSuffix(piece, k.text[:n]); ok {
					pieces[i], longest = start+mark(k.name), n
				}
			}
		}
	}
	return strings.Join(pieces, ellipsis)
}

// MarkIn returns a mark of this redactor that text holds, or "". Such text must not
// be written anywhere, as it would take the place of the real value.
func (r *Redactor) MarkIn(text string) string {
	for {
		var found bool
		if _, text, found = strings.Cut(text, markOpen); !found {
			return ""
		}
		name, _, _ := strings.Cut(text, markClose)
		if isShapeName(name) || slices.ContainsFunc(r.snapshot(), func(k known) bool { return k.name == name }) {
			return mark(name)
		}
	}
}
