package cases

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"tenon/internal/policy/argv"
)

// cmakeCheck works in a copy, as an exercise's CMakeLists.txt finds its files by the name of its folder.
const cmakeCheck = "mkdir -p %[1]s && cp -r ./* %[1]s && cd %[1]s && cmake -DEXERCISM_RUN_ALL_TESTS=1 -B build && cmake --build build"

// parseExercise reads an exercise of Aider's polyglot benchmark, which has Exercism's layout. Its tests are the hidden check.
func parseExercise(name string, all Files) (Case, error) {
	var config struct {
		Files struct{ Solution, Test, Example []string }
	}
	if err := json.Unmarshal([]byte(all.text(".meta/config.json")), &config); err != nil {
		return Case{}, err
	}
	named := config.Files
	if len(named.Solution) == 0 || len(named.Test) == 0 {
		return Case{}, errors.New(".meta/config.json names no solution or no test files")
	}
	language, known := map[string]struct{ name, needs, check string }{
		".go":   {"go", "go", "go test ./..."},
		".py":   {"python", "pytest", "pytest -q"},
		".rs":   {"rust", "cargo", "cargo test --offline -- --include-ignored"},
		".js":   {"javascript", "jest", "jest"},
		".java": {"java", "gradle", "gradle --offline test"},
		".cpp":  {"cpp", "cmake", fmt.Sprintf(cmakeCheck, argv.Quote(".named/"+name))},
	}[path.Ext(named.Test[0])]
	if !known {
		return Case{Name: name, Skip: "no test command is known for " + named.Test[0]}, nil
	}
	c := Case{
		Name: language.name + "-" + name, Tags: []string{"polyglot", language.name}, Needs: []string{language.needs}, Check: language.check,
		Files: maps.Clone(all), Hidden: Files{}, Solution: Files{},
	}
	for _, page := range []string{"introduction", "instructions", "instructions.append"} {
		c.Task += all.text(".docs/"+page+".md") + "\n"
	}
	c.Task = strings.TrimSpace(c.Task) + "\n\nWrite this in " + strings.Join(named.Solution, ", ") + ". Keep the names that are there, and use only the standard library."
	for file := range all {
		if top, _, _ := strings.Cut(file, "/"); slices.Contains(named.Test, file) || strings.HasSuffix(file, "_test.go") {
			c.Hidden[file] = all[file]
			delete(c.Files, file)
		} else if slices.Contains([]string{".meta", ".docs", ".approaches", ".articles"}, top) {
			delete(c.Files, file)
		}
	}
	switchedOff := regexp.MustCompile(`\bx(test\()|@Disabled\(.*\)`)
	c.Hidden = c.Hidden.Map(func(text string) string { return switchedOff.ReplaceAllString(text, "$1") })
	for _, example := range named.Example {
		c.Solution[placeOf(example, named.Solution)] = all[example]
	}
	return c, nil
}

// placeOf returns the solution file that an example stands for.
func placeOf(example string, solutions []string) string {
	if path.Ext(example) == ".java" {
		return path.Join(path.Dir(solutions[0]), path.Base(example))
	}
	return solutions[max(0, slices.IndexFunc(solutions, func(s string) bool { return path.Ext(s) == path.Ext(example) }))]
}
