package acp

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tenon/internal/seeded"
	"tenon/internal/textfile"
)

func TestHunksTurnTheOldTextIntoTheNew(t *testing.T) {
	line := rapid.SampledFrom([]string{"a\n", "a\n", "a\n", "b\n", "\n", "-- a/x\n", "++ b/x\n", "@@ -1 +1 @@\n", "\\ x\n", "end"})
	seeded.Check(t, 500, func(t *rapid.T) {
		state := func(label string) textfile.State {
			return textfile.State{Exists: true, Data: []byte(strings.Join(rapid.SliceOfN(line, 0, 40).Draw(t, label), ""))}
		}
		was, now := state("was"), state("now")
		text := string(was.Data)
		for _, h := range hunks(textfile.Diff("my file", was, now)) {
			head := strings.Join(strings.SplitAfter(text, "\n")[:h.line-1], "")
			tail, found := strings.CutPrefix(text[len(head):], h.before)
			if !found || h.name != "my file" || h.created {
				t.Fatalf("%+v does not fit %q", h, text)
			}
			text = head + h.after + tail
		}
		if text != string(now.Data) {
			t.Fatalf("got %q, want %q", text, now.Data)
		}
	})
}
