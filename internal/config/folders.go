package config

import (
	"cmp"
	"errors"
	"path/filepath"
)

// Folders are where Tenon keeps a user's files.
type Folders struct {
	// Home is the user's home folder, or "" if there is none.
	Home          string
	Config, State string
}

// FindFolders follows the XDG convention, unless TENON_HOME names one folder for all.
func FindFolders(getenv func(string) string) (Folders, error) {
	home := cmp.Or(getenv("HOME"), getenv("USERPROFILE"))
	if dir := getenv("TENON_HOME"); dir != "" {
		dir, err := filepath.Abs(dir)
		return Folders{Home: home, Config: dir, State: dir}, err
	}
	xdg := func(variable, fallback string) string {
		if dir := getenv(variable); filepath.IsAbs(dir) {
			return filepath.Join(dir, "tenon")
		}
		return filepath.Join(home, fallback, "tenon")
	}
	f := Folders{Home: home, Config: xdg("XDG_CONFIG_HOME", ".config"), State: xdg("XDG_STATE_HOME", ".local/state")}
	if !filepath.IsAbs(f.Config) || !filepath.IsAbs(f.State) {
		return f, errors.New("there is no home folder to keep sessions in; set HOME or TENON_HOME")
	}
	return f, nil
}

// UserFile returns the path of the user's settings.
func (f Folders) UserFile() string { return filepath.Join(f.Config, "config.yaml") }

// Agents returns the folder of the user's subagents.
func (f Folders) Agents() string { return filepath.Join(f.Config, "agents") }

// Hooks returns the file of the user's own hooks.
func (f Folders) Hooks() string { return filepath.Join(f.Config, "hooks.json") }

// Plugins returns the folder of the user's own plugins.
func (f Folders) Plugins() string { return filepath.Join(f.Config, "plugins") }

// Bundles returns the folder of the user's own bundles.
func (f Folders) Bundles() string { return filepath.Join(f.Config, "bundles") }

// FleetFile returns the path of the fleet's settings.
func (f Folders) FleetFile() string { return filepath.Join(f.Config, "fleet.yaml") }

// Fleet returns the folder of the fleet's own state.
func (f Folders) Fleet() string { return filepath.Join(f.State, "fleet") }

// Evaluations holds the runs of eval and bench.
func (f Folders) Evaluations() string { return filepath.Join(f.State, "evaluations") }

// Checks is where hidden checks run. It is not among Contents, which they may not read.
func (f Folders) Checks() string { return filepath.Join(f.State, "checks") }

// Skills returns the folder of the user's own skills.
func (f Folders) Skills() string { return filepath.Join(f.Config, "skills") }

// Servers returns the file of the user's MCP servers.
func (f Folders) Servers() string { return filepath.Join(f.Config, "mcp.json") }

// Memory returns the folder of the user's own records.
func (f Folders) Memory() string { return filepath.Join(f.Config, "memory") }

// PrivateMemory returns the folder that has the user's records of each project.
func (f Folders) PrivateMemory() string { return filepath.Join(f.State, "private-memory") }

// Indexes returns a folder of caches, which can be deleted at any time.
func (f Folders) Indexes() string { return filepath.Join(f.State, "indexes") }

// Sessions returns the folder of the journals.
func (f Folders) Sessions() string { return filepath.Join(f.State, "sessions") }

// Checkpoints returns the folder of the contents that undo needs.
func (f Folders) Checkpoints() string { return filepath.Join(f.State, "checkpoints") }

// Worktrees returns the folder of the worktrees. Commands work in it, so it is not among Contents.
func (f Folders) Worktrees() string { return filepath.Join(f.State, "worktrees") }

// Patches returns the folder of what was saved from worktrees.
func (f Folders) Patches() string { return filepath.Join(f.State, "patches") }

// Backups returns the folder of other agents' settings as they were before Tenon changed them.
func (f Folders) Backups() string { return filepath.Join(f.State, "backups") }

// Live returns the folder of the live sessions' addresses.
func (f Folders) Live() string { return filepath.Join(f.State, "live") }

// History returns the folder of what was typed in chats.
func (f Folders) History() string { return filepath.Join(f.State, "history") }

// Consent returns the file of approvals and trust.
func (f Folders) Consent() string { return filepath.Join(f.State, "consent.json") }

// Spent returns the folder that marks the approvals of loops which were used.
func (f Folders) Spent() string { return filepath.Join(f.State, "spent") }

// Keys returns the file that lists stored keys. It is not among the settings,
// which people publish with their dotfiles.
func (f Folders) Keys() string { return filepath.Join(f.State, "keys.json") }

// Contents lists all that Tenon keeps in the folders.
func (f Folders) Contents() []string {
	return []string{f.UserFile(), f.Agents(), f.FleetFile(), f.Fleet(), f.Evaluations(), f.Hooks(), f.Plugins(), f.Bundles(), f.Servers(), f.Memory(), f.PrivateMemory(), f.Indexes(),
		f.Sessions(), f.Checkpoints(), f.Patches(), f.Backups(), f.Live(), f.History(), f.Consent(), f.Spent(), f.Keys()}
}

// ProjectFile returns the path of the settings of the project at root.
func ProjectFile(root string) string { return filepath.Join(root, ".tenon", "config.yaml") }
