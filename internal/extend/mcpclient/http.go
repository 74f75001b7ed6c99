package mcpclient

import (
	"errors"
	"maps"
	"net/http"
	"net/url"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// remote returns the transport to a server's address. OAuth is left out if the user has given a token.
func remote(c Config, oauth auth.OAuthHandler) mcp.Transport {
	address, _ := url.Parse(c.URL) // resolve has checked it
	with := withHeaders{address, http.Header{}}
	for name, value := range c.Headers {
		with.headers.Set(name, value)
	}
	client := &http.Client{Transport: plainExpiry{with}}
	if c.Type == "sse" {
		return &mcp.SSEClientTransport{Endpoint: c.URL, HTTPClient: client, MaxEventSize: longestMessage}
	}
	if with.headers.Get("Authorization") != "" {
		oauth = nil
	}
	return &mcp.StreamableClientTransport{Endpoint: c.URL, HTTPClient: client, OAuthHandler: oauth, MaxEventSize: longestMessage}
}

// withHeaders adds the user's headers, which often hold a key, and so reaches no other host.
type withHeaders struct {
	server  *url.URL
	headers http.Header
}

func (w withHeaders) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Host != w.server.Host || r.URL.Scheme != w.server.Scheme && r.URL.Scheme != "https" {
		return nil, errors.New("the server points to another host, " + r.URL.Host + "; if you trust that, put it in the url")
	}
	r = r.Clone(r.Context())
	maps.Copy(r.Header, w.headers)
	return http.DefaultTransport.RoundTrip(r)
}

// plainExpiry drops the body of the 404 by which a server says that a session is over. Most put a
// JSON-RPC error there, and the library would take that for the answer and go on with the session.
type plainExpiry struct{ next http.RoundTripper }

func (p plainExpiry) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := p.next.RoundTrip(r)
	if err == nil && response.StatusCode == http.StatusNotFound && r.Header.Get("Mcp-Session-Id") != "" {
		_ = response.Body.Close()
		response.Body, response.ContentLength = http.NoBody, 0
	}
	return response, err
}
