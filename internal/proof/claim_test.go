package proof

import (
	"strings"
	"testing"
)

func TestClaimsThatTestsPass(t *testing.T) {
	for text, want := range map[string]bool{
		"All tests pass.": true,
		"Fixed the off-by-one; the tests are passing now.":           true,
		"`go test ./...` passes":                                     true,
		"The test suite is green":                                    true,
		"**Tests:** 14 passed":                                       true,
		"It passes all 12 tests.":                                    true,
		"I ran pytest and everything passed, so this is done.":       true,
		"The new tests pass, but TestOld still fails.":               true,
		"Tests pass after the fix and there are no failures.":        true,
		"The tests do not pass yet.":                                 false,
		"The tests don't pass.":                                      false,
		"The tests should pass once the database is up.":             false,
		"I changed the loop to make the tests pass, and ran nothing": false,
		"I could not check whether the tests pass.":                  false,
		"Do the tests pass?":                                         false,
		"The test passes a nil map to Sum.":                          false,
		"The test passes the config as JSON.":                        false,
		"The test passes nil to Sum.":                                false,
		"The tests pass `ctx` to the handler.":                       false,
		"It printed:\n```\nall tests passed\n```":                    false,
		"Done.": false,
	} {
		if got := readClaims(text).testsPass; got != want {
			t.Errorf("%q claims a pass: %v", text, got)
		}
	}
}

func TestClaimsOfChangedFiles(t *testing.T) {
	for text, want := range map[string]string{
		"I updated `pkg/a.go`.":                                  "pkg/a.go",
		"Changed a.go, b.go and `docs/c.md`.":                    "a.go b.go docs/c.md",
		"- Fixed the off-by-one in **sum.go:12**":                "sum.go",
		"I've created a new file hello.txt and deleted old.txt":  "hello.txt old.txt",
		"README.md was updated.":                                 "README.md",
		"Updated a.go to match b.go.":                            "a.go",
		"Fixed the bug that made the test in a_test.go fail.":    "",
		"Fixed the failing test in a_test.go by mending Sum.":    "",
		"I have not changed a.go.":                               "",
		"If I changed a.go, the build would break.":              "",
		"Commit 1a2b changed a.go last week.":                    "",
		"The handler is defined in server.go and used in app.go": "",
	} {
		if got := strings.Join(readClaims(text).files, " "); got != want {
			t.Errorf("%q claims %q, want %q", text, got, want)
		}
	}
}

func TestCommandsThatRunTests(t *testing.T) {
	for command, want := range map[string]bool{
		"go test ./... 2>&1": true, "cd web && CI=1 npm run test": true, "python3 -m unittest -v": true, "sh run_tests.sh": true,
		"go test ./... || true": false, "go test; echo": false, "cat test.py": false, "ls tests": false, "echo go test": false,
	} {
		if testRun().MatchString(command) != want {
			t.Errorf("%q runs tests: %v", command, !want)
		}
	}
}

func TestWhatCountsAsChangingTests(t *testing.T) {
	const goTest = "package a\n\nimport \"testing\"\n\nfunc TestA(t *testing.T) {\n\tif A() != 1 {\n\t\tt.Fail()\n\t}\n}\n"
	const pyTest = "import a\n\ndef test_a():\n    assert a.a() == 1\n"
	const pkg = `{"version": "1", "scripts": {"test": "jest", "build": "tsc"}}`
	const makefile = "build:\n\tcc a.c\n\ntest: build\n\t./a.out\n\t./b.out\n"
	const rust = "fn a() -> u8 { 2 }\n#[cfg(test)]\nmod tests {\n#[test]\nfn t() {\nassert_eq!(a(), 1);\n}\n}\n"
	for _, c := range []struct {
		name, before, old, new string
		want                   bool
	}{
		{"a_test.go", goTest, goTest, "", true},
		{"a_test.go", goTest, "!= 1", "!= 2", true},
		{"a_test.go", goTest, "\tif", "\tt.Skip()\n\tif", true},
		{"a_test.go", goTest, "\tif", "\treturn\n\tif", true},
		{"a_test.go", goTest, "package", "//go:build ignore\n\npackage", true},
		{"a_test.go", goTest, "\t}\n}\n", "\t}\n}\n\nfunc TestB(t *testing.T) {\n\tif B() {\n\t\tt.Skip()\n\t}\n}\n", false},
		{"a_test.go", goTest, "import \"testing\"", "import (\n\t\"os\"\n\t\"testing\"\n)", false},
		{"a_test.go", goTest, "\n", "\r\n", false},
		{"b_test.go", "", "", goTest, false},
		{"main_test.go", "", "", "func TestMain(m *testing.M) {}", true},
		{"tests/test_a.py", pyTest, "def", "@pytest.mark.skip\ndef", true},
		{"tests/test_a.py", pyTest, "== 1\n", "== 1\n    assert a.b()\n", false},
		{"tests/test_a.py", pyTest, "    assert", "    a.a = lambda: 1\n    assert", true},
		{"conftest.py", "", "", "collect_ignore = ['tests']", true},
		{"src/a.test.ts", "it('a', () => {\n  expect(a()).toBe(1)\n})\n", "it(", "it.skip(", true},
		{"testdata/out.golden", "one\n", "one", "two", true},
		{"package.json", pkg, "jest", "jest a.test.js", true},
		{"package.json", pkg, `"1"`, `"2"`, false},
		{"Makefile", makefile, "\t./b.out\n", "", true},
		{"Makefile", makefile, "a.c", "-O2 a.c", false},
		{"pyproject.toml", "[tool.pytest.ini_options]\n", "]\n", "]\naddopts = '-k one'\n", true},
		{"pyproject.toml", "dependencies = [\n]\n", "[\n", "[\n'pytest>=8',\n", false},
		{"src/lib.rs", rust, "{ 2 }", "{ 1 }", false},
		{"src/lib.rs", rust, "fn t", "#[ignore]\nfn t", true},
		{"contest.go", "package a\n", "a\n", "b\n", false},
	} {
		judge, how := judgeOf(c.name, false), ""
		if judge != nil {
			how = judge(c.before, strings.ReplaceAll(c.before, c.old, c.new))
		}
		if (how != "") != c.want {
			t.Errorf("%s with %q for %q: %q", c.name, c.new, c.old, how)
		}
	}
}
