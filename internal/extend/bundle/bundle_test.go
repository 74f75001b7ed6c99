package bundle

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tenon/internal/seeded"
)

const manifest = `{"format": 1, "name": "kit", "version": "1"}`

func fetchBytes(t *testing.T, data []byte) (*Bundle, error) {
	path := filepath.Join(t.TempDir(), "archive")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return Fetch(t.Context(), nil, "", path)
}

// tarOf leaves the entries without content, so one with a size can only be refused by its header.
func tarOf(manifest string, headers ...tar.Header) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	_ = w.WriteHeader(&tar.Header{Name: "./bundle.json", Size: int64(len(manifest))})
	_, _ = w.Write([]byte(manifest))
	for _, h := range headers {
		_ = w.WriteHeader(&h)
	}
	_ = w.Close()
	return out.Bytes()
}

func zipOf(name string, mode fs.FileMode, size int) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	first, _ := w.Create("kit-main/bundle.json")
	_, _ = first.Write([]byte("\ufeff" + manifest + "\r\n// with no line end"))
	header := &zip.FileHeader{Name: name, Method: zip.Deflate}
	header.SetMode(mode)
	second, _ := w.CreateHeader(header)
	_, _ = second.Write(make([]byte, size))
	_ = w.Close()
	return out.Bytes()
}

func TestWhatAnArchiveCannotHold(t *testing.T) {
	with := func(headers ...tar.Header) []byte { return tarOf(manifest, headers...) }
	changed := func(from, to string, headers ...tar.Header) []byte {
		return tarOf(strings.Replace(manifest, from, to, 1), headers...)
	}
	for i, c := range []struct {
		archive []byte
		want    string
	}{
		{with(tar.Header{Name: "../x"}), "leads out"},
		{with(tar.Header{Name: "/x"}), "leads out"},
		{with(tar.Header{Name: "skills/../../x"}), "leads out"},
		{with(tar.Header{Name: `skills/a\..\..\..\x`}), "cannot have a file"},
		{with(tar.Header{Name: "skills/x.new"}), "cannot have a file"},
		{with(tar.Header{Name: "skills", Typeflag: tar.TypeSymlink, Linkname: ".."}, tar.Header{Name: "skills/x"}), "is a link"},
		{with(tar.Header{Name: "scripts/x", Typeflag: tar.TypeLink, Linkname: "../x"}), "is a link"},
		{with(tar.Header{Name: "scripts/x", Typeflag: tar.TypeFifo}), "or a device"},
		{with(tar.Header{Name: "scripts/x"}, tar.Header{Name: "scripts/X"}), "only in case"},
		{with(tar.Header{Name: "scripts/x"}, tar.Header{Name: "scripts/x"}), "twice"},
		{with(tar.Header{Name: "memory/deep/x.md"}), "no record"},
		{with(tar.Header{Name: "scripts/x", Size: 1 << 40}), "over the limit"},
		{with(slices.Repeat([]tar.Header{{Name: "d/", Typeflag: tar.TypeDir}}, maxEntries)...), "over the limit"},
		{zipOf(`kit-main\..\..\x`, 0o644, 0), "leads out"},
		{zipOf("kit-main/skills", fs.ModeSymlink, 1), "is a link"},
		{zipOf("kit-main/scripts/x", 0o644, maxBytes), "over the limit"},
		{changed("kit", "../kit"), "small letters"},
		{changed(`"format": 1`, `"format": 2, "more": 1`), "newer tenon"},
		{changed("version", "verson"), `unknown field "verson"`},
		{changed("}", `, "checksums": {"LICENSE": "00"}}`, tar.Header{Name: "LICENSE"}), "LICENSE does not match"},
		{changed("}", `, "checksums": {"LICENSE": "00"}}`), "LICENSE does not match"},
		{changed("}", `, "checksums": {}}`, tar.Header{Name: "LICENSE"}), "LICENSE does not match"},
		{[]byte("plain text"), "no whole tar"},
	} {
		if _, err := fetchBytes(t, c.archive); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("archive %d: got %v, want %q", i, err, c.want)
		}
	}
	if b, err := fetchBytes(t, zipOf(`kit-main\scripts\x`, 0o755, 3)); err != nil || !b.Files["scripts/x"].Executable || len(b.Files["scripts/x"].Data) != 3 {
		t.Errorf("a good zip gives %+v, %v", b, err)
	}
}

// Each line is edited by one side, both or neither.
func TestAMergeHasBothSidesEditsOrIsAConflict(t *testing.T) {
	seeded.Check(t, 1000, func(t *rapid.T) {
		var base, mine, theirs, want, last string
		touch, end := false, rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "end")
		for n, by := range rapid.SliceOfN(rapid.SampledFrom([]string{"", "", "", "me", "them"}), 1, 12).Draw(t, "editors") {
			line := fmt.Sprintln("line", n)
			edited := rapid.SampledFrom([]string{"", "new " + line, "more " + line + "still more " + line}).Draw(t, "edit")
			pick := func(edits bool) string { return map[bool]string{false: line, true: edited}[edits] }
			base, mine, theirs, want = base+line, mine+pick(by == "me"), theirs+pick(by == "them"), want+pick(by != "")
			touch, last = touch || by != "" && last != "" && by != last, by
		}
		got, err := merge([]byte(base), []byte(strings.ReplaceAll(mine, "\n", end)), []byte(theirs))
		if touch != (err != nil) || err == nil && mine != "" && string(got) != strings.ReplaceAll(want, "\n", end) {
			t.Fatalf("got %q, %v; want %q, or a conflict: %v", got, err, want, touch)
		}
	})
}

func TestAPlanIsAppliedWholeOrNotAtAll(t *testing.T) {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	shelf := Shelf{Dir: filepath.Join(dir, "bundles"), Memory: dir}
	plan, err := shelf.Install(&Bundle{Manifest: Manifest{Format: 1, Name: "kit", Version: "1"}, Files: Files{"LICENSE": {}, "memory/late.md": {}}})
	if err != nil {
		t.Fatal(err)
	}
	_ = os.WriteFile(filepath.Join(dir, "late.md"), []byte("written meanwhile"), 0o600)
	err = plan.Apply()
	left, _ := os.ReadDir(dir)
	if data, _ := os.ReadFile(filepath.Join(dir, "late.md")); err == nil || len(left) != 1 || string(data) != "written meanwhile" {
		t.Errorf("%v leaves %v and %q", err, left, data)
	}
}
