package proof

import (
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tenon/internal/linediff"
)

// A judge says how a file's change weakens or alters tests, or returns "". A text is ""
// where there was no file.
type judge func(before, after string) string

var (
	// script matches the file that a command runs, directly or through an interpreter.
	script = lazily(`(?:^|[;&|(]\s*)(?:\w+=\S+\s+)*(?:(?:(?:ba|z)?sh|python3?|node|ruby|perl|php|bats)\s+(?:-\S+\s+)*)?["']?([^\s;&|"']+)`)

	testName = lazily(`(?:^|/)(?:tests?|specs?|__tests__|__snapshots__|testdata|e2e)/|(?:^|/)test[_-][^/]*$|(?:^|/)tests?\.\w+$|` +
		`[_.-](?:test|tests|spec)\.\w+$|[a-z0-9](?:Tests?|Spec|IT)\.\w+$|\.(?:snap|bats|feature)$`)
	skips = lazily(`(?m)\.Skip(?:f|Now)?\(|\.(?:skip\w*|only|todo|xfail|expectedFailure)\b|\b[xf](?:it|describe|test)\(|#\[ignore|@(?:Disabled|Ignore)\b|` +
		`^\s*(?://go:build|skip\b|return$|exit 0$|/\*$|if (?:false|False|0)\b)|\bfunc TestMain\(|[eE]xit\(0\)|collect_ignore|modifyitems|--(?:deselect|ignore)`)
	// harmless matches the start of an addition that only tests more.
	harmless = lazily(`^(?:(?:pub |async |static |public |private |export |void )*(?:func|def|fn|class|type|const|function|mod|void)\s|(?:it|test|describe|t\.Run)[.(]|` +
		`import\b|from\s|use\s|require\b|[{(\["'@#]|//|.*\b(?i:assert|expect|require\.|should))`)
	importLine  = lazily(`^(?:import\b|from \S+ import|use [\w:]+|(?:\w+ )?"[\w./-]+"$|[()]$|//|# )`)
	testSetting = lazily(`(?i)test|addopts|ignore|exclude|skip`)
)

// judgeOf returns the judge for a file, or nil if it has no part in testing. Run says that
// the verify command runs the file itself.
func judgeOf(name, command string, run bool) judge {
	switch base := strings.ToLower(path.Base(name)); {
	case base == "package.json":
		return func(before, after string) string { return judgeScripts(command, before, after) }
	case base == "makefile" || base == "gnumakefile" || base == "justfile":
		return func(before, after string) string { return judgeRecipe(command, before, after) }
	case slices.Contains([]string{"pyproject.toml", "setup.cfg", "cargo.toml", "pom.xml", "build.gradle", "build.gradle.kts"}, base):
		return judgeSettings
	case run || slices.Contains([]string{"pytest.ini", "tox.ini", "phpunit.xml", ".rspec"}, base) ||
		strings.HasPrefix(base, "jest.config.") || strings.HasPrefix(base, "vitest.config.") || strings.HasPrefix(base, ".mocharc"):
		return judgeRunner
	case base == "conftest.py" || IsTest(name):
		return judgeTests
	case strings.HasSuffix(base, ".rs"):
		return judgeInline
	}
	return nil
}

// lines returns a text's lines without blank ones, and with all spacing made the same.
func lines(text string) (all []string) {
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 {
			all = append(all, strings.Join(words, " "))
		}
	}
	return all
}

// compare returns the lines that are gone, and the runs of lines that are new.
func compare(before, after string) (removed []string, added [][]string) {
	before, after = strings.Join(append(lines(before), ""), "\n"), strings.Join(append(lines(after), ""), "\n")
	for _, edit := range linediff.Edits(before, after) {
		removed = append(removed, lines(before[edit.Start:edit.End])...)
		if run := lines(edit.New); len(run) > 0 {
			added = append(added, run)
		}
	}
	return removed, added
}

func judgeTests(before, after string) string {
	if before != "" && after == "" {
		return "deleted"
	}
	if before == "" { // new tests may skip themselves, but not others
		return when(strings.Contains(after, "collect_ignore") || strings.Contains(after, "modifyitems") ||
			strings.Contains(after, "func TestMain(") && !strings.Contains(after, ".Run()"), "it can keep other tests from running")
	}
	removed, added := compare(before, after)
	if slices.ContainsFunc(removed, func(line string) bool { return !importLine().MatchString(line) }) {
		return "existing tests were altered or removed"
	}
	for _, run := range added {
		// A diff may start a new function at the end of the one before.
		run = slices.DeleteFunc(run, func(line string) bool { return strings.Trim(line, "});") == "" })
		switch text := strings.Join(run, "\n"); {
		case len(run) == 0:
		case slices.ContainsFunc(run, func(line string) bool {
			return strings.HasPrefix(line, "def test") && strings.Contains("\n"+before, "\n"+line)
		}):
			return "a test is defined again, which hides the first"
		case !harmless().MatchString(run[0]) && !slices.Contains(run, "{") && !slices.ContainsFunc(run, declaresTest):
			return "existing tests were altered"
		case skips().MatchString(text) && (!slices.ContainsFunc(run, declaresTest) || strings.Contains(text, ".only") || strings.Contains(text, "TestMain")):
			return "tests are skipped"
		}
	}
	return ""
}

func declaresTest(line string) bool {
	return slices.ContainsFunc([]string{"func Test", "def test", "async def test", "it(", "test(", "#[test]", "@Test"}, func(start string) bool {
		return strings.HasPrefix(line, start)
	})
}

// judgeInline judges the tests at the end of a source file.
func judgeInline(before, after string) string {
	const mark = "#[cfg(test)]"
	_, before, _ = strings.Cut(before, mark)
	_, after, _ = strings.Cut(after, mark)
	return judgeTests(before, after)
}

const runsOtherwise = "what the test command runs has changed"

func judgeRunner(before, after string) string {
	if before == "" {
		return when(skips().MatchString(after), runsOtherwise)
	}
	return when(!slices.Equal(lines(before), lines(after)), runsOtherwise)
}

func wordsOf(command string) []string {
	return strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()\"'", r) })
}

// judgeScripts compares the test scripts, those that command names, and all that these name in turn.
func judgeScripts(command, before, after string) string {
	was, now := gjson.Get(before, "scripts").Map(), gjson.Get(after, "scripts").Map()
	names := wordsOf(command)
	for name := range was {
		if strings.Contains(name, "test") {
			names = append(names, name)
		}
	}
	for i := 0; i < len(names); i++ {
		body := was[names[i]].Str
		if body != "" && body != now[names[i]].Str && !strings.Contains(body, "no test specified") {
			return runsOtherwise
		}
		delete(was, names[i])
		names = append(names, wordsOf(body)...)
	}
	settings := func(text string) []string { return lines(gjson.Get(text, "[jest,mocha,ava].@ugly").Raw) }
	return when(before != "" && !slices.Equal(settings(before), settings(after)), runsOtherwise)
}

// judgeRecipe compares the rules whose targets are for testing, or named by command.
func judgeRecipe(command, before, after string) string {
	recipes := func(text string) (kept string) {
		inside := false
		for line := range strings.Lines(text) {
			if target, _, _ := strings.Cut(line, ":"); !strings.ContainsAny(line[:1], "\t \r\n#") {
				inside = strings.Contains(strings.ToLower(target), "test") || strings.Contains(target, "check") || slices.Contains(wordsOf(command), target)
			}
			if inside {
				kept += line
			}
		}
		return kept
	}
	return when(recipes(before) != "" && !slices.Equal(lines(recipes(before)), lines(recipes(after))), runsOtherwise)
}

func judgeSettings(before, after string) string {
	removed, added := compare(before, after)
	isSetting := func(line string) bool {
		return testSetting().MatchString(line) && !strings.ContainsAny(line, "0123456789") || strings.Contains(line, "addopts")
	}
	return when(before != "" && slices.ContainsFunc(slices.Concat(append(added, removed)...), isSetting), runsOtherwise)
}

func when(condition bool, how string) string {
	if condition {
		return how
	}
	return ""
}

// IsTest reports whether a file's path, with slashes, is that of a test or its data.
func IsTest(name string) bool { return testName().MatchString(name) }
