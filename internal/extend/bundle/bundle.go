// Package bundle packs, installs and upgrades sets of memory, rules, hooks, skills and plugins.
// It moves their files, and knows nothing of what is in them.
package bundle

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"tenon/internal/jsonfile"
	"tenon/internal/textfile"
)

const (
	format       = 1
	manifestName = "bundle.json"
	// theirsSuffix marks a bundle's version of a file that it could not be merged into.
	theirsSuffix = ".new"
)

// The parts of a bundle.
const (
	Rules   = "rules.yaml"
	Hooks   = "hooks.json"
	Scripts = "scripts"
	Plugins = "plugins"
	Memory  = "memory"
)

func parts() []string {
	return []string{Rules, Hooks, Scripts, "skills", "commands", Plugins, Memory, "README.md", "LICENSE"}
}

// A Manifest says what a bundle is.
type Manifest struct {
	Format      int    `json:"format"`
	Name        string `json:"name"`
	Version     string `json:"version"`
	Description string `json:"description,omitempty"`
	// Checksums has the SHA-256 of every other file, once the bundle is built.
	Checksums map[string]string `json:"checksums,omitempty"`
}

// A File is one of a bundle's.
type File struct {
	Data       []byte `json:"data"`
	Executable bool   `json:"executable,omitempty"`
	// odd marks a link or a device, which has not been read.
	odd bool
}

func (f File) state() textfile.State { return textfile.State{Exists: true, Data: f.Data} }

// Files are known by paths with slashes.
type Files map[string]File

// Names returns the paths in order.
func (files Files) Names() []string { return slices.Sorted(maps.Keys(files)) }

// WriteTo fills an empty folder.
func (files Files) WriteTo(dir string) error {
	for name, f := range files {
		to := filepath.Join(dir, filepath.FromSlash(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(to), 0o700), os.WriteFile(to, f.Data, 0o600)); err != nil {
			return err
		}
	}
	return nil
}

func (files Files) checksums() map[string]string {
	sums := map[string]string{}
	for name, f := range files {
		sums[name] = fmt.Sprintf("%x", sha256.Sum256(f.Data))
	}
	return sums
}

// A Bundle is all that a source holds.
type Bundle struct {
	Manifest
	// Source is where it came from.
	Source string `json:"source"`
	Files  Files  `json:"files"`
	// LeftOut names what the source has beside the parts.
	LeftOut []string `json:"-"`
}

// assemble finds the bundle among a source's files: at their top, or in one folder there.
func assemble(found Files) (*Bundle, error) {
	top := ""
	if _, atTop := found[manifestName]; !atTop {
		wrapped := slices.DeleteFunc(found.Names(), func(name string) bool { return strings.Count(name, "/") != 1 || path.Base(name) != manifestName })
		if len(wrapped) != 1 {
			return nil, errors.New(`it has no ` + manifestName + ` at its top; the least is {"format": 1, "name": "mine", "version": "1.0"}`)
		}
		top = path.Dir(wrapped[0]) + "/"
	}
	b := &Bundle{Files: Files{}}
	if err := b.decode(found[top+manifestName].Data); err != nil {
		return nil, fmt.Errorf("%s: %w", manifestName, err)
	}
	for _, whole := range found.Names() {
		name, inside := strings.CutPrefix(whole, top)
		switch part, _, _ := strings.Cut(name, "/"); {
		case !inside || isHidden(name) || name == manifestName:
		case slices.Contains(parts(), part):
			b.Files[name] = found[whole]
		case !slices.Contains(b.LeftOut, part):
			b.LeftOut = append(b.LeftOut, part)
		}
	}
	return b, b.check()
}

func isHidden(name string) bool { return strings.Contains("/"+name, "/.") }

func (m *Manifest) decode(data []byte) error {
	text, err := textfile.Decode(data)
	if err == nil {
		text, err = jsonfile.Standard(text)
	}
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(m)
	return cmp.Or(m.checkFormat(), err)
}

func (m Manifest) checkFormat() error {
	if m.Format > format {
		return fmt.Errorf("it is for a newer tenon (format %d); upgrade to read it", m.Format)
	}
	return nil
}

// check refuses what could not be installed on every system, or is not what was built.
func (b *Bundle) check() error {
	switch {
	case b.Format != format || strings.TrimSpace(b.Version) == "":
		return errors.New(manifestName + ` needs "format": 1 and a "version", such as "1.0"`)
	case !isName(b.Name):
		return fmt.Errorf("the name %q must be up to 64 small letters, digits and hyphens", b.Name)
	}
	folded := map[string]string{}
	for _, name := range b.Files.Names() {
		part, rest, _ := strings.Cut(name, "/")
		switch other := folded[strings.ToLower(name)]; {
		case !isPlain(name) || isHidden(name) || !slices.Contains(parts(), part) || strings.HasSuffix(name, theirsSuffix):
			return fmt.Errorf("a bundle cannot have a file named %q", name)
		case b.Files[name].odd:
			return fmt.Errorf("%s is a link or a device; put the file itself there", name)
		case other != "":
			return fmt.Errorf("%s and %s differ only in case; rename one", other, name)
		case part == Memory && (strings.Contains(rest, "/") || !strings.EqualFold(path.Ext(rest), ".md")):
			return fmt.Errorf("%s is no record; those are memory/NAME.md", name)
		}
		folded[strings.ToLower(name)] = name
	}
	return b.checkSums()
}

func (b *Bundle) checkSums() error {
	if b.Checksums == nil {
		return nil
	}
	sums := b.Files.checksums()
	for _, name := range slices.Concat(b.Files.Names(), slices.Sorted(maps.Keys(b.Checksums))) {
		if !strings.EqualFold(sums[name], b.Checksums[name]) {
			return fmt.Errorf("%s does not match the checksums: it was changed, added or lost since the bundle was built", name)
		}
	}
	return nil
}

func isName(name string) bool {
	return name != "" && len(name) <= 64 && name[0] != '-' && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}

// isPlain reports whether a path stays in its folder on every system.
func isPlain(name string) bool {
	return fs.ValidPath(name) && filepath.IsLocal(name) && !strings.ContainsAny(name, `\:`) && !strings.ContainsFunc(name, unicode.IsControl)
}
