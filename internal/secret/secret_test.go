package secret

import (
	"strings"
	"testing"

	"tenon/event"
	"tenon/internal/gittest"
	"tenon/model"
)

const envFile = `# made-up values
export API_TOKEN="abc123-def456-ghi"  # a comment
DB_PASSWORD = 'p4ss word'
SESSION_SECRET=correcthorsebattery # another
# OLD_KEY=0ld-but-still-valid
DATABASE_URL=postgres://app:s3c%40ret-pw@db/app
CACHE_URL=redis://:tiny@cache
DEV_URL=postgres://postgres:postgres@localhost/dev
ADMIN_PASSWORD=postgres
USE_TOKEN=true
TOKEN_PORT=3000
KEY_FILE=keys/signing-key.pem
TLS_KEY=/etc/ssl/site.key
PUBLIC_KEY=pk-0123456789abcdef
MONKEY=a-long-plain-value
`

func watching(t *testing.T, script string) (*Redactor, string) {
	dir := gittest.Folder(t, t.TempDir(), script)
	r := &Redactor{}
	r.Watch(dir, dir)
	r.Refresh()
	return r, dir
}

func TestOnlyTheSecretsOfAnEnvFileGo(t *testing.T) {
	want := strings.NewReplacer("abc123-def456-ghi", "[REDACTED:API_TOKEN]", "p4ss word", "[REDACTED:DB_PASSWORD]",
		"correcthorsebattery", "[REDACTED:SESSION_SECRET]", "0ld-but-still-valid", "[REDACTED:OLD_KEY]",
		"s3c%40ret-pw", "[REDACTED:DATABASE_URL]", "tiny", "[REDACTED:CACHE_URL]").Replace(envFile)
	for name, save := range map[string]string{
		"at the root":     "cat > .env",
		"in a subproject": "mkdir -p apps/web; cat > apps/web/.env.local",
		"BOM and CRLF":    `printf '\357\273\277' > prod.env; awk 'NR > 1 { printf "%s\r\n", $0 }' >> prod.env`,
	} {
		r, _ := watching(t, save+" <<'END'\n"+envFile+"END")
		if got := r.Redact(envFile); got != want {
			t.Errorf("%s: got\n%s", name, got)
		}
		if got := r.Redact("a tiny s3c@ret-pw"); got != "a tiny [REDACTED:DATABASE_URL]" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestAnEnvFileIsFoundInAFolderWhoseTimeIsSetBack(t *testing.T) {
	const setBack = "touch -t 198510260815 ."
	r, dir := watching(t, setBack)
	for r.files.folders[0].stamp == "" {
		r.Refresh()
	}
	gittest.Sh(t, dir, "echo API_KEY=out-of-an-archive > .env; "+setBack)
	if r.Refresh(); r.Redact("out-of-an-archive") != "[REDACTED:API_KEY]" {
		t.Error("the key is not redacted")
	}
}

func TestSamplesAreNotSecretAndNewFilesAre(t *testing.T) {
	r, dir := watching(t, "echo API_KEY=your-api-key-here > .env.example")
	gittest.Sh(t, dir, "echo API_KEY=fresh-from-a-command > .env")
	r.Refresh()
	if got := r.Redact("your-api-key-here fresh-from-a-command"); got != "your-api-key-here [REDACTED:API_KEY]" {
		t.Errorf("got %q", got)
	}
}

func TestTokenShapes(t *testing.T) {
	fill := func(n int) string { return strings.Repeat("A1b2", n)[:n] }
	pem := "-----BEGIN RSA " + "PRIVATE KEY-----"
	for text, want := range map[string]string{
		"key=sk-" + "ant-api03-" + fill(40) + ";":                                                     "key=[REDACTED:api-key];",
		`"\ngh` + "p_" + fill(36) + `"`:                                                               `"\n[REDACTED:github-token]"`,
		"\x1b[1mAKIA" + strings.ToUpper(fill(16)):                                                     "\x1b[1m[REDACTED:aws-key]",
		"Bearer eyJ" + fill(20) + ".eyJ" + fill(20) + "." + fill(43):                                  "Bearer [REDACTED:jwt]",
		"1|" + pem + "\n2|" + fill(64) + "\n3|" + fill(9) + "=\n4|-----END RSA PRIVATE KEY-----\n5|x": "1|[REDACTED:private-key]\n5|x",
		`{"k":"` + pem + `\n` + fill(64) + `\n` + fill(64) + `\n-----END RSA PRIVATE KEY-----\n"}`:    `{"k":"[REDACTED:private-key]\n"}`,
		"task-" + fill(40):                   "",
		"sk-learn-is-a-library-for-learning": "",
		`const header = "` + pem + `"`:       "",
	} {
		if want == "" {
			want = text
		}
		if got := new(Redactor).Redact(text); got != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestMarkIn(t *testing.T) {
	var r Redactor
	r.AddKey("MY_KEY", "made-up-value")
	for text, want := range map[string]string{
		"a [REDACTED:other] b [REDACTED:MY_KEY]": "[REDACTED:MY_KEY]",
		"[REDACTED:jwt]":                         "[REDACTED:jwt]",
		`log("[REDACTED:" + name + "]")`:         "",
	} {
		if got := r.MarkIn(text); got != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestRedactEventLeavesTheOriginalAlone(t *testing.T) {
	var r Redactor
	r.AddKey("K", "made-up-value")
	reply := event.Reply{Reply: model.Reply{Message: model.Message{Parts: []model.Part{{Args: `{"a":"made-up-value"}`}}}}}
	if got := r.RedactEvent(reply).(event.Reply).Parts[0].Args; got != `{"a":"[REDACTED:K]"}` || !strings.Contains(reply.Parts[0].Args, "made-up") {
		t.Errorf("got %s, and the original is %s", got, reply.Parts[0].Args)
	}
	setup := event.Setup{Settings: map[string]string{"verify": "made-up-value"}}
	if got := r.RedactEvent(setup).(event.Setup).Settings["verify"]; got != "[REDACTED:K]" || setup.Settings["verify"] != "made-up-value" {
		t.Errorf("got %s, and the original is %v", got, setup.Settings)
	}
}

func TestSpellingsOfASecret(t *testing.T) {
	const hidden = "made1up2value3of4a5test"
	for _, entry := range []string{
		"DB=jdbc:postgresql://db/app?user=app&password=%s&ssl=true",
		`DB="Server=db;Password=%s;"`,
		"DB=https://app:%s@db/?to=a@b.c",
		"DB=redis://:%s@one,redis://:other@two",
		"REPO=https://%s@host/x",
		"DB_PWD=%s",
		"A_TOKEN=%s\t# a comment",
		"A_TOKEN: %s",
		"A_TOKEN=\u00a0%s",
		"A=1\rA_TOKEN=%s\rB=2",
		"A_SECRET=\"first-line\n%s\"",
		"A_SECRET=\"%s\nB=\"a plain value\"",
		"A=\"stray\nA_TOKEN=%s\nB=\"",
	} {
		r, _ := watching(t, "cat > .env <<'END'\n"+strings.Replace(entry, "%s", hidden, 1)+"\n# Token: a plain value\nEND")
		r.AddVariables([]string{"PWD=/Users/Somebody"})
		const plain = " a plain value /Users/Somebody"
		if got := r.Redact(hidden + plain); strings.Contains(got, hidden) || !strings.HasSuffix(got, plain) {
			t.Errorf("%q: got %q", entry, got)
		}
	}
}

func TestAClippedSecretGoesToo(t *testing.T) {
	r := &Redactor{}
	r.AddKey("A_KEY", "made1up2value3of4a5test")
	if got := r.Redact("made… x made1up2value3of… [clipped]"); got != "made… x [REDACTED:A_KEY]… [clipped]" {
		t.Errorf("got %q", got)
	}
}
