package editor

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tenon/internal/seeded"
	"tenon/internal/tui/styled/styledtest"
)

func TestKeys(t *testing.T) {
	for _, c := range []struct{ before, keys, want string }{
		{"a👩‍💻|", "backspace", "a|"},
		{"|e\u0301x", "right", "e\u0301|x"},
		{"a\n|b", "backspace", "a|b"},
		{"go test ./a/b |", "ctrl+w", "go test |"},
		{"go test ./a/b|", "alt+backspace", "go test ./a/|"},
		{"one |two\nthree", "ctrl+k ctrl+a ctrl+y", "two|one \nthree"},
		{"one|\ntwo", "ctrl+k", "one|two"},
		{"one\ntw|o", "ctrl+u", "one\n|o"},
		{"one\ntw|o", "ctrl+u ctrl+_", "one\ntw|o"},
		{"|한글 두개", "alt+f alt+d", "한글|"},
		{"|", "left backspace ctrl+u ctrl+k delete ctrl+w right", "|"},
	} {
		head, tail, _ := strings.Cut(c.before, "|")
		e := Editor{state: state{head + tail, len(head)}}
		for key := range strings.FieldsSeq(c.keys) {
			e.Press(key)
		}
		if got := e.Before() + "|" + e.text[e.caret:]; got != c.want {
			t.Errorf("%q and %s give %q, want %q", c.before, c.keys, got, c.want)
		}
	}
}

func TestTypingIsUndoneAWordAtATime(t *testing.T) {
	var e Editor
	for _, r := range "one two" {
		e.Type(string(r))
	}
	if e.Press("ctrl+_"); e.Text() != "one " {
		t.Errorf("got %q", e.Text())
	}
}

func TestMovingUpKeepsItsColumnAcrossAShortRow(t *testing.T) {
	var e Editor
	e.Set("日本語です\nx\nabcdef")
	e.View(20, 2)
	for _, want := range []bool{true, true, false} {
		if e.Move(-1) != want {
			t.Fatal("there are two rows above")
		}
	}
	if v := e.View(20, 2); e.Before() != "日本語" || v.X != 6 || v.Y != 0 || v.Below != 1 {
		t.Errorf("the caret is after %q in %+v", e.Before(), v)
	}
}

func TestNoTextIsEverLost(t *testing.T) {
	keys := rapid.SampledFrom(strings.Fields("left right home end alt+b alt+f backspace delete ctrl+w alt+d ctrl+u ctrl+k ctrl+y"))
	seeded.Check(t, 500, func(t *rapid.T) {
		var e Editor
		width := rapid.IntRange(1, 30).Draw(t, "width")
		for range 20 {
			e.Paste(styledtest.Text().Draw(t, "paste"))
			was := e.Text()
			e.Move(rapid.IntRange(-2, 2).Draw(t, "rows"))
			if e.Press(keys.Draw(t, "key")); e.Text() != was {
				e.Press("ctrl+_")
			}
			v := e.View(width, len(was)+1)
			if e.Text() != was || strings.Join(v.Rows, "") != strings.ReplaceAll(was, "\n", "") {
				t.Fatalf("%q became %q, shown as %q", was, e.Text(), v.Rows)
			}
			if v = e.View(width, 3); v.Y < 0 || v.Y >= len(v.Rows) || v.X >= max(2, width) {
				t.Fatalf("the caret is out of sight: %+v", v)
			}
		}
	})
}
