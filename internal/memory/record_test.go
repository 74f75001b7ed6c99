package memory

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tenon/internal/memory/anchor"
	"tenon/internal/seeded"
)

func TestARecordIsReadAsItWasWritten(t *testing.T) {
	piece := rapid.SampledFrom([]string{"", " ", "\t", "a", "no", "null", "0x1f", "1e3", "---", "# ", ": ", "- ", "'", `"`, `\`, "é", "\u00a0", "\x1b", "😀", "*", "&a", "{", "|", "\r", "\u2028"})
	line := rapid.Custom(func(t *rapid.T) string { return strings.Join(rapid.SliceOfN(piece, 0, 5).Draw(t, "pieces"), "") })
	seeded.Check(t, 500, func(t *rapid.T) {
		code := anchor.Lines(strings.Join(rapid.SliceOfN(line, 1, 4).Draw(t, "code"), "\n") + "\n")
		written := Record{
			Name: "a", Version: version, Kind: "note", Text: "text\n---\n" + strings.ReplaceAll(line.Draw(t, "text"), "\r", "") + "end",
			Spans:    []Span{{Path: "p" + line.Draw(t, "path"), From: 1, To: 2, Commit: "123e456", Anchor: anchor.Anchor{Text: code, Around: "000123|"}}},
			Searches: []Search{{Pattern: line.Draw(t, "pattern"), Matches: rapid.SliceOfN(line, 1, 2).Draw(t, "matches")}},
		}
		data, err := written.format()
		if err != nil {
			t.Fatal(err)
		}
		if read, err := Parse("a", data); err != nil || !reflect.DeepEqual(read, written) {
			t.Fatalf("%v\n%s\nwas read as %+v", err, data, read)
		}
	})
}

func TestEvidenceIsNeverPassedOver(t *testing.T) {
	const head = "---\r\nKind: Claim\r\nSPANS:\r\n  - Path: A.go\r\n    From: 3\r\n"
	r, err := Parse("n", []byte(head+"---\r\nText"))
	if err != nil || r.Kind != "claim" || len(r.Spans) != 1 || r.Spans[0].Path != "A.go" || r.Spans[0].From != 3 {
		t.Errorf("keys in capitals: %+v, %v", r, err)
	}
	if _, err := Parse("n", []byte(head+"Text")); err == nil || !strings.Contains(err.Error(), "has no end") {
		t.Errorf("an open front matter: %v", err)
	}
	for _, text := range []string{"Text", "---\nText", "---\n---\nText", "---\n# only a comment\n---\nText"} {
		if r, err := Parse("n", []byte(text)); err != nil || r.Kind != "note" || !strings.HasSuffix(r.Text, "Text") {
			t.Errorf("%q: %+v, %v", text, r, err)
		}
	}
}
