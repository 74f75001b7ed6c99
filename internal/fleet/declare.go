package fleet

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // for containers and Windows

	"github.com/goccy/go-yaml/ast"

	"tenon/internal/config"
)

// The budget of an agent that declares none.
const (
	defaultTokens = 300_000
	defaultTime   = 30 * time.Minute
)

// A Schedule is what a project declares in its ScheduleFile.
type Schedule struct {
	Zone   *time.Location
	Agents []Agent
}

// ScheduleFile returns the path of a project's schedule.
func ScheduleFile(root string) string { return filepath.Join(root, ".kaizen", "schedule.yml") }

// Project returns the folder whose agents work in dir: the nearest with a schedule, or else the repository's root.
func Project(dir string) string {
	has := func(path string) bool { _, err := os.Lstat(path); return err == nil }
	at, _ := filepath.Abs(dir)
	if has(ScheduleFile(dir)) || !has(at) {
		return dir
	}
	for ; at != filepath.Dir(at); at = filepath.Dir(at) {
		if has(ScheduleFile(at)) || has(filepath.Join(at, ".git")) {
			return at
		}
	}
	return dir
}

// An Agent is one entry of a schedule. What it leaves out is zero.
type Agent struct {
	Name, Cadence, Cron string
	Enabled             bool
	Profile             string
	Tokens              int
	Time                time.Duration
	Task, Verify        string
	line                int
}

// Agent returns the agent of a name, or one that declares nothing.
func (s Schedule) Agent(name string) Agent {
	if i := slices.IndexFunc(s.Agents, func(a Agent) bool { return strings.EqualFold(a.Name, name) }); i >= 0 {
		return s.Agents[i]
	}
	return Agent{Name: name}
}

// ReadSchedule returns an empty schedule for a project that has none.
func ReadSchedule(root string, profiles Profiles) (Schedule, error) {
	s, f, _ := readSchedule(root, profiles)
	return s, f.err()
}

// Validate returns all that is wrong with a project's schedule. Strictly, each agent must name its profile and its budget.
func Validate(root string, profiles Profiles, strict bool) (Schedule, []Fault) {
	s, f, found := readSchedule(root, profiles)
	if !found {
		f.fault(1, errors.New(`it is missing or empty; write version: "1", and agents: with a name and a cadence below it`))
	}
	for _, a := range s.Agents {
		if strict && a.Profile == "" {
			f.fault(a.line, fmt.Errorf("%s has no tool_profile; add one of %s", a.Name, strings.Join(profiles.Names(), ", ")))
		}
		if strict && (a.Tokens == 0 || a.Time == 0) {
			f.fault(a.line, fmt.Errorf("%s has no whole budget; add budget: with max_tokens and max_minutes", a.Name))
		}
	}
	slices.SortStableFunc(f.faults, func(a, b Fault) int { return a.Line - b.Line })
	return s, f.faults
}

func readSchedule(root string, profiles Profiles) (s Schedule, f *form, found bool) {
	var stated string
	s.Zone, f = time.UTC, &form{path: ScheduleFile(root)}
	hasAgents := false
	found = f.read(fields{
		"version": version(&stated),
		"timezone": scalar(func(name string) error {
			zone, err := time.LoadLocation(name)
			if err != nil || name == "Local" {
				return fmt.Errorf("%q is not a time zone; name one such as Europe/Berlin", name)
			}
			s.Zone = zone
			return nil
		}),
		"agents": f.each(func(name string, at int, value ast.Node) error {
			a := Agent{Name: name, Enabled: true, line: at}
			err := f.record(a.fields(f, profiles))(value)
			if hasAgents = true; err == nil && a.Cadence == "" {
				err = fmt.Errorf("%s has no cadence; add cadence: daily, weekly or monthly", name)
			} else if s.Agent(name).line > 0 {
				err = fmt.Errorf("%s is declared twice; rename one", name)
			}
			s.Agents = append(s.Agents, a)
			return errors.Join(checkName(name), err)
		}),
	})
	if found && len(f.faults) == 0 && stated == "" {
		f.fault(1, errors.New(`it has no version; add version: "1"`))
	} else if found && len(f.faults) == 0 && !hasAgents {
		f.fault(1, errors.New("it declares no agent; add agents: with a name and a cadence below it"))
	}
	return s, f, found
}

func (a *Agent) fields(f *form, profiles Profiles) fields {
	return fields{
		"cadence": oneOf(&a.Cadence, "daily", "weekly", "monthly"), "enabled": flag(&a.Enabled), "task": text(&a.Task), "verify": text(&a.Verify),
		"cron": scalar(func(value string) error {
			a.Cron = strings.Join(strings.Fields(value), " ")
			return checkCron(a.Cron)
		}),
		"tool_profile": scalar(func(name string) (err error) {
			a.Profile = name
			_, err = profiles.Get(name)
			return err
		}),
		"budget": f.record(fields{
			"max_tokens": tokens(&a.Tokens),
			"max_minutes": scalar(func(value string) error {
				minutes, err := strconv.ParseFloat(value, 64)
				if a.Time = time.Duration(minutes * float64(time.Minute)); err != nil || !(minutes > 0 && minutes <= MaxTime.Minutes()) {
					return fmt.Errorf("%q is not a number above 0, and up to %.0f", value, MaxTime.Minutes())
				}
				return nil
			}),
		}),
	}
}

func tokens(into *int) field {
	return scalar(func(value string) error {
		count, err := config.ParseCount(value)
		if *into = int(count); err != nil || count <= 0 {
			return fmt.Errorf("%q is not a count above 0, such as 200000 or 200k", value)
		}
		return nil
	})
}

// MaxTime is the longest that a job's budget can be.
const MaxTime = 24 * time.Hour
