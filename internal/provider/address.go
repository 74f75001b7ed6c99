package provider

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"strings"

	"tenon/model/wire"
)

// parseBaseURL accepts an address with or without a scheme, a version or the path
// of an API's method. The result has no method and at most one /v1.
func parseBaseURL(address string, p preset) (*url.URL, error) {
	address = strings.TrimSpace(address)
	bare := !strings.Contains(address, "://")
	if bare {
		address = "https://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("the server's address is not an HTTP URL: set --base-url to one such as http://127.0.0.1:8080/v1")
	}
	if bare && nearby(u.Hostname()) {
		u.Scheme = "http"
	}
	u.Path = strings.TrimRight(u.Path, "/")
	for _, method := range []string{"/chat/completions", "/responses", "/messages", "/api/chat"} {
		u.Path = strings.TrimSuffix(u.Path, method)
	}
	for strings.HasSuffix(u.Path, "/v1/v1") {
		u.Path = strings.TrimSuffix(u.Path, "/v1")
	}
	if usual, err := url.Parse(p.url); err == nil && usual.Host == u.Host && strings.HasPrefix(usual.Path, u.Path) {
		u.Path = usual.Path
	}
	return u, nil
}

func sameHost(address string, other *url.URL) bool {
	u, err := parseBaseURL(address, preset{})
	return err == nil && u.Host == other.Host
}

// apiBase returns the address that the adapter for an API adds its path to. An
// OpenAI-style address with a path of its own is taken as it is.
func apiBase(u *url.URL, api string) string {
	base := *u
	switch root := strings.TrimSuffix(u.Path, "/v1"); {
	case api == apiOllama:
		base.Path = strings.TrimSuffix(root, "/api")
	case api == apiMessages, root == "":
		base.Path = root + "/v1"
	}
	return base.String()
}

// shown leaves out the parts of an address that may be secret.
func shown(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	u.User, u.RawQuery = nil, ""
	return u.String()
}

// nearby reports whether a host is on this machine or on a private network.
func nearby(host string) bool {
	ip, err := netip.ParseAddr(host)
	if err == nil {
		return ip.IsPrivate() || ip.IsLinkLocalUnicast() || wire.Loopback(host)
	}
	return wire.Loopback(host) || !strings.Contains(host, ".") || strings.HasSuffix(host, ".local") || strings.HasSuffix(host, ".internal")
}

// ollamaHost reads OLLAMA_HOST, which is often an address to listen on.
func ollamaHost(value string) string {
	if strings.Contains(value, "://") {
		return value
	}
	host, port, err := net.SplitHostPort(strings.TrimRight(value, "/"))
	if err != nil {
		host = strings.Trim(value, "[]/")
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, cmp.Or(port, "11434"))
}
