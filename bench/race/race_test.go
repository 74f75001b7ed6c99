//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

const someTools = `"tools":[{"name":"sh"}]`

// resultFormats holds, for each path, a request that returns a result (second) for a call (first).
var resultFormats = map[string]string{
	"/v1/chat/completions": `{` + someTools + `,"messages":[{"role":"tool","tool_call_id":%q,"content":%q}]}`,
	"/v1/responses":        `{` + someTools + `,"input":[{"call_id":%q,"output":[{"type":"input_text","text":%q}]}]}`,
	"/v1/messages":         `{` + someTools + `,"messages":[{"content":[{"tool_use_id":%q,"content":%q}]}]}`,
}

func echoScript(t *testing.T) *Script {
	t.Helper()
	profiles, err := loadProfiles("")
	if err != nil {
		t.Fatal(err)
	}
	job := newTask()
	job.echo(1)
	s, err := newScript(profiles[0], job.finish().steps, "repo")
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func post(s *Script, path, body string) string {
	w := httptest.NewRecorder()
	s.ServeHTTP(w, httptest.NewRequest(http.MethodPost, path, strings.NewReader(body)))
	return w.Body.String()
}

func TestVerifyAcceptsOnlyRealResults(t *testing.T) {
	for path, format := range resultFormats {
		for result, ok := range map[string]bool{"ran-1-ok\n": true, "denied: echo ran-'1'-ok": false} {
			s := echoScript(t)
			id := s.replies[0].callID()
			if got := post(s, path, `{"stream":true,`+someTools+`}`); !strings.Contains(got, id) {
				t.Errorf("%s: no tool call in %s", path, got)
			}
			if s.Verify() == nil {
				t.Errorf("%s: an unfinished scenario passed", path)
			}
			if got := post(s, path, fmt.Sprintf(format, id, result)); !json.Valid([]byte(got)) || !strings.Contains(got, finalText) {
				t.Errorf("%s: no final text in %s", path, got)
			}
			if err := s.Verify(); (err == nil) != ok {
				t.Errorf("%s: result %q: Verify() = %v", path, result, err)
			}
		}
	}
}

func TestSideRequestsDoNotAdvance(t *testing.T) {
	s := echoScript(t)
	post(s, "/v1/models", "")
	post(s, "/v1/messages/count_tokens", `{`+someTools+`}`)
	post(s, "/v1/messages", `{"tools":[],"system":`+toJSON(someTools)+`}`)
	post(s, "/v1/messages", `{`+someTools+`}`)
	post(s, "/v1/messages", `{`+someTools+`}`) // does not answer the outstanding call
	if turns, side := s.Requests(); len(turns) != 1 || len(side) != 4 {
		t.Errorf("got %d turns and %d side requests, want 1 and 4", len(turns), len(side))
	}
}

func TestPrefixStability(t *testing.T) {
	first := `{"system":"at 1","messages":[{"content":[{"type":"text","text":"a","cache_control":{}}]}]}`
	for second, want := range map[string]int{
		`{"system":"at 1","messages":[{"content":"a"},{"content":"b"}]}`: 0,
		`{"system":"at 2","messages":[{"content":"a"},{"content":"b"}]}`: 1,
		`{"system":"at 1","messages":[{"content":"b"}]}`:                 1,
	} {
		if _, got := prefixStability([]Request{{Body: []byte(first)}, {Body: []byte(second)}}); got != want {
			t.Errorf("%s: %d rewrites, want %d", second, got, want)
		}
	}
}

func TestEveryProfileTranslatesTheLongTask(t *testing.T) {
	profiles, err := loadProfiles("")
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range profiles {
		s, err := newScript(p, longTask().steps, `a "quoted" folder`)
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range s.replies[:200] {
			if strings.Contains(r.args, "{{") || !r.freeform && !json.Valid([]byte(r.args)) {
				t.Fatalf("%s: bad arguments %s", p.Name, r.args)
			}
		}
	}
}
