package app

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/config"
	"tenon/internal/extend/bundle"
	"tenon/internal/extend/hook"
	"tenon/internal/extend/plugin"
	"tenon/internal/extend/skill"
	"tenon/internal/memory"
	"tenon/internal/textfile"
)

func (s *Site) projectBundles() string { return filepath.Join(s.Workspace.Root, ".tenon", "bundles") }

// Bundles returns the place of the user's bundles, or of the project's.
func (s *Site) Bundles(user bool) (shelf bundle.Shelf, err error) {
	if user {
		return bundle.Shelf{Dir: s.Resolve(s.Folders.Bundles()), Memory: s.Resolve(s.Folders.Memory())}, nil
	}
	shelf = bundle.Shelf{Dir: s.projectBundles(), Root: s.Workspace.Root}
	shelf.Memory, err = s.memoryFolder(memory.Project, true, s.projectID)
	return shelf, err
}

// An installed is a bundle's folder. One of the project's is foreign.
type installed struct {
	dir     string
	foreign bool
}

// bundles lists the user's and then the project's. Each is loaded as it lies, beside their own files.
func (s *Site) bundles() (all []installed) {
	for i, shelf := range []string{s.Folders.Bundles(), s.projectBundles()} {
		for _, dir := range bundle.Folders(shelf) {
			all = append(all, installed{dir, i > 0})
		}
	}
	return all
}

func (b installed) rules() config.RuleFile {
	return config.RuleFile{Path: filepath.Join(b.dir, bundle.Rules), Foreign: b.foreign}
}

func (b installed) plugins() []plugin.Source {
	return plugin.Sources(filepath.Join(b.dir, bundle.Plugins), b.foreign)
}

// hooks binds trust to the scripts as well, or an upgrade could change all that a hook does.
func (b installed) hooks() (hooks []hook.Script, claims []string, err error) {
	if hooks, _, err = hook.Read(filepath.Join(b.dir, bundle.Hooks), false); len(hooks) == 0 {
		return nil, nil, err
	}
	claims = claimsOf(hooks)
	err = fs.WalkDir(os.DirFS(b.dir), bundle.Scripts, func(name string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil || entry.IsDir() {
			return err
		}
		state, err := textfile.Load(filepath.Join(b.dir, name))
		claims = append(claims, fmt.Sprintf("file %q, SHA-256 %x", name, sha256.Sum256(state.Data)))
		return err
	})
	return hooks, claims, err
}

func (b installed) claims() ([]string, error) {
	_, claims, ruleErr := b.rules().Read()
	_, more, hookErr := b.hooks()
	for _, source := range b.plugins() {
		more = append(more, source.Claim())
	}
	return append(claims, more...), errors.Join(ruleErr, hookErr)
}

func (s *Site) bundleClaims() (claims []string, err error) {
	for _, b := range s.bundles() {
		if b.foreign {
			more, readErr := b.claims()
			claims, err = append(claims, more...), errors.Join(err, readErr)
		}
	}
	return claims, err
}

func (s *Site) bundleRules() (files []config.RuleFile) {
	for _, b := range s.bundles() {
		files = append(files, b.rules())
	}
	return files
}

func (s *Site) bundlePlugins() (sources []plugin.Source) {
	for _, b := range s.bundles() {
		sources = append(sources, b.plugins()...)
	}
	return sources
}

func (s *Site) bundleSkills() (folders []skill.Folder) {
	for _, b := range s.bundles() {
		folders = append(folders, skill.Folder{Path: b.dir, Within: map[bool]string{true: s.Workspace.Root}[b.foreign]})
	}
	return folders
}

// bundleHooks judges each bundle's trust apart, so that a new one switches no other hooks off.
func (s *Site) bundleHooks() (all []hook.Script, err error) {
	for _, b := range s.bundles() {
		hooks, claims, readErr := b.hooks()
		if err = errors.Join(err, readErr); !b.foreign || s.trusts("the hooks of the bundle "+filepath.Base(b.dir), claims) {
			all = append(all, hooks...)
		}
	}
	return all, err
}

// Powers are what a bundle can do.
type Powers struct {
	// Claims are what it can run or allow, as trust spells that.
	Claims []string `json:"claims"`
	// Adds has a line for each thing that the user or the model gets.
	Adds []string `json:"adds"`
}

// PowersOf loads a bundle's files as a session would. Its error says what a session would refuse or pass over.
func PowersOf(files bundle.Files) (p Powers, err error) {
	dir, err := os.MkdirTemp("", "tenon-bundle-")
	if err != nil {
		return p, err
	}
	defer os.RemoveAll(dir)
	if err := files.WriteTo(dir); err != nil {
		return p, err
	}
	b := installed{dir: dir}
	p.Claims, err = b.claims()
	if err == nil {
		err = errors.Join(p.addRules(b), p.addPlugins(b), p.addSkills(b), p.addRecords(files))
	}
	if err != nil {
		err = errors.New(strings.ReplaceAll(err.Error(), dir+string(filepath.Separator), ""))
	}
	return p, err
}

func (p *Powers) addRules(b installed) error {
	rules, _, err := b.rules().Read()
	if n := len(rules.Deny) + len(rules.Ask) + len(rules.Protect); n > 0 {
		p.Adds = append(p.Adds, fmt.Sprintf("rules: %d deny, %d ask, %d protect", len(rules.Deny), len(rules.Ask), len(rules.Protect)))
	}
	_, ruleErr := rulesOf(rules)
	return errors.Join(err, ruleErr)
}

func (p *Powers) addPlugins(b installed) error {
	for _, source := range b.plugins() {
		loaded, err := plugin.Load(source.Name, source.Path, source.Text, nil)
		if err = errors.Join(source.Err, err); err != nil {
			return err
		}
		var registered []string
		for _, t := range loaded.Tools {
			registered = append(registered, "tool "+t.Spec().Name)
		}
		for _, c := range loaded.Commands {
			registered = append(registered, "/"+c.Name)
		}
		for _, h := range loaded.Handlers {
			registered = append(registered, "at "+string(h.Event))
		}
		p.Adds = append(p.Adds, "plugin "+source.Name+": "+strings.Join(slices.Compact(registered), ", "))
	}
	return nil
}

func (p *Powers) addSkills(b installed) error {
	skills, warnings := skill.Load([]skill.Folder{{Path: b.dir}})
	for _, s := range skills {
		p.Adds = append(p.Adds, map[bool]string{true: "skill ", false: "command /"}[s.ForModel]+s.Name)
	}
	if len(warnings) > 0 {
		return errors.New(strings.TrimPrefix(warnings[0], "ignored "))
	}
	return nil
}

func (p *Powers) addRecords(files bundle.Files) error {
	for _, name := range files.Names() {
		if file, isRecord := strings.CutPrefix(name, bundle.Memory+"/"); isRecord {
			record, err := memory.Parse(file, files[name].Data)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			p.Adds = append(p.Adds, "record: "+record.Title())
		}
	}
	return nil
}
