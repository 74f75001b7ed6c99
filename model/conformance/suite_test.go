package conformance

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"tenon/model"
	"tenon/model/anthropic"
	"tenon/model/modeltest"
	"tenon/model/ollama"
	"tenon/model/openai"
)

type adapter struct {
	name, path string
	new        func(model.Endpoint) model.Model
}

var (
	chat      = adapter{"chat", "/v1", openai.NewChat}
	responses = adapter{"responses", "/v1", openai.NewResponses}
	messages  = adapter{"messages", "/v1", anthropic.New}
	native    = adapter{"ollama", "", ollama.New}
	adapters  = []adapter{chat, responses, messages, native}
)

const key = "sk-test-0123456789"

var tools = []model.ToolSpec{
	{Name: "read", Description: "Read a file.", Schema: []byte(`{"type":"object","properties":{"path":{"type":"string"}}}`)},
	{Name: "sh", Description: "Run a command.", Schema: []byte(`{"type":"object","properties":{"command":{"type":"string"}}}`)},
}

type reply = modeltest.Reply

// A talk is a conversation with a scripted server.
type talk struct {
	*testing.T
	*modeltest.Server
	model.Request
	adapter  adapter
	endpoint model.Endpoint // can be changed up to the first request
	model    model.Model

	// What the last request streamed, less what a retry voided.
	text, reasoning string
	retries         []model.Retry
}

func start(t *testing.T, a adapter, replies ...reply) *talk {
	server := modeltest.NewServer(replies...)
	t.Cleanup(server.Close)
	return &talk{
		T: t, Server: server, adapter: a,
		Request:  model.Request{System: "Be brief.", Tools: tools, Messages: []*model.Message{user("hi")}},
		endpoint: model.Endpoint{Host: "test", BaseURL: server.URL + a.path, Model: "m", Key: key, KeyName: "TEST_KEY"},
	}
}

// each runs a test once for every adapter, side by side.
func each(t *testing.T, test func(*talk), replies ...reply) {
	eachInTurn(t, func(c *talk) {
		c.Parallel()
		test(c)
	}, replies...)
}

// eachInTurn is for property tests, which cannot run side by side.
func eachInTurn(t *testing.T, test func(*talk), replies ...reply) {
	for _, a := range adapters {
		t.Run(a.name, func(t *testing.T) { test(start(t, a, replies...)) })
	}
}

func user(text string, images ...model.Image) *model.Message {
	return &model.Message{Role: model.User, Parts: []model.Part{{Kind: model.Text, Text: text, Images: images}}}
}

func (c *talk) try() (model.Reply, error) {
	if c.model == nil {
		c.model = model.Harden(c.adapter.new(c.endpoint), c.endpoint)
	}
	c.text, c.reasoning, c.retries = "", "", nil
	return c.model.Stream(c.Context(), c.Request, func(d model.Delta) {
		c.text, c.reasoning = c.text+d.Text, c.reasoning+d.Reasoning
		if d.Retry != nil {
			c.text, c.reasoning, c.retries = "", "", append(c.retries, *d.Retry)
		}
	})
}

// step gets a reply, and adds it and an answer to it to the history.
func (c *talk) step(images ...model.Image) model.Reply {
	c.Helper()
	r, err := c.try()
	if err != nil {
		c.Fatal(err)
	}
	answer := &model.Message{Role: model.User}
	for _, call := range r.Calls() {
		answer.Parts = append(answer.Parts, model.Part{Kind: model.Result, ID: call.ID, Name: call.Name, Images: images})
	}
	if answer.Parts == nil {
		answer = user("go on", images...)
	}
	c.Messages = append(c.Messages, &r.Message, answer)
	return r
}

// goOn checks that the strict server takes the history at once, and returns the request.
func (c *talk) goOn() gjson.Result {
	c.Helper()
	c.Add(reply{Text: "fine"})
	c.step()
	if len(c.retries) > 0 {
		c.Errorf("the history needed retries: %v", c.retries)
	}
	return c.sent()
}

// fails checks the kind of the next request's error, and returns its message.
func (c *talk) fails(kind model.Failure) string {
	c.Helper()
	_, err := c.try()
	if model.FailureOf(err) != kind {
		c.Fatalf("got the error %v, want one that says %q", err, kind)
	}
	return err.Error()
}

// sent returns the body of the last request.
func (c *talk) sent() gjson.Result {
	requests := c.Requests()
	return gjson.Parse(requests[len(requests)-1].Body)
}

// has checks the JSON at paths in the last request. An empty value means absent.
func (c *talk) has(pathsAndValues ...string) {
	c.Helper()
	for pair := range slices.Chunk(pathsAndValues, 2) {
		if got := c.sent().Get(pair[0]).Raw; got != pair[1] {
			c.Errorf("%s is %s, want %s", pair[0], got, pair[1])
		}
	}
}

func equal[T any](t interface {
	Helper()
	Errorf(string, ...any)
}, got, want T,
) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

// outline gives each part of a reply as one string.
func outline(r model.Reply) []string {
	var parts []string
	for _, p := range r.Parts {
		switch {
		case p.Fault != "":
			parts = append(parts, "faulty "+p.Name+p.Args)
		case p.Kind == model.Call:
			parts = append(parts, p.Name+p.Args)
		default:
			parts = append(parts, string(p.Kind)+": "+p.Text)
		}
	}
	return parts
}

// sse returns a reply made of the given events.
func sse(events ...string) reply {
	return reply{Body: "data: " + strings.Join(events, "\n\ndata: ") + "\n\n"}
}

func refusal(status int, message string) reply {
	return reply{Status: status, Body: `{"error":{"message":` + string(gjson.AppendJSONString(nil, message)) + `}}`}
}

func calls(namesAndArgs ...string) []modeltest.Call {
	var list []modeltest.Call
	for pair := range slices.Chunk(namesAndArgs, 2) {
		list = append(list, modeltest.Call{Name: pair[0], Args: pair[1]})
	}
	return list
}
