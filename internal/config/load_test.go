package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

func load(t *testing.T, user string, flags map[string]string) (Settings, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.yaml")
	if err := os.WriteFile(path, []byte(user), 0o600); err != nil {
		t.Fatal(err)
	}
	s, _, err := Load(Sources{UserFile: path, Flags: flags, Getenv: func(string) string { return "" }})
	return s, err
}

const clean = `version: 1
provider: box
model: 3.10
max_tokens: 300000
verify_timeout: 90s
verify: make test
hosts:
  box:
    base_url: http://box:8000/v1
    max_concurrent: 2
`

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want := Settings{
		Provider: "box", Model: "3.10", MaxTokens: new(Count(300000)), VerifyTimeout: 90 * time.Second, Verify: "make test",
		Hosts: map[string]Host{"box": {BaseURL: "http://box:8000/v1", MaxConcurrent: 2}},
	}
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"clean":       clean,
		"BOM, CRLF":   "\ufeff" + replace("\n", "\r\n"),
		"UTF-16":      utf16,
		"blank lines": "\n# mine\n---\n" + replace("\n", "  \n\n"),
		"spellings":   replace("max_tokens", "Max-Tokens", "base_url", "baseURL", "300000", "300k", "90s", "90", ": 1\n", ": \"1\"\n"),
		"separators":  replace("300000", "300,000"),
		"block text":  replace("make test", "|\n  make test"),
		"anchors":     replace("provider: box", "provider: &p box\ncheck:"),
	} {
		if got, err := load(t, text, nil); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
	for _, empty := range []string{"", "# nothing yet\n", "---\n"} {
		if got, err := load(t, empty, nil); err != nil || !reflect.DeepEqual(got, Settings{}) {
			t.Errorf("%q: got %+v, %v", empty, got, err)
		}
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"hosts:\n  a:\n    base_ulr: x": `:3: unknown key "base_ulr"; did you mean "base_url"?`,
		"\nmax_tokens: 300.000":         `:2: "300.000" is not a whole number`,
		"max_tokens: 1,5k":              `:1: "1,5k" is not a whole number`,
		"max_steps: -1":                 `:1: "-1" is not a whole number`,
		"max_cost: NaN":                 `:1: "NaN" is not a number`,
		"verify: [a, b]":                ":1: one value is expected",
		"hosts: none":                   `:1: "none" stands where indented keys are expected`,
		"version: 2":                    ":1: version 2 is not known",
		"model: a\nmodel: b":            ":2: not valid YAML",
		"hosts:\n\ta: b":                ":2: not valid YAML",
		"just words":                    `:1: lines of the form "key: value"`,
		"hosts: &h\n  a: *h":            ":2:",
	} {
		if _, err := load(t, text, nil); err == nil || !strings.Contains(err.Error(), "config.yaml"+want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestAnotherProviderLeavesTheAddressBehind(t *testing.T) {
	for _, named := range []string{"provider: vllm\n", ""} {
		file := named + "base_url: http://box\nmodel: small\nmax_steps: 9\nverify: make"
		got, err := load(t, file, map[string]string{"provider": "openai", "max_steps": "0", "no_verify": "true"})
		if want := (Settings{Provider: "openai", NoVerify: true}); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("with %q: got %+v, %v", named, got, err)
		}
	}
}
