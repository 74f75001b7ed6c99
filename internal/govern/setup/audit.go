// Package setup finds out what a repository has, creates the documents that it lacks, and checks them.
package setup

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"tenon/internal/clip"
	"tenon/internal/govern"
	"tenon/internal/proof"
	"tenon/internal/workspace"
)

// An Audit is what can be seen of a repository without running anything of it.
type Audit struct {
	Name  string `json:"name"`
	Git   bool   `json:"git"`
	Files int    `json:"files"`
	// Languages and Folders count files, the most first.
	Languages   []Count  `json:"languages"`
	Folders     []Count  `json:"folders"`
	Manifests   []string `json:"manifests"`
	CI          []string `json:"ci"`
	TestCommand string   `json:"testCommand"`
	// Present and Missing are the files that init and wiki create.
	Present []string `json:"present"`
	Missing []string `json:"missing"`
}

// A Count is a number of files.
type Count struct {
	Name  string `json:"name"`
	Files int    `json:"files"`
}

const (
	languages = " .go=Go .py=Python .js=JavaScript .jsx=JavaScript .mjs=JavaScript .ts=TypeScript .tsx=TypeScript .rs=Rust .java=Java" +
		" .kt=Kotlin .c=C .cc=C++ .cpp=C++ .cs=C# .rb=Ruby .php=PHP .swift=Swift .scala=Scala .ex=Elixir .sh=Shell .sql=SQL "
	manifests = "go.mod package.json Cargo.toml pyproject.toml requirements.txt pom.xml build.gradle build.gradle.kts Gemfile " +
		"composer.json mix.exs CMakeLists.txt Makefile Dockerfile"
	ciPlaces = ".github/workflows .gitlab-ci.yml .circleci .buildkite Jenkinsfile azure-pipelines.yml bitbucket-pipelines.yml .ci"
	// mostCounts keeps the documents short.
	mostCounts = 12
)

// Inspect audits a project. It writes nothing.
func Inspect(ctx context.Context, p *govern.Project) (Audit, error) {
	w := p.Workspace
	a := Audit{Name: path.Base(strings.ReplaceAll(w.Root, `\`, "/")), Git: w.Repo, TestCommand: proof.Detect(w)}
	a.Manifests, a.CI, a.Present, a.Missing = []string{}, []string{}, []string{}, []string{}
	names, err := w.Files(ctx, w.Root)
	byLanguage, byFolder := map[string]int{}, map[string]int{}
	for _, name := range slices.DeleteFunc(names, workspace.IsRecord) {
		a.Files++
		if _, rest, ok := strings.Cut(languages, " "+strings.ToLower(path.Ext(name))+"="); ok {
			byLanguage[rest[:strings.IndexByte(rest, ' ')]]++
		}
		if folder, _, ok := strings.Cut(name, "/"); ok && folder[0] != '.' {
			byFolder[folder]++
		}
		if slices.Contains(strings.Fields(manifests), name) {
			a.Manifests = append(a.Manifests, name)
		} else if govern.Covers(strings.Fields(ciPlaces), name) {
			a.CI = append(a.CI, name)
		}
	}
	a.Languages, a.Folders = ranked(byLanguage), ranked(byFolder)
	for _, d := range Documents() {
		if p.Has(d.Name) {
			a.Present = append(a.Present, d.Name)
		} else {
			a.Missing = append(a.Missing, d.Name)
		}
	}
	return a, err
}

func ranked(files map[string]int) []Count {
	counts := []Count{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		counts = append(counts, Count{name, files[name]})
	}
	slices.SortStableFunc(counts, func(a, b Count) int { return b.Files - a.Files })
	return counts[:min(len(counts), mostCounts)]
}

func spell(counts []Count) string {
	var parts []string
	for _, c := range counts {
		parts = append(parts, fmt.Sprintf("%s (%d)", c.Name, c.Files))
	}
	return list(parts)
}

func list(items []string) string { return cmp.Or(strings.Join(items, ", "), "none found") }

// Summary says in a line how far the repository is set up.
func (a Audit) Summary() string {
	return fmt.Sprintf("%s: %s; tests: %s; %d of %d governance files", a.Name, clip.Count(a.Files, "file"),
		cmp.Or(a.TestCommand, "none found"), len(a.Present), len(a.Present)+len(a.Missing))
}

// Details returns the rest, a line each.
func (a Audit) Details() []string {
	lines := []string{"languages: " + spell(a.Languages), "folders: " + spell(a.Folders), "manifests: " + list(a.Manifests), "CI: " + list(a.CI)}
	if !a.Git {
		lines = append(lines, "this is no git repository, which hooks and loops need")
	}
	for _, name := range a.Missing {
		lines = append(lines, "missing: "+name)
	}
	return lines
}
