package bench

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"tenon/model"
)

// An Upstream is the model that all agents get.
type Upstream struct {
	URL             *url.URL
	Key, API, Model string
	Window          int
	Price           model.Price
}

// A meter is a proxy that counts one trial's tokens, as the server reports them. It alone has the key.
type meter struct {
	Upstream
	// prefix is unguessable, and starts every path, so that no other program spends the key.
	prefix string
	// limit is in US dollars, and 0 for none. spent is called when it is reached.
	limit float64
	spent func()

	// calls is shared by the requests that are under way.
	calls sync.RWMutex
	mu    sync.Mutex
	reading
}

// A reading counts the requests that reached for the model. Those that were neither answered nor refused
// were called off, and unmetered ones told no usage.
type reading struct {
	asked, answered, unmetered, refused int
	// estimated is the part of tokens that no server reported.
	tokens, estimated int
	cost              float64
	lastRefusal       string
	// ending is the status of the server's last word.
	ending int
}

func (r reading) endsRefused() bool { return r.ending >= http.StatusBadRequest }

// endsDown is true if the request was not to blame for that.
func (r reading) endsDown() bool {
	return r.endsRefused() && !slices.Contains([]int{http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity}, r.ending)
}

func (m *meter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	route, ok := strings.CutPrefix(path.Clean(r.URL.Path), m.prefix)
	route = strings.TrimPrefix(route, "/v1")
	asks := r.Method == http.MethodPost && slices.Contains([]string{"/chat/completions", "/responses", "/messages"}, route)
	body, err := io.ReadAll(r.Body)
	if !ok || err != nil || !asks && route != "/models" && route != "/messages/count_tokens" {
		http.NotFound(w, r)
		return
	}
	m.calls.RLock()
	defer m.calls.RUnlock()
	seen := call{sent: body}
	if asks {
		body = m.level(body, route)
		defer m.count(&seen) // also when the proxy panics, as it does for a reply that is cut off
	}
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	(&httputil.ReverseProxy{
		FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
		Rewrite: func(p *httputil.ProxyRequest) { m.aim(p.Out, route) },
		ModifyResponse: func(reply *http.Response) error {
			seen.status = reply.StatusCode
			reply.Body = struct {
				io.Reader
				io.Closer
			}{io.TeeReader(reply.Body, &seen.body), reply.Body}
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, r *http.Request, err error) {
			if r.Context().Err() == nil {
				seen.status = http.StatusBadGateway
			}
			http.Error(w, err.Error(), http.StatusBadGateway)
			seen.body.WriteString(err.Error())
		},
	}).ServeHTTP(w, r)
}

type call struct {
	// status is 0 if the agent left before the server answered.
	status int
	sent   []byte
	body   bytes.Buffer
}

func (m *meter) aim(out *http.Request, route string) {
	to := m.URL
	if strings.Trim(to.Path, "/") == "" || m.API == "messages" && !strings.HasSuffix(to.Path, "/v1") {
		to = to.JoinPath("v1")
	}
	out.URL.Scheme, out.URL.Host, out.Host = to.Scheme, to.Host, ""
	out.URL.Path, out.URL.RawPath = path.Join("/", to.Path, route), ""
	for _, name := range []string{"Authorization", "X-Api-Key", "Accept-Encoding"} { // the transport then unpacks the reply
		out.Header.Del(name)
	}
	if m.Key != "" && m.API == "messages" {
		out.Header.Set("X-Api-Key", m.Key)
	} else if m.Key != "" {
		out.Header.Set("Authorization", "Bearer "+m.Key)
	}
}

// level gives every request the same model, and asks for the usage that a chat stream leaves out by default.
func (m *meter) level(body []byte, route string) []byte {
	var fields map[string]json.RawMessage
	if json.Unmarshal(body, &fields) != nil || fields == nil {
		return body
	}
	fields["model"], _ = json.Marshal(m.Model)
	if route == "/chat/completions" && string(fields["stream"]) == "true" {
		fields["stream_options"] = json.RawMessage(`{"include_usage":true}`)
	}
	body, _ = json.Marshal(fields) // they have come from JSON
	return body
}

func (m *meter) count(c *call) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.asked++
	if m.ending = cmp.Or(c.status, m.ending); c.status >= http.StatusBadRequest {
		m.refused, m.lastRefusal = m.refused+1, fmt.Sprintf("HTTP %d %s", c.status, &c.body)
		return
	} else if c.status != 0 {
		m.answered++
	}
	u := usageIn(c.body.String())
	if u == (model.Usage{}) { // or cutting a reply short would cost nothing
		u = model.Usage{Input: model.Tokens(string(c.sent)), Output: strings.Count(c.body.String(), "data:")}
		m.unmetered, m.estimated = m.unmetered+1, m.estimated+u.Input+u.Output
	}
	m.tokens, m.cost = m.tokens+u.Prompt()+u.Output, m.cost+m.Price.Cost(u)
	if m.limit > 0 && m.cost >= m.limit {
		m.spent()
	}
}

// read is for when the server has been stopped.
func (m *meter) read() reading {
	m.calls.Lock()
	defer m.calls.Unlock()
	return m.reading
}

// usageIn reads a reply of any of the three APIs, streamed or not. A stream's counts are totals so far.
func usageIn(reply string) (u model.Usage) {
	documents := []string{reply}
	if !gjson.Valid(reply) {
		documents = strings.Split(reply, "\n")
	}
	for _, document := range documents {
		for _, usage := range gjson.GetMany(strings.TrimPrefix(document, "data:"), "usage", "message.usage", "response.usage") {
			n := func(path string) int { return int(usage.Get(path).Int()) }
			within := n("prompt_tokens_details.cached_tokens") + n("input_tokens_details.cached_tokens")
			u.Input = max(u.Input, n("prompt_tokens")+n("input_tokens")-within)
			u.CacheRead = max(u.CacheRead, within+n("cache_read_input_tokens"))
			u.CacheWrite = max(u.CacheWrite, n("cache_creation_input_tokens"))
			u.Output = max(u.Output, n("completion_tokens")+n("output_tokens"))
		}
	}
	return u
}
