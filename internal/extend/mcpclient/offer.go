package mcpclient

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"tenon/event"
	"tenon/internal/atomicfile"
	"tenon/internal/clip"
	"tenon/internal/mcpname"
	"tenon/model"
)

const (
	// offerBytes is the most that whole tools add to a request, and hintBytes the most that the
	// words on all other servers do.
	offerBytes = 2_000
	hintBytes  = 700
)

// A memo is what a server had when it was last ready. The first request goes by that, as it
// waits for no server.
type memo struct {
	Names []string `json:"names"`
	// Tools is left out if they are too large ever to be offered.
	Tools   []model.ToolSpec `json:"tools,omitempty"`
	Prompts []Prompt         `json:"prompts,omitempty"`
}

func (s *server) memo() atomicfile.JSON[memo] {
	sum := sha256.Sum256([]byte(s.Claim()))
	return atomicfile.JSON[memo]{Path: filepath.Join(s.options.Cache, fmt.Sprintf("mcp-%x.json", sum[:8])), Version: 1}
}

func (s *server) remember(c *catalog) {
	var m memo
	for _, e := range c.tools {
		_, name, _ := mcpname.Split(e.Name)
		m.Names, m.Tools = append(m.Names, name), append(m.Tools, e.ToolSpec)
	}
	for _, p := range c.prompts {
		m.Prompts = append(m.Prompts, s.describe(p))
	}
	if size(m.Tools) > offerBytes {
		m.Tools = nil
	}
	_ = s.memo().Update(func(old *memo) error { // without it, the tools load on demand
		*old = m
		return nil
	})
}

// size allows for what an API wraps each tool in.
func size(tools []model.ToolSpec) int {
	const wrapping = 40
	data, _ := json.Marshal(tools)
	return len(data) + wrapping*len(tools)
}

// Offer chooses what a new session's requests say of the servers: the tools of the small ones
// while they fit, and a few words on each of the others.
func (h *Hub) Offer() event.Offer {
	offer, room := event.Offer{Hints: map[string]string{}}, offerBytes
	for _, s := range h.servers {
		m, _ := s.memo().Read()
		if need := size(m.Tools); len(m.Tools) > 0 && need <= room {
			offer.Tools, room = append(offer.Tools, m.Tools...), room-need
		}
		if hint := strings.Join(m.Names, " "); s.Description != "" {
			offer.Hints[s.prefix] = clip.Line(s.Description, hintBytes/len(h.servers))
		} else if len(m.Tools) == 0 || !offers(offer, m.Tools[0].Name) {
			offer.Hints[s.prefix] = clip.Line(hint, hintBytes/len(h.servers))
		}
	}
	return offer
}

func offers(offer event.Offer, name string) bool {
	return slices.ContainsFunc(offer.Tools, func(t model.ToolSpec) bool { return t.Name == name })
}
