package places

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// GitControls returns the names, in a git folder, of what makes git run programs
// or look elsewhere for such things.
func GitControls() []string { return []string{"hooks", "config", "config.worktree", "commondir"} }

// Settings names what in a project's .tenon decides how calls are judged, and what counts as approved.
func Settings() []string {
	return []string{"config.yaml", "hooks.json", "plugins", "bundles", "ledger", "allowed_signers", "routes.json"}
}

// Protected returns the files and folders of the project that no call may write.
// Some may not exist, and must then not be made. It reads the git folders to find
// those of submodules and worktrees.
func (m Map) Protected() []string {
	var paths []string
	for _, name := range Settings() {
		paths = append(paths, filepath.Join(m.Root, ".tenon", name))
	}
	paths = append(paths, gitFile(m.Root)...)
	for _, dir := range m.GitDirs {
		paths = append(paths, protectedIn(dir)...)
	}
	// A link is protected along with what it leads to.
	for _, path := range paths {
		paths = append(paths, resolve(path))
	}
	return sorted(paths)
}

// gitFile returns the .git of a worktree or submodule, if it is a file and so points elsewhere.
func gitFile(dir string) []string {
	file := filepath.Join(dir, ".git")
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	return []string{file}
}

func protectedIn(gitDir string) []string {
	var paths []string
	for _, name := range GitControls() {
		paths = append(paths, filepath.Join(gitDir, name))
	}
	config, _ := os.ReadFile(filepath.Join(gitDir, "config"))
	for line := range strings.Lines(string(config)) {
		if tree, ok := strings.CutPrefix(strings.TrimSpace(line), "worktree = "); ok {
			paths = append(paths, gitFile(filepath.Join(gitDir, tree))...)
		}
	}
	for _, nested := range slices.Concat(gitDirsBelow(gitDir, "modules"), gitDirsBelow(gitDir, "worktrees")) {
		paths = append(paths, protectedIn(nested)...)
	}
	return paths
}

// gitDirsBelow searches in depth, as a submodule's name may have slashes.
func gitDirsBelow(parent, name string) []string {
	var found []string
	dir := filepath.Join(parent, name)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		if _, err := os.Lstat(filepath.Join(dir, entry.Name(), "HEAD")); err == nil {
			found = append(found, filepath.Join(dir, entry.Name()))
		} else {
			found = append(found, gitDirsBelow(dir, entry.Name())...)
		}
	}
	return found
}

// GitSettings returns the files of the user's and the system's git config.
func (m Map) GitSettings() []string {
	return m.locate("~/.gitconfig $XDG_CONFIG_HOME/git/config $GIT_CONFIG_GLOBAL $GIT_CONFIG_SYSTEM /etc/gitconfig")
}

// harmlessGitKeys are patterns in lower case.
const harmlessGitKeys = `
branch.* user.name user.email user.useconfigonly author.* committer.*
remote.*.url remote.*.pushurl remote.*.fetch remote.*.tagopt remote.*.prune remote.*.gh-resolved remote.pushdefault
submodule.*.url submodule.*.active submodule.*.branch submodule.active
core.autocrlf core.eol core.safecrlf core.filemode core.ignorecase core.quotepath core.longpaths core.abbrev
core.whitespace core.commentchar core.sparsecheckout core.sparsecheckoutcone core.precomposeunicode index.sparse
pull.rebase pull.ff push.autosetupremote push.followtags fetch.prune fetch.prunetags init.defaultbranch
merge.ff merge.conflictstyle rebase.autosquash rebase.autostash rebase.updaterefs rerere.enabled rerere.autoupdate
diff.algorithm diff.renames diff.context diff.noprefix diff.colormoved log.date log.decorate log.follow
commit.gpgsign commit.verbose tag.gpgsign tag.sort status.showuntrackedfiles gc.auto
color.* advice.* column.* i18n.*
`

// HarmlessGitKey reports whether a git setting is known to run no program and to
// redirect nothing secret. A wildcard, as in branch.*, stands for the harmless keys
// that it matches, so whoever applies it checks each key too.
func HarmlessGitKey(key string) bool {
	parts := strings.Split(strings.ToLower(key), ".")
	if len(parts) > 2 {
		parts = []string{parts[0], "subsection", parts[len(parts)-1]}
	}
	key = strings.Join(parts, ".")
	if strings.HasSuffix(key, ".mergeoptions") { // it can name a merge strategy, which is a program
		return false
	}
	for pattern := range strings.FieldsSeq(harmlessGitKeys) {
		if ok, _ := path.Match(pattern, key); ok {
			return true
		}
	}
	return false
}
