package yamlfile

import (
	"strings"
	"testing"
)

func TestUnseenSlipsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1\r\nb:\r\n\t- c\r\n": "line 3: a tab cannot indent",
		"a:\u00a01\nb: 2\n":       "no-break space",
		"a: 1\na: 2\n":            `line 2: mapping key "a" already defined`,
		"a: 1\nA: 2\n":            `duplicate key "a"`,
	} {
		if err := Decode(text, new(map[string]any)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
