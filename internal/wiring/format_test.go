package wiring

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tenon/internal/seeded"
)

var (
	testKey    = []string{"servers", "tenon"}
	testFields = []field{{"command", `C:\a "b"\tenön <&>`}, {"args", serveArgs()}}
)

func TestEditsInPlace(t *testing.T) {
	fields := []field{{"command", "new"}, {"args", []any{"x"}}, {"cwd", nil}}
	for _, c := range []struct {
		name                 string
		format               format
		before, set, removed string
	}{
		{"no TOML", tomlFormat{}, "", "[servers.tenon]\ncommand = \"new\"\nargs = [\"x\"]\n", ""},
		{
			"table", tomlFormat{},
			"[servers.\"tenon\"] # ours\ncommand = 'old' # why\ncwd = '/x'\n[servers.tenon.env]\nA = 'b'\n\n# next\n[servers.tenon2]\n",
			"[servers.\"tenon\"] # ours\ncommand = \"new\" # why\nargs = [\"x\"]\n[servers.tenon.env]\nA = 'b'\n\n# next\n[servers.tenon2]\n",
			"\n# next\n[servers.tenon2]\n",
		},
		{
			"dotted keys", tomlFormat{}, "[servers]\ntenon.args = [\n 'a', # ]\n]\nb.c = 1\n",
			"[servers]\ntenon.args = [\"x\"]\ntenon.command = \"new\"\nb.c = 1\n", "[servers]\nb.c = 1\n",
		},
		{
			"inline table", tomlFormat{}, "[servers]\ntenon = { command = 'old', cwd = '/x' }\n",
			"[servers]\ntenon = { args = [\"x\"], command = \"new\" }\n", "[servers]\n",
		},
		{
			"inline parent", tomlFormat{}, "servers = { b = { c = 1 } }\n",
			"servers = { tenon.args = [\"x\"], tenon.command = \"new\", b = { c = 1 } }\n", "servers = { b = { c = 1 } }\n",
		},
		{
			"JSON with only a comment", jsonFormat{}, "// mine",
			"// mine\n{\n  \"servers\": {\n    \"tenon\": {\n      \"command\": \"new\",\n      \"args\": [\"x\"]\n    }\n  }\n}\n", "// mine\n{\n  \"servers\": {}\n}\n",
		},
		{
			"JSON with comments", jsonFormat{}, "{\"servers\": {\"a\": 1, // of a\n\"tenon\": {\"args\": 1, /* why */ \"cwd\": \"/x\", \"command\": \"old\"}}}",
			"{\"servers\": {\"a\": 1, // of a\n\"tenon\": {\"args\": [\"x\"], /* why */ \"command\": \"new\"}}}", "{\"servers\": {\"a\": 1 // of a\n}}",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			set, err := setFields(c.format, []byte(c.before), testKey, fields)
			if err != nil || string(set) != c.set {
				t.Fatalf("set: %v\n%s", err, set)
			}
			if removed, err := removeTable(c.format, set, testKey); err != nil || string(removed) != c.removed {
				t.Fatalf("removed: %v\n%s", err, removed)
			}
		})
	}
}

func TestRefusesWhatItCannotKeep(t *testing.T) {
	for f, texts := range map[format][]string{
		tomlFormat{}: {"a = ", "servers = 1", "[[servers]]\n", "[a]\n[a]\n", "a\x00"},
		jsonFormat{}: {"{", "[]", "null", `{"servers": []}`, `{"servers": {"tenon": 1}}`, "{} {}"},
	} {
		for _, text := range texts {
			if data, err := setFields(f, []byte(text), testKey, testFields); err == nil {
				t.Errorf("%q became %q", text, data)
			}
		}
	}
}

// checkUndone adds the server to a text, as an editor might save it, and removes it again.
func checkUndone(t *rapid.T, f format, text string) {
	if rapid.Bool().Draw(t, "crlf") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	text = rapid.SampledFrom([]string{"", "\ufeff"}).Draw(t, "mark") + text
	set, err := setFields(f, []byte(text), testKey, testFields)
	if err != nil || strings.Contains(text, "\r") && strings.Count(string(set), "\n") != strings.Count(string(set), "\r\n") {
		t.Fatalf("%q became %q: %v", text, set, err)
	}
	if again, err := setFields(f, set, testKey, testFields); err != nil || string(again) != string(set) {
		t.Fatalf("%q became %q: %v", set, again, err)
	}
	if removed, err := removeTable(f, set, testKey); err != nil || string(removed) != text {
		t.Fatalf("%q became %q, and then %q: %v", text, set, removed, err)
	}
}

func TestTOMLIsRestored(t *testing.T) {
	parts := []string{
		"# [servers.tenon]\n", "\n", "a = nan\n", "b = \"\"\"\n[servers.tenon]\ncommand = 1\n\"\"\"\n", "c = [\n  [1], # ]\n]\n",
		"d = 1979-05-27T07:32:00+02:00\n", "[servers.other]\n", "[[list]]\n", "['servers.tenon']\n", "e = { f = 'g' } # h\n",
	}
	seeded.Check(t, 500, func(t *rapid.T) {
		checkUndone(t, tomlFormat{}, strings.Join(rapid.SliceOfDistinct(rapid.SampledFrom(parts), rapid.ID).Draw(t, "parts"), ""))
	})
}

func TestJSONIsRestored(t *testing.T) {
	seeded.Check(t, 500, func(t *rapid.T) {
		var text strings.Builder
		for _, token := range []string{"{", `"n"`, ":", "12345678901234567890.0", ",", `"servers"`, ":", "{", `"a"`, ":", `"// \u00e9"`, "?", "}", "?", "}"} {
			if token == "?" {
				token = rapid.SampledFrom([]string{"", ","}).Draw(t, "comma")
			}
			text.WriteString(token + rapid.SampledFrom([]string{"", " ", "\n", "\n\t", " // c\n", "/* } */"}).Draw(t, "gap"))
		}
		checkUndone(t, jsonFormat{}, text.String())
	})
}
