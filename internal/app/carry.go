package app

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tenon/event"
	"tenon/internal/atomicfile"
	"tenon/internal/carry"
	"tenon/internal/journal"
	"tenon/internal/policy"
	"tenon/tool"
)

// Copies names the files to which a session is written when it is closed. Written any
// sooner, one in the workspace would count as the model's work.
type Copies struct{ Trace, Bundle string }

// check finds a mistake before the work, not after it. A copy replaces only an earlier one.
func (c Copies) check() error {
	for _, path := range slices.DeleteFunc([]string{c.Trace, c.Bundle}, func(path string) bool { return path == "" }) {
		if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
			return fmt.Errorf("cannot write %s, as there is no such folder", path)
		}
		if info, err := os.Stat(path); err != nil {
			continue
		} else if !info.Mode().IsRegular() {
			return fmt.Errorf("%s is no plain file; name one, or use --json for a stream", path)
		}
		if data, _ := os.ReadFile(path); len(data) > 0 && !strings.HasPrefix(string(data), `{"kind":"session"`) {
			if _, err := carry.Read(path); err != nil {
				return fmt.Errorf("%s holds something else, and is not overwritten; name another file", path)
			}
		}
	}
	return nil
}

func (a *assembly) writeCopies() error {
	var errs []error
	if a.parent != nil || !slices.ContainsFunc(a.log.Events(), func(e event.Event) bool { return e.Body.Kind() == event.Prompt{}.Kind() }) {
		return nil
	}
	if a.Copies.Trace != "" {
		errs = append(errs, atomicfile.Write(a.Copies.Trace, journal.Format(a.log.Events()), 0o600))
	}
	if a.Copies.Bundle != "" {
		if err := a.export(); err != nil {
			errs = append(errs, fmt.Errorf("no bundle was written: %w", err))
		}
	}
	return errors.Join(errs...)
}

func (a *assembly) export() error {
	a.secrets.Refresh()
	bundle, leftOut, err := carry.Exporter{Root: a.past.setup.Root, Store: a.Checkpoints(), Redact: a.secrets.Redact, Memory: a.projectRecords()}.Export(a.log)
	if err == nil {
		err = atomicfile.Write(a.Copies.Bundle, bundle, 0o600)
	}
	if err == nil && len(leftOut) > 0 {
		a.Notify("the bundle leaves out what was changed outside the workspace: " + strings.Join(leftOut, ", "))
	}
	return err
}

// Copy writes the copies of a session, which may be live.
func (s *Site) Copy(id string, to Copies) (err error) {
	a := newAssembly()
	site := *s
	a.Site, site.Copies = &site, to
	if a.log, err = s.Sessions().View(id); err != nil {
		return err
	}
	for _, e := range a.log.Events() {
		a.past.apply(e.Body)
	}
	a.learnKeys()
	a.secrets.Watch(a.past.setup.Root, a.past.setup.Dir)
	if err := to.check(); err != nil {
		return err
	}
	return a.writeCopies()
}

// unbundle fills a new session from a bundle.
func (a *assembly) unbundle() error {
	b, err := carry.Read(a.Bundle)
	if err != nil {
		return err
	}
	if command := b.Verify(); command != "" && a.Settings.Verify == "" {
		a.warn(fmt.Sprintf("the bundle's work was checked with `%s`; a bundle runs nothing, so pass --verify to go on with that", command))
	}
	// To import is to agree to the changes as such, so only the floor, the rules and plan mode stand against them.
	ruled, err := a.Policy()
	if err != nil {
		return err
	}
	ruled.Yes = true
	refuses := func(path string) string {
		if d := ruled.Judge("write", tool.Access{Writes: []string{path}}); d.Verdict != policy.Allow {
			return d.Reason
		}
		return ""
	}
	return carry.Importer{Root: a.Workspace.Root, Store: a.Checkpoints(), Refuses: refuses, Memory: a.projectRecords()}.Import(b, a.log)
}
