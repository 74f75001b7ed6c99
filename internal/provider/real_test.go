package provider

import (
	"bytes"
	"flag"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"tenon/internal/config"
	"tenon/model"
)

var record = flag.Bool("record", false, "save the real servers' answers under testdata")

// realAPIs lists what each server that scripts/local-models starts can speak.
var realAPIs = []struct{ server, api string }{
	{"llamacpp", apiChat}, {"llamacpp", apiResponses}, {"llamacpp", apiMessages},
	{"ollama", apiOllama}, {"ollama", apiChat}, {"ollama", apiResponses}, {"ollama", apiMessages},
}

func TestRealServers(t *testing.T) {
	for _, tc := range realAPIs {
		t.Run(tc.server+"/"+tc.api, func(t *testing.T) {
			address := os.Getenv("LOCAL_" + strings.ToUpper(tc.server) + "_URL")
			if address == "" {
				t.Skip("run this through scripts/local-models")
			}
			converse(t, tc.server, tc.api, func(name string, r *http.Request) []byte {
				answer := forward(t, address, r)
				if *record {
					if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
						t.Error(err)
					}
					if err := os.WriteFile(name, answer, 0o644); err != nil {
						t.Error(err)
					}
				}
				return answer
			})
		})
	}
}

func TestRecordedServers(t *testing.T) {
	for _, tc := range realAPIs {
		t.Run(tc.server+"/"+tc.api, func(t *testing.T) {
			converse(t, tc.server, tc.api, func(name string, _ *http.Request) []byte {
				answer, err := os.ReadFile(name)
				if err != nil {
					return []byte("400\n" + err.Error())
				}
				return answer
			})
		})
	}
}

// forward returns a real server's status on one line, and then its body. It
// turns sampling off, so that runs agree.
func forward(t *testing.T, address string, r *http.Request) []byte {
	body, _ := io.ReadAll(r.Body)
	if gjson.GetBytes(body, "stream").Bool() {
		body = bytes.Replace(body, []byte(`"options":{`), []byte(`"options":{"temperature":0,`), 1)
		body = append([]byte(`{"temperature":0,`), body[1:]...)
	}
	req, _ := http.NewRequestWithContext(r.Context(), r.Method, address+r.URL.Path, bytes.NewReader(body))
	req.Header, req.Close = r.Header, true
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Error(err)
		return nil
	}
	defer resp.Body.Close()
	answer, _ := io.ReadAll(resp.Body)
	if r.URL.Path == "/api/show" { // most of it is a list of tensors and paths on this machine
		answer = []byte(gjson.GetBytes(answer, "{capabilities,model_info}").Raw)
	}
	return append([]byte(strconv.Itoa(resp.StatusCode)+"\n"), answer...)
}

// converse finds out what a server is from its address alone, and takes its model
// through text, a call, a result with an image and an overflow. Each request is
// answered by source, which is told the name of the fixture for it.
func converse(t *testing.T, server, api string, source func(name string, r *http.Request) []byte) {
	var mu sync.Mutex
	var step string // gains a plus sign with each retry
	relay := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := strings.ReplaceAll(r.URL.Path[1:], "/", "-")
		if r.Method == http.MethodPost && name != "api-show" {
			mu.Lock()
			name, step = api+"-"+step, step+"+"
			mu.Unlock()
		}
		line, body, _ := bytes.Cut(source(filepath.Join("testdata", server, name+".txt"), r), []byte("\n"))
		status, _ := strconv.Atoi(string(line))
		w.WriteHeader(max(status, http.StatusOK))
		_, _ = w.Write(body)
	}))
	defer relay.Close()

	limits := config.Model{MaxOutput: 48}
	s := config.Settings{BaseURL: relay.URL, API: api, Effort: "none", Models: map[string]config.Model{"local": limits, "local:latest": limits}}
	if api == apiOllama {
		s.API, s.ContextWindow = apiAuto, 2048
	}
	conn, err := Connect(t.Context(), s, env())
	if err != nil {
		t.Fatal(err)
	}
	if conn.Host != server || conn.API != api || !strings.HasPrefix(conn.ModelID, "local") || conn.Window > 16<<10 {
		t.Fatalf("discovered %+v", conn)
	}
	ask := func(name string, req model.Request) (model.Reply, error) {
		mu.Lock()
		step = name
		mu.Unlock()
		reply, err := conn.Model.Stream(t.Context(), req, func(d model.Delta) {
			if d.Retry != nil {
				t.Logf("%s: retry: %s", name, d.Retry.Reason)
			}
		})
		t.Logf("%s: %q %v %s %+v, %v", name, reply.Text(), reply.Calls(), reply.Stop, reply.Usage, err)
		return reply, err
	}

	reply, err := ask("text", model.Request{System: "Answer briefly.", Messages: []*model.Message{says(model.User, "What is the capital of France?")}})
	if err != nil || !strings.Contains(reply.Text(), "Paris") || reply.Usage.Input+reply.Usage.CacheRead < 10 {
		t.Errorf("text: want Paris and a count of tokens")
	}

	req := primedToCall()
	reply, err = ask("call", req)
	calls := reply.Calls()
	if err != nil || len(calls) != 1 || calls[0].Name != "read_file" || gjson.Get(calls[0].Args, "path").Str != "main.go" {
		t.Fatalf("call: want one read of main.go")
	}

	result := model.Part{Kind: model.Result, ID: calls[0].ID, Name: "read_file", Text: "package main", Images: []model.Image{pixel(t)}}
	req.Messages = append(req.Messages, &reply.Message, &model.Message{Role: model.User, Parts: []model.Part{result}})
	req.NoCalls = true
	if reply, err := ask("result", req); err != nil || len(reply.Calls()) > 0 {
		t.Errorf("result: want the history taken back, and no call")
	}

	if server == "ollama" && api != apiOllama {
		return // these cut a long prompt and say nothing
	}
	long := says(model.User, strings.Repeat("one two three ", conn.Window/2))
	if _, err := ask("overflow", model.Request{Messages: []*model.Message{long}}); model.FailureOf(err) != model.TooLong {
		t.Errorf("overflow: want it reported as too long")
	}
}

// primedToCall holds examples, without which the smallest models never call a tool.
func primedToCall() model.Request {
	req := model.Request{
		System: "You read files with a tool.",
		Tools: []model.ToolSpec{{Name: "read_file", Description: "Read a file.",
			Schema: []byte(`{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]}`)}},
	}
	for i, file := range []string{"a.txt", "notes.md", "util.py"} {
		id := "call_" + strconv.Itoa(i)
		req.Messages = append(req.Messages,
			says(model.User, "Show "+file),
			&model.Message{Role: model.Assistant, Parts: []model.Part{{Kind: model.Call, ID: id, Name: "read_file", Args: `{"path":"` + file + `"}`}}},
			&model.Message{Role: model.User, Parts: []model.Part{{Kind: model.Result, ID: id, Name: "read_file", Text: "empty"}}},
			says(model.Assistant, "It is empty."))
	}
	req.Messages = append(req.Messages, says(model.User, "Show main.go"))
	return req
}
