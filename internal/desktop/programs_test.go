//go:build linux

package desktop

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func write(t *testing.T, path, content string) {
	if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
		t.Fatal(err)
	}
}

func TestPictures(t *testing.T) {
	dir := t.TempDir()
	a, b := filepath.Join(dir, "a shot.PNG"), filepath.Join(dir, "b.jpg")
	write(t, a, "")
	write(t, b, "")
	for text, want := range map[string][]string{
		a + "\n":                         {a},
		"'" + a + "' " + b:               {a, b},
		strings.ReplaceAll(a, " ", `\ `): {a},
		"file://" + strings.ReplaceAll(a, " ", "%20") + "\r\n": {a},
		"look at " + b:    nil,
		b + " 'and words": nil,
		dir + "/gone.png": nil,
		"":                nil,
	} {
		if got := Pictures(text); !slices.Equal(got, want) {
			t.Errorf("%q names %q, want %q", text, got, want)
		}
	}
}

func TestClipboardPrograms(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	env := Env{"WAYLAND_DISPLAY=none", "TMUX=none", "SSH_TTY=none"}
	if _, err := env.Picture(t.Context()); err == nil || !strings.Contains(err.Error(), "needs wl-paste") {
		t.Errorf("without a program: %v", err)
	}
	write(t, dir+"/wl-paste", "#!/bin/sh\nprintf text")
	if _, err := env.Picture(t.Context()); err == nil || !strings.Contains(err.Error(), "no picture") {
		t.Errorf("with text on the clipboard: %v", err)
	}
	write(t, dir+"/wl-paste", "#!/bin/sh\nprintf '\\211PNG'")
	if data, err := env.Picture(t.Context()); string(data) != "\x89PNG" {
		t.Errorf("got %q, %v", data, err)
	}

	for _, name := range []string{"tmux", "wl-copy"} {
		write(t, dir+"/"+name, "#!/bin/sh\nread text; echo \"${0##*/} $text\" >>"+dir+"/copied")
	}
	env.Copy(t.Context(), "words")
	if got, _ := os.ReadFile(dir + "/copied"); string(got) != "tmux words\n" {
		t.Errorf("over SSH, the programs got %q", got)
	}
}
