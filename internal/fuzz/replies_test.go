package fuzz

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"tenon/model"
	"tenon/model/anthropic"
	"tenon/model/modeltest"
	"tenon/model/ollama"
	"tenon/model/openai"
)

var adapters = []struct {
	base  string
	adapt func(model.Endpoint) model.Model
	path  string
}{
	{"/v1", openai.NewChat, "/chat/completions"}, {"/v1", openai.NewResponses, "/responses"}, {"/v1", anthropic.New, "/messages"}, {"", ollama.New, "/api/chat"},
}

var sampleReplies = []modeltest.Reply{
	{Reasoning: "a", Text: "b", Calls: []modeltest.Call{{Name: "sh", Args: `{"s":"c"}`}, {Name: "sh", Args: `{'n': 1,`}}, Usage: model.Usage{Input: 9, CacheRead: 2, Output: 1}},
	{Text: `<think>a</think><tool_call>{"name":"sh","arguments":{"n":"1"}}</tool_call> [TOOL_CALLS]sh[ARGS]{"s":1}`},
	{Text: "<function=sh>\n<parameter=n>\n1\n</parameter>\n</function>\n```json\n" + `{"name":"sh","parameters":{}}` + "\n```", Stop: model.StopLength, Usage: model.Usage{Output: -1}},
}

// FuzzReplies holds each adapter, whatever the server streams, to the promise of model.Harden.
func FuzzReplies(f *testing.F) {
	for i, a := range adapters {
		for _, reply := range sampleReplies {
			f.Add(uint8(i), streamOf(f, a.base+a.path, reply))
		}
	}
	var body atomic.Value
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body.Load()) }))
	f.Cleanup(server.Close)
	request := model.Request{
		Tools:    []model.ToolSpec{{Name: "sh", Schema: json.RawMessage(`{"properties":{"s":{"type":"string"},"n":{"type":"integer"}}}`)}},
		Messages: []*model.Message{{Role: model.User, Parts: []model.Part{{Kind: model.Text, Text: "go"}}}},
	}
	f.Fuzz(func(t *testing.T, which uint8, stream string) {
		body.Store(stream)
		a := adapters[int(which)%len(adapters)]
		e := model.Endpoint{BaseURL: server.URL + a.base, Model: "m", Local: true}
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		reply, err := model.Harden(a.adapt(e), e).Stream(ctx, request, func(d model.Delta) {
			if d.Retry != nil {
				cancel()
			}
		})
		if err == nil {
			checkReply(t, reply)
		}
	})
}

func streamOf(f *testing.F, path string, reply modeltest.Reply) string {
	server := modeltest.NewServer(reply)
	defer server.Close()
	server.AcceptAnyHistory()
	response, err := http.Post(server.URL+path, "application/json", strings.NewReader("{}"))
	if err != nil {
		f.Fatal(err)
	}
	defer response.Body.Close()
	stream, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		f.Fatalf("%s: %v %s", path, err, stream)
	}
	return string(stream)
}

func checkReply(t *testing.T, reply model.Reply) {
	ids := map[string]bool{"": true}
	for _, p := range reply.Parts {
		if p.Kind == model.Text && strings.TrimSpace(p.Text) == "" {
			t.Errorf("blank text: %+v", reply)
		}
		if p.Kind == model.Call && (p.Name == "" || ids[p.ID] || !json.Valid([]byte(p.Args)) || !gjson.Parse(p.Args).IsObject()) {
			t.Errorf("an unfit call: %+v", p)
		}
		ids[p.ID] = true
	}
	if u := reply.Usage; u == (model.Usage{}) || min(u.Input, u.CacheRead, u.CacheWrite, u.Output) < 0 {
		t.Errorf("the usage is %+v", u)
	}
	if _, err := json.Marshal(reply); err != nil {
		t.Errorf("no journal could hold it: %v", err)
	}
}
