package files_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"strings"
	"sync"
	"testing"

	"tenon/internal/textfile"
	"tenon/internal/workspace"
)

func TestReadShowsText(t *testing.T) {
	for file, want := range map[string]string{
		"a\n\tb\n\n":     "1|a\n2|\tb\n3|",
		"a\r\nb":         "1|a\n2|b",
		"\uFEFFé\n":      "1|é",
		little("é\r\n"):  "1|é",
		big("😀"):         "1|😀",
		"\xe9\xe8\n":     "1|\uFFFD\uFFFD",
		"GIF89a is text": "1|GIF89a is text",
		"":               "[empty file]",
	} {
		s := newSession(t, one(file))
		out := s.ok("read", args{"path": "f"})
		equal(t, out.Text, want)
		equal(t, out.Seen[s.path("f")], workspace.BlobID([]byte(file)))
	}
}

func TestReadRefuses(t *testing.T) {
	s := newSession(t, map[string]string{"src/main.go": "a\n", "src/util.go": "", "blob": "\x7fELF\x00", "huge": ""})
	s.check(os.Truncate(s.path("huge"), textfile.MaxBytes+1))
	s.refused("read", args{"path": "huge"}, "limit of 32 MiB; use sh")
	s.refused("read", args{"path": "blob"}, "binary file of 5 bytes")
	s.refused("read", args{"path": "src/mian.go"}, "the nearest name is src/main.go")
	s.refused("read", args{"path": "app/src"}, "the nearest name is src")
	s.refused("read", args{"path": "scr/main.go"}, "the nearest name is src")
	s.refused("read", args{"path": "src/main.go", "offset": 2}, "has only 1 line")
	s.refused("read", args{"path": "src/main.go", "offset": -1}, "negative")
	s.refused("read", args{"path": ""}, "empty")
}

func TestReadClipsALineThatNoPageHolds(t *testing.T) {
	for _, character := range []string{"x", "é", "\xe9"} {
		s := newSession(t, one("a\n"+strings.Repeat(character, 5<<20)+"\nb\n"))
		out := s.ok("read", args{"path": "f"})
		contains(t, out.Text, "[clipped from 5242880 characters; for more, sh: sed -n 2p FILE | cut -b 1001-4000]\n3|b")
		equal(t, len(out.Text) <= pageBytes, true)
		contains(t, out.Seen[s.path("f")], "part of")
	}
}

func TestPagesAddUpInAnyOrder(t *testing.T) {
	s := newSession(t, one(strings.Repeat("a\n", 20)))
	var readers sync.WaitGroup
	for offset := 2; offset <= 20; offset++ {
		readers.Go(func() { s.ok("read", args{"path": "f", "offset": offset, "limit": 1}) })
	}
	readers.Wait()
	contains(t, s.seen[s.path("f")], "part of")
	out := s.ok("read", args{"path": "f", "limit": 1})
	equal(t, out.Text, "1|a\n[lines 1-1 of 20; go on with offset 2]")
	equal(t, out.Seen[s.path("f")], workspace.BlobID([]byte(s.get("f"))))
}

func TestPagesOfDifferentContentsDoNotAddUp(t *testing.T) {
	s := newSession(t, one("a\nb\n"))
	s.ok("read", args{"path": "f", "limit": 1})
	s.put("f", "A\nb\n")
	contains(t, s.ok("read", args{"path": "f", "offset": 2}).Seen[s.path("f")], "part of")
}

func TestReadListsAFolder(t *testing.T) {
	s := newSession(t, one(""))
	for i := range 210 {
		s.put(fmt.Sprint("many/", i), "")
	}
	equal(t, s.ok("read", args{"path": "."}).Text, "[folder]\nf\nmany/")
	contains(t, s.ok("read", args{"path": "many/"}).Text, "[10 more; use glob]")
}

func TestReadKnowsAnImageByContent(t *testing.T) {
	var data bytes.Buffer
	s := newSession(t, nil)
	s.check(png.Encode(&data, image.NewGray(image.Rect(0, 0, 3136, 10))))
	s.put("f.txt", data.String())
	out := s.ok("read", args{"path": "f.txt"})
	equal(t, out.Text, "Image, 3136x10, shown at 1568x5")
	equal(t, out.Images[0].MediaType, "image/png")
}
