package wiring

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Diagnosis is what a client would make of its settings, if it were started in a folder.
type Diagnosis struct {
	Client string `json:"client"`
	OK     bool   `json:"ok"`
	// Effective is nil if no server is registered.
	Effective     *Effective `json:"effective"`
	Registrations []Found    `json:"registrations"`
	// Binding is the root of the repository that the server would work on, or "".
	Binding string  `json:"binding"`
	Skills  []Found `json:"skills"`
	Restart Restart `json:"restart"`
	Faults  []Fault `json:"faults"`
}

// Effective is the registration that counts. It leaves out the values of variables.
type Effective struct {
	Scope   Scope    `json:"scope"`
	Path    string   `json:"path"`
	Command string   `json:"command"`
	Args    []any    `json:"args"`
	Cwd     string   `json:"cwd,omitempty"`
	Env     []string `json:"env,omitempty"`
}

// Found is a file with a registration or a skill.
type Found struct {
	Scope Scope  `json:"scope"`
	Path  string `json:"path"`
	// State is active, shadowed (by a stronger one), duplicate (listed beside another) or untrusted.
	State string `json:"state"`
}

// A Fault keeps the server or the skill from working as it should.
type Fault struct {
	Problem    string `json:"problem"`
	Repairable bool   `json:"repairable"`
}

// A Predictor returns the repository of a server that is started in a folder, with a --dir unless that is "".
type Predictor func(folder, dir string) (root string, err error)

// A doctor looks at the files, and only then plans the repairs.
type doctor struct {
	Diagnosis
	*Plan
	client  *Client
	predict Predictor
	repairs []func() error
}

// Diagnose reads the client's settings and runs nothing. Its plan mends what can be mended.
func (c *Client) Diagnose(predict Predictor) (Diagnosis, *Plan) {
	d := &doctor{Plan: c.newPlan(), client: c, predict: predict}
	d.Diagnosis = Diagnosis{Client: c.Name, Registrations: []Found{}, Skills: []Found{}, Faults: []Fault{}, Restart: c.restart()}
	scope := d.checkServer()
	d.checkSkills(scope)
	for i, repair := range d.repairs {
		if repair == nil {
			d.note("Not mended: %s.", d.Faults[i].Problem)
		} else if err := repair(); err != nil {
			d.note("Not mended: %v.", err)
		} else {
			d.Faults[i].Repairable = true
		}
	}
	d.OK = len(d.Faults) == 0
	return d.Diagnosis, d.Plan
}

func (d *doctor) fault(repair func() error, format string, args ...any) {
	if fault := (Fault{Problem: fmt.Sprintf(format, args...)}); !slices.Contains(d.Faults, fault) {
		d.Faults, d.repairs = append(d.Faults, fault), append(d.repairs, repair)
	}
}

// checkServer returns the scope of the registration that counts, or else the user's.
func (d *doctor) checkServer() Scope {
	merged, from, top := d.merge()
	switch {
	case merged == nil:
		d.fault(func() error { return d.register(d.client.layers[0]) }, "no server %s is registered", serverName)
		d.checkBinding(nil, nil)
		return User
	case !merged.isTenon():
		d.fault(nil, "the server %s in %s is not Tenon; rename or remove it", serverName, top.path)
	default:
		d.checkCommand(merged, cmp.Or(from["command"], top))
		d.checkBinding(merged, from)
	}
	d.Effective = &Effective{top.scope, top.path, merged.text("command"), merged.list("args"), merged.text("cwd"), slices.Sorted(maps.Keys(at(merged, "env")))}
	if merged["enabled"] == false {
		d.fault(func() error { return d.set(*from["enabled"], field{"enabled", true}) }, "the server is switched off in %s", from["enabled"].path)
	}
	if own := d.ownProjectSettings(); slices.Contains(own.list("disabledMcpServers"), any(serverName)) {
		d.fault(nil, "the server is switched off for this project; switch it on with /mcp in the client")
	}
	if top.scope == Project {
		return Project
	}
	return User
}

// ownProjectSettings returns what the user's settings say of the project.
func (d *doctor) ownProjectSettings() entry {
	doc, _ := d.document(d.client.layers[0].path)
	if own := at(doc, "projects", d.client.Root); own != nil {
		return own
	}
	return at(doc, "projects", filepath.ToSlash(d.client.Root))
}

// merge returns the registration that counts, the layer of each of its keys, and the strongest layer.
func (d *doctor) merge() (merged entry, from map[string]*layer, top *layer) {
	distrusted := d.client.needsTrust && d.ownProjectSettings().text("trust_level") != "trusted"
	for _, l := range d.client.layers {
		e, err := d.entry(l)
		switch {
		case l.scope == Project && l.path == d.client.layers[0].path: // the project is the home folder
		case l.scope == Project && distrusted:
			if e != nil {
				d.Registrations = append(d.Registrations, Found{l.scope, l.path, "untrusted"})
			}
		case err != nil:
			d.fault(nil, "%v", err)
		case e != nil:
			if merged == nil || !d.client.merges {
				merged, from = entry{}, map[string]*layer{}
				for i := range d.Registrations {
					d.Registrations[i].State = "shadowed"
				}
			}
			for key, value := range e {
				merged[key], from[key] = value, &l
			}
			d.Registrations, top = append(d.Registrations, Found{l.scope, l.path, "active"}), &l
		}
	}
	return merged, from, top
}

func (d *doctor) checkCommand(e entry, l *layer) {
	repair, command := func() error { return d.register(*l) }, e.text("command")
	switch program := d.client.lookPath(d.expand(command)); {
	case program == "":
		d.fault(repair, "the command %q in %s is not a program on this machine", command, l.path)
	case !sameFile(program, d.client.Program):
		d.fault(repair, "%s starts %s, which is not this tenon", l.path, program)
	case !e.serves():
		d.fault(repair, "the arguments in %s do not start with mcp serve", l.path)
	}
	for _, f := range d.client.extra {
		passed, _ := f.value.([]any)
		for _, name := range passed {
			if d.client.Getenv(name.(string)) != "" && !slices.Contains(e.list(f.key), name) && at(e, "env")[name.(string)] == nil {
				d.fault(repair, "%s is set, but %s does not pass it on to the server", name, l.path)
			}
		}
	}
}

// expand fills in the variables that Claude Code and VS Code allow in a registration.
func (d *doctor) expand(text string) string {
	if !d.client.expands || !strings.Contains(text, "${") {
		return text
	}
	return os.Expand(text, func(name string) string {
		name, fallback, _ := strings.Cut(strings.TrimPrefix(name, "env:"), ":-")
		return cmp.Or(map[string]string{"workspaceFolder": d.client.Dir, "userHome": d.client.Home}[name], d.client.Getenv(name), fallback)
	})
}

// checkBinding finds a registration that would serve another repository's memory here.
func (d *doctor) checkBinding(e entry, from map[string]*layer) {
	folder, dir := d.client.Dir, d.expand(e.dir())
	// A client with roots is bound by them, wherever it starts the server.
	if cwd := d.expand(e.text("cwd")); cwd != "" && (dir != "" || !d.client.hasRoots) {
		if folder = cwd; !filepath.IsAbs(cwd) {
			folder = filepath.Join(d.client.Dir, cwd)
		}
	}
	root, err := d.predict(folder, dir)
	if d.Binding = root; err == nil && root == d.client.Root {
		return
	}
	var unpin func() error
	if dir != "" || folder != d.client.Dir {
		unpin = func() (err error) {
			if dir != "" {
				err = d.set(*from["args"], field{"args", serveArgs()})
			}
			if err == nil && folder != d.client.Dir {
				err = d.set(*from["cwd"], field{"cwd", nil})
			}
			return err
		}
	}
	if err != nil {
		d.fault(unpin, "the server would find no repository: %v", err)
	} else {
		d.fault(unpin, "the registration names a folder, so the server would be bound to %s and not to %s", root, d.client.Root)
	}
}

func (d *doctor) checkSkills(scope Scope) {
	var seen []string
	for _, folder := range d.client.skills {
		data, err := d.read(folder.file())
		if err != nil {
			d.fault(nil, "%v", err)
		}
		resolved, _ := resolve(folder.file())
		if data == nil || slices.Contains(seen, resolved) {
			continue
		}
		found := Found{folder.scope, folder.file(), "active"}
		if seen = append(seen, resolved); len(seen) > 1 {
			found.State = map[bool]string{true: "duplicate", false: "shadowed"}[d.client.listsAll]
		}
		switch d.Skills = append(d.Skills, found); {
		case found.State == "shadowed" || d.client.isCurrentSkill(data):
		case isOwnSkill(data):
			d.fault(func() error { return d.addSkill(folder) }, "the skill %s is not that of this tenon", found.Path)
		default:
			d.fault(nil, "%s is not Tenon's skill, but shadows it by its name; rename or remove it", found.Path)
		}
	}
	if _, folder, err := d.client.targets(scope); err == nil && seen == nil {
		d.fault(func() error { return d.addSkill(folder) }, "the skill %s is not installed", skillName)
	}
}
