package mcpclient

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gofrs/flock"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/zalando/go-keyring"
	"golang.org/x/oauth2"

	"tenon/internal/keystore"
	"tenon/internal/secret"
)

func TestAdapt(t *testing.T) {
	for given, want := range map[string]string{
		`null`: `{"properties":{},"type":"object"}`,
		`{"properties":{"not":{"type":"string","not":{"const":""}},"any":true},"required":null}`:                          `{"properties":{"any":{},"not":{"type":"string"}},"type":"object"}`,
		`{"$ref":"#/$defs/a","$defs":{"a":{"properties":{"x":{"$ref":"#/$defs/a"}},"required":["x"]}}}`:                   `"properties":{"x":{"$ref":"#/$defs/a"}},"required":["x"],"type":"object"}`,
		`{"allOf":[{"properties":{"a":{}},"required":["a"]},{"properties":{"b":{}},"required":["a","b"]}]}`:               `{"properties":{"a":{},"b":{}},"required":["a","b"],"type":"object"}`,
		`{"oneOf":[{"properties":{"k":{"const":1}},"required":["k"]},{"properties":{"k":{"const":2}},"required":["k"]}]}`: `{"properties":{"k":{"anyOf":[{"const":1},{"const":2}]}},"required":["k"],"type":"object"}`,
		`{"anyOf":[{"required":["id"]},{"required":["name"]},{"type":"null"}]}`:                                           `{"description":"Give [id] or [name].","properties":{},"type":"object"}`,
		`{"anyOf":[true,7]}`: `{"properties":{},"type":"object"}`,
		`{"properties":{"pair":{"type":"array","items":[{"type":"string"}],"required":true}}}`: `{"pair":{"items":{"anyOf":[{"type":"string"}]},"type":"array"}}`,
		`{"type":"array"}`:                             "not object",
		`{"$ref":"#"}`:                                 "refers to itself",
		`{"anyOf":[{"$ref":"#"},{"$ref":"#"}]}`:        `{"properties":{},"type":"object"}`,
		`{"properties":{"a":{"$ref":"#/$defs/gone"}}}`: "does not hold",
		`[]`: "not a JSON object",
	} {
		var schema any
		if err := json.Unmarshal([]byte(given), &schema); err != nil {
			t.Fatal(err)
		}
		adapted, err := adapt(schema)
		got, _ := json.Marshal(adapted)
		if err != nil {
			got = []byte(err.Error())
		}
		if !strings.Contains(string(got), want) {
			t.Errorf("%s became\n%s, want\n%s", given, got, want)
		}
	}
}

func TestExpand(t *testing.T) {
	getenv := func(name string) string { return map[string]string{"A": "a", "RAW": "${A}"}[name] }
	for given, want := range map[string]string{
		"${A}/${B:-b}/${A:-c}": "a/b/a", "${B:-}": "", "${B:-${A}}!": "a!", "${RAW}": "${A}", "${B}${C}": "unset B C",
		"$A ${1} ${A%x} ${A": "$A ${1} ${A%x} ${A", `${B:-{"k":1}}`: `{"k":1}`,
	} {
		var unset []string
		got := expand(given, getenv, &unset)
		if unset != nil {
			got = "unset " + strings.Join(unset, " ")
		}
		if got != want {
			t.Errorf("%s became %q, want %q", given, got, want)
		}
	}
}

func TestAFileKeepsItsMarkAndLineEnds(t *testing.T) {
	path, before := filepath.Join(t.TempDir(), "mcp.json"), "\ufeff{\r\n\t\"mcpServers\": {\r\n\t\t\"a\": {\"Command\": \"x\"},\r\n\t},\r\n}\r\n"
	if err := os.WriteFile(path, []byte(before), 0o600); err != nil {
		t.Fatal(err)
	}
	added, err := Add(path, 0o600, Config{Name: "b", Command: "y", Args: []string{"<&>"}, OAuth: OAuth{CallbackPort: 1}})
	servers, warnings, _ := Read(path)
	if err != nil || warnings != nil || len(servers) != 2 || servers[0].Command != "x" || servers[1].Claim() != added.Claim() {
		t.Fatalf("%+v, %q, %v", servers, warnings, err)
	}
	err = Remove(path, "b")
	if after, _ := os.ReadFile(path); err != nil || string(after) != before {
		t.Errorf("%q, %v", after, err)
	}
}

func TestProgressPutsTheTimeLimitOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c calls
		start := time.Now()
		ctx, meta, done := c.watch(t.Context(), time.Minute)
		defer done()
		<-time.After(50 * time.Second)
		c.progress(&mcp.ProgressNotificationParams{ProgressToken: meta["progressToken"], Progress: 1})
		if <-ctx.Done(); time.Since(start) != 110*time.Second {
			t.Errorf("cancelled after %v", time.Since(start))
		}
	})
}

func TestOnlyARefusedRenewalAsksForALogin(t *testing.T) {
	keyring.MockInit()
	keys, err := keystore.Open(filepath.Join(t.TempDir(), "keys.json"), func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	for status, want := range map[int]string{400: "run: tenon mcp login s", 429: "try again later", 503: "try again later"} {
		issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			_, _ = io.WriteString(w, "no")
		}))
		defer issuer.Close()
		l := &login{server: &server{Config: Config{Name: "s"}, options: &Options{Cache: t.TempDir(), Keys: keys, Secrets: &secret.Redactor{}}}}
		if err := l.save(grant{Token: &oauth2.Token{RefreshToken: "made-up"}, TokenURL: issuer.URL}); err != nil {
			t.Fatal(err)
		}
		if _, err := l.Token(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("HTTP %d gives %v", status, err)
		}
	}
}

func TestSessionsSpendARefreshTokenOnce(t *testing.T) {
	keyring.MockInit()
	keys, err := keystore.Open(filepath.Join(t.TempDir(), "keys.json"), func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	s := &server{Config: Config{Name: "s"}, options: &Options{Cache: t.TempDir(), Keys: keys, Secrets: &secret.Redactor{}}}
	first, second := &login{server: s}, &login{server: s}
	var renewals atomic.Int32
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		lock := flock.New(second.lockPath())
		defer lock.Close()
		if free, _ := lock.TryLock(); free {
			t.Error("another session could renew meanwhile")
		}
		renewals.Add(1)
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"access_token":"made-up-access","refresh_token":"made-up-next","expires_in":3600}`)
	}))
	defer issuer.Close()
	if err := first.save(grant{Token: &oauth2.Token{RefreshToken: "made-up"}, TokenURL: issuer.URL}); err != nil {
		t.Fatal(err)
	}
	if _, err := first.Token(); err != nil {
		t.Fatal(err)
	}
	// The second has seen the old token too, and has waited its turn.
	if token, err := second.renewOnce((*oauth2.Token).Valid); err != nil || token.AccessToken != "made-up-access" || renewals.Load() != 1 {
		t.Errorf("got %v, %v after %d renewals", token, err, renewals.Load())
	}
}
