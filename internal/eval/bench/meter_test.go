package bench

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"tenon/model"
	"tenon/model/modeltest"
)

func TestEveryAPIIsCountedAlike(t *testing.T) {
	for route, body := range map[string]string{
		"chat/completions": `{"model":"other","stream":true,"messages":[{"role":"user","content":"hi"}]}`,
		"responses":        `{"model":"other","stream":true,"input":[{"role":"user","content":"hi"}]}`,
		"messages":         `{"model":"other","stream":true,"max_tokens":9,"messages":[{"role":"user","content":"hi"}]}`,
	} {
		server := modeltest.NewServer(modeltest.Reply{Text: `"usage":{"input_tokens":999}`, Usage: model.Usage{Input: 100, CacheRead: 20, Output: 3}})
		server.AcceptAnyHistory()
		address, _ := url.Parse(server.URL)
		m := &meter{Upstream: Upstream{URL: address, Key: "real", Model: "ours"}, prefix: "/secret"}
		proxy := httptest.NewServer(m)
		for path, want := range map[string]int{"/secret/v1/" + route: 200, "/v1/" + route: 404, "/secret/v1/files": 404} {
			reply, err := http.Post(proxy.URL+path, "application/json", strings.NewReader(body))
			if err != nil {
				t.Fatal(err)
			}
			if text, _ := io.ReadAll(reply.Body); reply.StatusCode != want {
				t.Errorf("%s: %d %s", path, reply.StatusCode, text)
			}
			reply.Body.Close()
		}
		proxy.Close()
		sent := server.Requests()
		if r := m.read(); r.tokens != 123 || r.asked != 1 || sent[0].Header.Get("Authorization") != "Bearer real" || gjson.Get(sent[0].Body, "model").Str != "ours" {
			t.Errorf("%s: %+v after %+v", route, r, sent)
		}
		server.Close()
	}
}
