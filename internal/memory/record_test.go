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
