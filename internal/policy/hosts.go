package policy

import (
	"errors"
	"net"
	"slices"
	"strings"

	"tenon/internal/policy/argv"
)

const domainPrefix = "domain:"

func (j *judgement) addHost(subject, host string) {
	s := &step{subject: subject, class: Risky, why: "uses the network", remote: true, fetches: true, host: plainHost(host)}
	if s.host != "" {
		s.why += " to reach " + s.host
	}
	j.add(s)
}

// plainHost returns a host in lower case, without a port, brackets or a final dot.
func plainHost(host string) string {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	return strings.ToLower(strings.TrimSuffix(strings.Trim(host, "[]"), "."))
}

// parseDomain returns the host in the specifier of a fetch rule. It may have one star.
func parseDomain(specifier string) (string, error) {
	written, ok := strings.CutPrefix(specifier, domainPrefix)
	written = strings.TrimSpace(written)
	_, _, noPort := net.SplitHostPort(written)
	host := plainHost(written)
	if !ok || host == "" || noPort == nil || strings.ContainsAny(host, "/@ \t\n") || strings.Count(host, "*") > 1 {
		return "", errors.New("name a host with no scheme, port or path, as in fetch(domain:example.com) or fetch(domain:*.example.com)")
	}
	return host, nil
}

// matchesHost reports whether a rule covers a host. A wide match also counts the
// hosts below the rule's, and one that is not known.
func (r Rule) matchesHost(host string, wide bool) bool {
	if host == "" {
		return wide
	}
	return argv.List(r.host).Matches(host) || wide && strings.HasSuffix(host, "."+r.host)
}

// namesHost reports whether an allow rule or an approval is for just this host.
func (j *judgement) namesHost(host string) bool {
	return host != "" && slices.ContainsFunc(slices.Concat(j.Allow, j.approved), func(r Rule) bool {
		return r.family == familyFetch && r.exact() && r.host == plainHost(host)
	})
}
