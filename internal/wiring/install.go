package wiring

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
)

// Install plans to register the server and add the skill, or to bring both up to date.
func (c *Client) Install(scope Scope) (*Plan, error) {
	l, folder, err := c.targets(scope)
	if err != nil {
		return nil, err
	}
	p := c.newPlan()
	if err := errors.Join(p.register(l), p.addSkill(folder)); err != nil {
		return nil, err
	}
	switch command := c.command(scope); {
	case strings.Contains(command, "go-build"):
		p.note("%s is a temporary build; use go install, and then tenon mcp upgrade.", command)
	case scope == Project && filepath.IsAbs(command):
		p.note("This tenon is not the one in the PATH, so the project's settings name its path, which others will not have.")
	}
	if scope == Project {
		p.note("The client uses a project's servers only once you trust the project in it.")
	}
	return p, nil
}

// Upgrade is Install for a scope that has the server already.
func (c *Client) Upgrade(scope Scope) (*Plan, error) {
	l, _, err := c.targets(scope)
	if err != nil {
		return nil, err
	}
	if now, err := c.newPlan().entry(l); err == nil && now == nil {
		return nil, fmt.Errorf("%s has no server %s to upgrade; use tenon mcp install", l.path, serverName)
	}
	return c.Install(scope)
}

// Uninstall plans to remove the registration and the skill. It leaves all records.
func (c *Client) Uninstall(scope Scope) (*Plan, error) {
	l, folder, err := c.targets(scope)
	if err != nil {
		return nil, err
	}
	p := c.newPlan()
	return p, errors.Join(p.unregister(l), p.removeSkill(folder))
}

func (p *Plan) note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

// document returns a file's settings.
func (p *Plan) document(path string) (map[string]any, error) {
	data, err := p.read(path)
	if err != nil {
		return nil, err
	}
	doc, err := decodeFile(p.client.format, data)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read (%w); mend it first", path, err)
	}
	return doc, nil
}

// entry returns a layer's registration, or nil.
func (p *Plan) entry(l layer) (entry, error) {
	doc, err := p.document(l.path)
	return at(doc, l.key()...), err
}

func (p *Plan) rewrite(l layer, edits []string, change func(data []byte) ([]byte, error)) error {
	data, err := p.read(l.path)
	if err != nil {
		return err
	}
	if data, err = change(data); err != nil {
		return fmt.Errorf("%s: %w", l.path, err)
	}
	return p.write(l.scope, l.path, data, edits...)
}

func (p *Plan) set(l layer, fields ...field) error {
	now, err := p.entry(l)
	if err != nil {
		return err
	}
	var edits []string
	for _, f := range fields {
		switch name := strings.Join(append(l.key(), f.key), "."); {
		case reflect.DeepEqual(now[f.key], f.value):
		case f.value == nil:
			edits = append(edits, "remove "+name)
		default:
			edits = append(edits, "set "+name+" = "+literal(f.value))
		}
	}
	return p.rewrite(l, edits, func(data []byte) ([]byte, error) { return setFields(p.client.format, data, l.key(), fields) })
}

func (p *Plan) register(l layer) error {
	now, err := p.entry(l)
	if err != nil {
		return err
	} else if !now.isTenon() {
		return fmt.Errorf("%s has another server called %s; rename or remove that first", l.path, serverName)
	}
	return p.set(l, p.client.wanted(l.scope, now)...)
}

func (p *Plan) unregister(l layer) error {
	now, err := p.entry(l)
	if err != nil || now == nil {
		return err
	} else if !now.isTenon() {
		p.note("The server %s in %s is not Tenon, so it stays.", serverName, l.path)
		return nil
	}
	edits := []string{"remove " + strings.Join(l.key(), ".")}
	return p.rewrite(l, edits, func(data []byte) ([]byte, error) { return removeTable(p.client.format, data, l.key()) })
}

func (p *Plan) addSkill(folder skillFolder) error {
	now, err := p.read(folder.file())
	switch {
	case err != nil || p.client.isCurrentSkill(now):
		return err
	case now != nil && !isOwnSkill(now):
		return fmt.Errorf("%s is a skill that Tenon did not install; rename or remove it first", folder.file())
	}
	return p.write(folder.scope, folder.file(), []byte(p.client.Skill()))
}

func (p *Plan) removeSkill(folder skillFolder) error {
	now, err := p.read(folder.file())
	if err != nil || now == nil {
		return err
	} else if !isOwnSkill(now) {
		p.note("Tenon did not install %s, so it stays.", folder.file())
		return nil
	}
	return p.write(folder.scope, folder.file(), nil)
}
