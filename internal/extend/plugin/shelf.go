package plugin

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"tenon/internal/textfile"
)

// A Source is a plugin's file.
type Source struct {
	Name, Path, Text string
	// Foreign marks one of the project's, which needs trust.
	Foreign bool
	Err     error
}

// Claim spells what the user trusts.
func (s Source) Claim() string {
	return fmt.Sprintf("plugin %s, SHA-256 %x", filepath.Base(s.Path), sha256.Sum256([]byte(strings.ReplaceAll(s.Text, "\r\n", "\n"))))
}

// Sources reads the files of a folder.
func Sources(dir string, foreign bool) (sources []Source) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if ext := filepath.Ext(e.Name()); strings.EqualFold(ext, ".star") && e.Name()[0] != '.' {
			s := Source{Name: strings.TrimSuffix(e.Name(), ext), Path: filepath.Join(dir, e.Name()), Foreign: foreign}
			s.Text, s.Err = textfile.Read(s.Path)
			sources = append(sources, s)
		}
	}
	return sources
}

// A Shelf keeps plugins as their files are. It is safe for concurrent use.
type Shelf struct {
	Sources func() []Source
	// Trusts is asked about a foreign source.
	Trusts func(Source) bool
	Host   Host
	Warn   func(message string)

	mu      sync.Mutex
	slots   map[string]slot
	current []*Plugin
}

type slot struct {
	// tried is the last text that was run, and plugin the last that ran well.
	tried     *string
	plugin    *Plugin
	complaint string
}

// Current returns the plugins as the last Reload left them.
func (s *Shelf) Current() []*Plugin {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current
}

// Running returns the sources of the current plugins, whatever has become of their files.
func (s *Shelf) Running() (sources []Source) {
	for _, p := range s.Current() {
		sources = append(sources, Source{Name: p.Name, Path: p.Path, Text: p.source})
	}
	return sources
}

// Reload reports whether anything has changed. While a file is broken or not trusted, its
// last good version stays, as that may be a guard. A broken guard with no such version blocks.
func (s *Shelf) Reload() (changed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	slots, current := map[string]slot{}, []*Plugin(nil)
	for _, source := range s.Sources() {
		old := s.slots[source.Path]
		now := s.refresh(old, source)
		if now.complaint != "" && now.complaint != old.complaint {
			s.Warn(now.complaint + map[bool]string{true: "; its last version stays"}[now.plugin.works()])
		}
		if slots[source.Path], changed = now, changed || now.plugin != old.plugin; now.plugin != nil {
			current = append(current, now.plugin)
		}
	}
	changed = changed || len(current) != len(s.current)
	s.slots, s.current = slots, current
	return changed
}

func (s *Shelf) refresh(old slot, source Source) slot {
	switch {
	case source.Err != nil:
		return broken(old, source, fmt.Sprintf("the plugin %s cannot be read: %v", source.Path, source.Err))
	case old.tried != nil && *old.tried == source.Text:
		return old
	case source.Foreign && !s.Trusts(source):
		return slot{nil, old.plugin, "ignored the plugin " + source.Path + ", as it is not trusted; read it, and allow it with: tenon policy trust"}
	}
	p, err := Load(source.Name, source.Path, source.Text, s.Host)
	for _, text := range p.printed {
		s.Warn(text)
	}
	if err != nil {
		now := broken(old, source, "a plugin has failed to load: "+err.Error())
		now.tried = &source.Text
		return now
	}
	return slot{&source.Text, p, ""}
}

// broken keeps the last good version. With none, a file that may guard and needs no more trust gets a stand-in.
func broken(old slot, source Source, complaint string) slot {
	switch {
	case old.plugin.works() || complaint == old.complaint && source.Err != nil:
		return slot{nil, old.plugin, complaint}
	case source.Err == nil && mayGuard(source.Text), source.Err != nil && !source.Foreign:
		return slot{nil, standIn(source, complaint), complaint}
	}
	return slot{nil, nil, complaint}
}
