package provider

import (
	"cmp"
	"strings"

	"tenon/model/openai"
)

const (
	// ollamaWindow is the most that is asked for unbidden, since Ollama sets the
	// memory aside at once.
	ollamaWindow = 32 << 10
	// ollamaDefault is what Ollama loads on most machines when it is not asked.
	ollamaDefault = 4 << 10
	localGuess    = 32 << 10
	remoteGuess   = 128_000
	// smallWindow is less than the prompt, a few files and a reply need.
	smallWindow = 8 << 10
)

// window settles the context window from the one given, if any, and what the
// server said. It warns of what the user would not expect.
func (t *target) window(given int, m served) int {
	if m.noTools {
		t.warn("%s has no support for tools, so they are described in its prompt; a model with tools works better", t.Model)
	}
	if m.trained > 0 && given > m.trained {
		t.warn("%s has a window of at most %d tokens, so that is used", t.Model, m.trained)
		return m.trained
	}
	switch {
	case given > 0:
		return given
	case t.api() == apiOllama:
		return min(cmp.Or(m.trained, ollamaWindow), ollamaWindow)
	case t.preset.name == "ollama":
		window := cmp.Or(m.window, ollamaDefault)
		t.warn("through the %s API Ollama keeps its own window and silently cuts longer prompts; assuming %d tokens", t.api(), window)
		return window
	case m.window > 0:
		if m.window < smallWindow {
			t.warn("%s is loaded with a window of only %d tokens; load it with more if you can", t.Model, m.window)
		}
		return m.window
	case familyWindow(t.Model) > 0:
		return familyWindow(t.Model)
	}
	guess := remoteGuess
	if t.local() {
		guess = localGuess
	}
	guess = min(guess, cmp.Or(m.trained, guess))
	t.warn("the context window of %s is unknown; assuming %d tokens (set --context-window)", t.Model, guess)
	return guess
}

// familyWindow returns the smallest window among the recent models of a hosted
// family, which is safe for one that is newer than the catalogue. It is zero for
// other models.
func familyWindow(id string) int {
	switch {
	case strings.Contains(id, "claude-"):
		return 200_000
	case strings.Contains(id, "gemini-"):
		return 1 << 20
	case openai.Generation(id) >= 5:
		return 272_000
	}
	return 0
}
