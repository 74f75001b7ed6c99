package fuzz

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/jpeg"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tenon/event"
	"tenon/internal/clip"
	"tenon/internal/config"
	"tenon/internal/extend/hook"
	"tenon/internal/extend/mcpclient"
	"tenon/internal/extend/skill"
	"tenon/internal/fleet"
	"tenon/internal/fleet/mailbox"
	"tenon/internal/govern"
	"tenon/internal/journal"
	"tenon/internal/memory"
	"tenon/internal/memory/anchor"
	"tenon/internal/picture"
	"tenon/internal/places"
	"tenon/internal/policy"
	"tenon/internal/policy/script"
	"tenon/internal/prompt"
	"tenon/internal/secret"
	"tenon/internal/textfile"
	"tenon/internal/transcript"
	"tenon/internal/tui/markdown"
	"tenon/internal/tui/syntax"
)

func noEnv(string) string { return "" }

// Each parser is given a text, which is also in its file below dir if it has one.
var parsers = []struct {
	file, sample string
	parse        func(t *testing.T, dir, path, text string)
}{
	{"", `cd a && X=$(cat <<E | sudo sh -c "rm -rf ${b:-c}/*"` + "\nx\nE\n) ; find . -exec git -C {} push \\; > f{1,2}", func(_ *testing.T, dir, _, text string) {
		script.Read(text, dir, places.Map{Root: dir, Dir: dir, Home: dir, Getenv: noEnv})
	}},
	{"", "sh(npm test *) edit(//a/**) needs(port:1)", func(_ *testing.T, _, _, text string) { _, _ = policy.ParseRule(text) }},
	{"", "*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@ f\n-x\n+y\n*** Add File: c\n+z\n*** End Patch", func(_ *testing.T, _, _, text string) { _, _ = textfile.ParsePatch(text) }},
	{"", "\xff\xfea\x00\r\x00\n\x00", func(_ *testing.T, _, _, text string) { _, _ = textfile.Decode([]byte(text)) }},
	{"", "func f() {\r\n\tx := “a”\r\n}\r\n§  x := \"a\"\n§  y := 1\n  z\n", func(_ *testing.T, _, _, text string) {
		parts := append(strings.Split(text, "§"), "", "")
		_, _, _ = textfile.Replace(parts[0], textfile.Edit{Old: parts[1], New: parts[2]}, textfile.Indentation)
		_, _ = textfile.Rewrite(parts[0], parts[2])
	}},
	{"", "\x1b[31merror\x1b]8;;a\a: b\r-----BEGIN PRIVATE KEY-----\nc\npassword=d https://e:f@g", func(_ *testing.T, _, _, text string) {
		clip.Printable(clip.Output([]byte(new(secret.Redactor).Redact(text)), 200, true))
	}},
	{"", `see @a.go, (@"b c") d@e`, func(_ *testing.T, _, _, text string) { prompt.Mentions(text) }},
	{"", `{"kind":"undo","to":1}`, func(_ *testing.T, _, _, text string) { _, _ = event.ParseCommand([]byte(text)) }},
	{"", "--- a/x\n+++ b/x\n@@ -1,2 +1 @@\n-a\n b\n\\ No newline\n", func(_ *testing.T, _, _, text string) { syntax.ParseDiff(text).Rows(100, true, 2, 20) }},
	{"", "# a\n1. **b** `c` [d](e)\n   > f\n\n|g|h|\n|-|-:|\n|i|\n```go\n\"j", func(_ *testing.T, _, _, text string) { new(markdown.Document).Rows(text, 20) }},
	{"", `{"features":[{"id":"F1","status":"passing","verification":["a"],"paths":["b"]}]}`, func(_ *testing.T, _, _, text string) { _, _ = govern.ParseFeatures([]byte(text)) }},
	{
		"", `{"kind":"session","seq":1,"version":1}` + "\n" + `{"kind":"prompt","seq":2,"turn":1}` + "\n" + `{"kind":"call","seq":3,"id":"a","name":"read"}` + "\n" + `{"kind":"rewind","seq":4,"files":[1]}` + "\n",
		func(_ *testing.T, _, _, text string) {
			var shown transcript.Transcript
			events, _ := journal.Parse([]byte(text))
			for _, e := range events {
				shown.Apply(e)
			}
			shown.Plain()
		},
	},
	{"", "---\nkind: finding\nspans:\n  - {path: a, from: 1, to: 2, text: [x, y], around: \"a|b\", sample: c}\n---\nText", func(_ *testing.T, _, _, text string) {
		r, _ := memory.Parse("a", []byte(text))
		for _, s := range r.Spans {
			s.Find(anchor.NewFile(text), s.From)
			s.Changed(anchor.NewFile(text))
			s.Kinship(anchor.NewFile(text))
		}
	}},
	{"config.yaml", "model: &a b\nmax_tokens: 1k\ndeny: [*a, {rule: sh(x)}]\nhosts: {h: {api: chat}}\n", func(_ *testing.T, _, path, _ string) {
		_, _, _ = config.Load(config.Sources{UserFile: path, Getenv: noEnv})
	}},
	{"hooks.json", `{"hooks":{"Stop":[{"matcher":"a|b","hooks":[{"command":"c","timeout":1}]}]}} // d`, func(_ *testing.T, _, path, _ string) { _, _, _ = hook.Read(path, false) }},
	{"mcp.json", `{"mcpServers":{"a":{"command":"${B:-c}","args":["d"],"env":{"e":"f"}}}}`, func(_ *testing.T, _, path, _ string) { _, _, _ = mcpclient.Read(path) }},
	{"skills/a/SKILL.md", "---\nname: 'a'\ndescription: >\n  b\n---\n$1 $ARGUMENTS", func(_ *testing.T, dir, _, text string) {
		skills, _ := skill.Load([]skill.Folder{{Path: dir}})
		skill.Index(skills)
		for _, s := range skills {
			s.Expand(text)
		}
	}},
	{".kaizen/schedule.yml", "version: 1\nagents:\n  a: &b\n    cadence: daily\n    cron: 1 2 * * 3-7\n    task: |\n      c\n  d:\n    <<: *b\n", func(_ *testing.T, dir, _, _ string) {
		fleet.Validate(dir, nil, true)
	}},
	{"task.json", `{"id":1,"title":"a","description":"b","target_repo":"c"}`, func(_ *testing.T, dir, path, _ string) { _, _ = fleet.ReadTask(path, dir) }},
	{"new/1", "Subject: =?utf-8?q?a?=\nContent-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/html\n\n<p>c\n--b--", func(t *testing.T, dir, _, _ string) {
		mails := 0
		if err := mailbox.Open(dir, "")(t.Context(), &fleet.Cursor{}, func(m fleet.Mail) { m.Class(); mails++ }); err != nil || mails != 1 {
			t.Errorf("%d mails: %v", mails, err)
		}
	}},
	{"", "Exif\x00\x00II*\x00\x08\x00\x00\x00\x01\x00\x12\x01\x03\x00\x01\x00\x00\x00\x06\x00\x00\x00", func(_ *testing.T, _, _, text string) {
		var photo bytes.Buffer
		_ = jpeg.Encode(&photo, image.NewGray(image.Rect(0, 0, 2, 1)), nil)
		segment := binary.BigEndian.AppendUint16([]byte{0xff, 0xe1}, uint16(2+len(text)))
		_, _ = picture.Fit(slices.Insert(photo.Bytes(), 2, append(segment, text...)...))
	}},
}

// FuzzParsers fails on a panic or a hang.
func FuzzParsers(f *testing.F) {
	dir := f.TempDir()
	for i, p := range parsers {
		f.Add(uint8(i), p.sample)
	}
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		p := parsers[int(which)%len(parsers)]
		path := filepath.Join(dir, p.file)
		if p.file != "" {
			if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
				t.Fatal("cannot write", path)
			}
		}
		p.parse(t, dir, path, text)
	})
}
