package files_test

import (
	"fmt"
	"strings"
	"testing"

	"tenon/internal/seeded"
	"tenon/internal/workspace"

	"pgregory.net/rapid"
)

// A sample is a random file whose lines all differ.
type sample struct {
	// lines are the real bytes; shown, what read gives; sloppy, a loose quotation.
	lines, shown, sloppy []string
	encode               func(string) string
}

func drawSample(t *rapid.T, maxLines int) (s sample) {
	pieces := [][3]string{{"a", "a", "a"}, {" b", " b", " b"}, {"“", "“", `"`}, {"—", "—", "-"}, {"😀", "😀", "😀"}}
	same := func(text string) string { return text }
	marked := func(text string) string { return "\uFEFF" + text }
	encoding := rapid.IntRange(0, 4).Draw(t, "encoding")
	s.encode = []func(string) string{same, same, marked, little, big}[encoding]
	if encoding == 0 {
		pieces = append(pieces, [3]string{"\xe9", "\uFFFD", "\uFFFD"})
	}
	pick := func(from ...string) string { return rapid.SampledFrom(from).Draw(t, "blank") }
	margin := pick("", "   ")
	for i := range rapid.IntRange(1, maxLines).Draw(t, "lines") {
		label := fmt.Sprintf("<%d>", i)
		body := [3]string{label, label, label}
		for _, piece := range rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 20).Draw(t, "body") {
			body = [3]string{body[0] + piece[0], body[1] + piece[1], body[2] + piece[2]}
		}
		indent, trail := pick("", "\t", "  "), pick("", " ")
		s.lines = append(s.lines, indent+body[0]+trail+pick("\n", "\r\n"))
		s.shown = append(s.shown, indent+body[1]+trail+"\n")
		s.sloppy = append(s.sloppy, margin+strings.ReplaceAll(indent, "\t", "    ")+body[2]+"\n")
	}
	return s
}

func join(lines []string) string { return strings.Join(lines, "") }

func TestEveryOtherByteSurvives(t *testing.T) {
	s := newSession(t, nil)
	seeded.Check(t, 100, func(t *rapid.T) {
		f := drawSample(t, 12)
		first := rapid.IntRange(0, len(f.lines)-1).Draw(t, "first")
		last := rapid.IntRange(first, len(f.lines)-1).Draw(t, "last")
		label := fmt.Sprintf("<%d>", rapid.IntRange(first, last).Draw(t, "changed"))
		change := strings.NewReplacer(label, "<new>").Replace
		text := join(f.lines)
		if rapid.Bool().Draw(t, "unterminated") {
			text = strings.TrimRight(text, "\r\n")
		}
		s.put("f", f.encode(text))
		clear(s.seen)

		name := rapid.SampledFrom([]string{"edit", "apply_patch", "write"}).Draw(t, "tool")
		old := join(rapid.SampledFrom([][]string{f.shown, f.sloppy}).Draw(t, "quotation")[first : last+1])
		a := args{"path": "f", "old": old, "new": change(old)}
		switch name {
		case "apply_patch":
			a = patch("*** Update File: f\n" + marked("-", old) + marked("+", change(old)))
		case "write":
			s.ok("read", args{"path": "f"})
			a = args{"path": "f", "content": change(strings.ReplaceAll(string([]rune(text)), "\r", ""))}
		}
		if _, err := s.call(name, a); err != nil {
			t.Fatal(err)
		}
		if got, want := s.get("f"), f.encode(change(text)); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func marked(mark, text string) string {
	return mark + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+mark) + "\n"
}

func TestPagesReassembleTheFile(t *testing.T) {
	s := newSession(t, nil)
	seeded.Check(t, 100, func(t *rapid.T) {
		f, limit := drawSample(t, 300), rapid.SampledFrom([]int{0, 7, 100}).Draw(t, "limit")
		s.put("f", f.encode(join(f.lines)))
		var got []string
		for offset := 1; offset > 0; {
			out := s.ok("read", args{"path": "f", "offset": offset, "limit": limit})
			offset = 0
			for line := range strings.SplitSeq(out.Text, "\n") {
				if text, ok := strings.CutPrefix(line, fmt.Sprint(len(got)+1, "|")); ok {
					got = append(got, text+"\n")
				} else if _, err := fmt.Sscanf(line[strings.LastIndex(line, " ")+1:], "%d]", &offset); err != nil {
					t.Fatalf("%q: %v", line, err)
				}
			}
			if len(out.Text) > pageBytes || (out.Seen[s.path("f")] == workspace.BlobID([]byte(s.get("f")))) != (offset == 0) {
				t.Fatalf("a page of %d bytes before offset %d has seen %v", len(out.Text), offset, out.Seen)
			}
		}
		if join(got) != join(f.shown) {
			t.Fatalf("got %q, want %q", got, f.shown)
		}
	})
}

// Whatever is quoted, an edit gives what was asked for, blanks and look-alikes aside,
// or leaves the file alone.
func TestAnyEditIsFaithfulOrRefused(t *testing.T) {
	s := newSession(t, nil)
	text := rapid.StringOfN(rapid.RuneFrom([]rune("ab\"“ \u00a0\t\r\n\n")), 0, 12, -1)
	plain := strings.NewReplacer(" ", "", "\u00a0", "", "\t", "", "\r", "", "\n", "", "“", `"`).Replace
	seeded.Check(t, 100, func(t *rapid.T) {
		before, quoted, wanted := text.Draw(t, "before"), text.Draw(t, "quoted"), text.Draw(t, "wanted")
		noise := strings.NewReplacer(`"`, "“", "\t", " ", "\n", " \r\n").Replace
		file := before + "\n" + noise(quoted+"X"+quoted) + "\n" + before
		s.put("f", file)
		_, err := s.call("edit", args{"path": "f", "old": quoted + "X" + quoted, "new": wanted})
		got := s.get("f")
		if err != nil && got != file || err == nil && plain(got) != plain(before+wanted+before) {
			t.Fatalf("%q became %q; error: %v", file, got, err)
		}
	})
}
