package wire

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"tenon/model"
)

const maxErrorBody = 64 << 10

// httpClient is shared, so that discovery leaves a connection for the first request.
var httpClient = sync.OnceValue(func() *http.Client {
	return &http.Client{
		CheckRedirect: checkRedirect,
		Transport: &http.Transport{
			Proxy:               proxy,
			DialContext:         (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
			TLSHandshakeTimeout: 15 * time.Second,
			ForceAttemptHTTP2:   true,
			HTTP2:               &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
			MaxIdleConnsPerHost: 16,
			IdleConnTimeout:     90 * time.Second,
			DisableCompression:  true, // a compressing proxy holds events back
		},
	}
})

// Loopback reports whether a host name or address means this machine.
func Loopback(host string) bool {
	host = strings.ToLower(strings.TrimSuffix(host, "."))
	ip, _ := netip.ParseAddr(host)
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || ip.IsLoopback() || ip.IsUnspecified()
}

func proxy(req *http.Request) (*url.URL, error) {
	if Loopback(req.URL.Hostname()) {
		return nil, nil
	}
	return http.ProxyFromEnvironment(req)
}

// checkRedirect keeps the key and the conversation on the server that was chosen.
func checkRedirect(req *http.Request, via []*http.Request) error {
	first := via[0]
	if req.URL.Scheme != first.URL.Scheme || req.URL.Host != first.URL.Host || req.Method != first.Method || len(via) > 5 {
		return http.ErrUseLastResponse
	}
	return nil
}

// Fetch returns the JSON document at a path below e's base URL. It posts the
// query if there is one.
func Fetch(ctx context.Context, e model.Endpoint, path string, header http.Header, query Object) (gjson.Result, error) {
	var body net.Buffers
	if query != nil {
		data, err := json.Marshal(query)
		if err != nil {
			return gjson.Result{}, err
		}
		body = net.Buffers{data}
	}
	resp, err := send(ctx, e, path, header, body)
	if err != nil {
		return gjson.Result{}, err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(io.LimitReader(resp.Body, maxEvent))
	if err != nil {
		return gjson.Result{}, newError(e, model.Dropped, 0, err.Error())
	}
	if !gjson.ValidBytes(data) {
		return gjson.Result{}, newError(e, model.Garbled, 0, summary(string(data)))
	}
	return gjson.ParseBytes(data), nil
}

// send returns a response with a status of success, or an error that says why not.
func send(ctx context.Context, e model.Endpoint, path string, header http.Header, body net.Buffers) (*http.Response, error) {
	req, err := newRequest(ctx, e, path, body)
	if err != nil {
		return nil, newError(e, model.NotFound, 0, "the base URL is not valid")
	}
	maps.Copy(req.Header, header)
	resp, err := httpClient().Do(req)
	if err != nil {
		return nil, networkError(e, errors.Unwrap(err)) // without the URL, which may hold secrets
	}
	if resp.StatusCode < http.StatusMultipleChoices {
		return resp, nil
	}
	defer resp.Body.Close()
	if to, err := resp.Location(); err == nil {
		return nil, newError(e, model.Garbled, resp.StatusCode, "it redirects to "+to.Scheme+"://"+to.Host+to.Path)
	}
	text, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody)) // the status says enough if this fails
	return nil, classify(e, resp.StatusCode, resp.Header, string(text))
}

func newRequest(ctx context.Context, e model.Endpoint, path string, body net.Buffers) (*http.Request, error) {
	address, err := url.JoinPath(e.BaseURL, path)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", "tenon")
	if e.Key != "" {
		req.Header.Set("Authorization", "Bearer "+e.Key)
	}
	if body == nil {
		return req, nil
	}
	req.Method = http.MethodPost
	req.Header.Set("Content-Type", "application/json")
	// Never sent, but it lets net/http repeat the request when the server had closed
	// the connection that was reused, as llama.cpp does after a stream.
	req.Header["Idempotency-Key"] = nil
	for _, piece := range body {
		req.ContentLength += int64(len(piece))
	}
	req.GetBody = func() (io.ReadCloser, error) {
		unread := slices.Clone(body)
		return io.NopCloser(&unread), nil
	}
	req.Body, err = req.GetBody()
	return req, err
}

func networkError(e model.Endpoint, err error) error {
	kind := model.Dropped
	if op, ok := errors.AsType[*net.OpError](err); ok && (op.Op == "dial" || op.Op == "proxyconnect") {
		kind = model.Unreachable
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok || errors.Is(err, http.ErrSchemeMismatch) {
		kind = model.Garbled
	}
	return newError(e, kind, 0, err.Error())
}
