package yamlfile

import (
	"strings"
	"testing"
)

func TestUnseenSlipsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1\r\nb:\r\n\t- c\r\n": "line 3: a tab cannot indent",
		"a:\u00a01\nb: 2\n":       "no-break space",
		"a: 1\nb: caf\xe9\n":      "line 2: it is not UTF-8",
		"a: 1\na: 2\n":            `line 2: mapping key "a" already defined`,
		"a: 1\nA: 2\n":            `duplicate key "a"`,
	} {
		if err := Decode(text, new(map[string]any)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	nested := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	keyed := func(n int) string { return strings.Repeat("- {a: [1]}\n", n) }
	for want, texts := range map[string][2]string{
		"line 1: it nests more than 100 deep": {nested(100), nested(101)},
		"line 2: it nests more than 100 deep": {"\n" + strings.Repeat("- ", 100) + "a", "\n" + strings.Repeat("- ", 101) + "a"},
		"limit of 10000 keys":                 {keyed(10_000), keyed(10_001)},
		"limit of 1 MiB":                      {strings.Repeat("a", 1<<20), strings.Repeat("a", 1<<20+1)},
	} {
		if _, err := Parse(texts[0], 0); err != nil {
			t.Errorf("short of %q: %v", want, err)
		}
		if _, err := Parse(texts[1], 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
