package jsonfile

import (
	"strings"
	"testing"
)

func TestASlipIsNamedWithItsLine(t *testing.T) {
	for text, want := range map[string][2]string{
		"{\n\u00a0\"a\": 1}":                     {"line 2: ", "no-break space (U+00A0)"},
		"{\"a\": 1}\r\n\u00a0":                   {"line 2: ", "no-break space"},
		"\u200b{}":                               {"line 1: ", "invisible character (U+200B)"},
		"[{\"a\": {\"b\": 1,\n\"\\u0062\": 2}}]": {"line 2: ", `"b" is given twice`},
		"{\"a\":\n[1 2]}":                        {"line 2: ", "'2'"},
		"[\n\"caf\xe9\"]":                        {"line 2: ", "not UTF-8"},
		"{}\n{}":                                 {"line 2: ", ""},
	} {
		_, lenient := Standard(text)
		for _, err := range []error{Check(text), lenient} {
			if err == nil || !strings.HasPrefix(err.Error(), want[0]) || !strings.Contains(err.Error(), want[1]) {
				t.Errorf("%q: %v, want %q", text, err, want)
			}
		}
	}
}

func TestWhatIsNoSlip(t *testing.T) {
	const plain = "[{\"a\": \"\u00a0\", \"A\": 1}, {\"a\": 2}]"
	if err := Check(plain + "\r\n"); err != nil {
		t.Error(err)
	}
	if got, err := Standard("/* first */ [1,] // last"); err != nil || strings.ReplaceAll(got, " ", "") != "[1]" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAnErrorQuotesLittleOfTheText(t *testing.T) {
	if _, err := Parse(strings.Repeat("a", 100_000)); err == nil || len(err.Error()) > 300 {
		t.Errorf("got %.400v", err)
	}
}
