package web

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"syscall"
)

// A reach is the host of one request, and whether the user has named it.
type reach struct {
	host  string
	named bool
}

// These ranges are not the public internet, besides those that netip has names for.
const (
	reserved = "0.0.0.0/8 100.64.0.0/10 192.0.0.0/24 198.18.0.0/15 240.0.0.0/4 ::/96 64:ff9b:1::/48 2002::/16 fec0::/10"
	// metadata has the clouds' services that hand out credentials, outside the link-local range.
	metadata = "100.100.100.200/32 168.63.129.16/32 192.0.0.192/32 fd00:ec2::/32 fd20:ce::254/128"
	nat64    = "64:ff9b::/96"
)

func within(ranges string, ip netip.Addr) bool {
	return slices.ContainsFunc(strings.Fields(ranges), func(r string) bool { return netip.MustParsePrefix(r).Contains(ip) })
}

// check refuses a private address unless the user has named the host, and a metadata
// address unless they have named that very address: a name can be made to lead anywhere.
func (r reach) check(ip netip.Addr) error {
	literal, _ := netip.ParseAddr(r.host)
	exact := r.named && literal == ip
	if ip = ip.WithZone("").Unmap(); within(nat64, ip) {
		ip, _ = netip.AddrFromSlice(ip.AsSlice()[12:])
	}
	switch {
	case ip.IsLinkLocalUnicast() || within(metadata, ip):
		if !exact {
			return fmt.Errorf("%s leads to %s, a link-local or cloud metadata address, which is not fetched", r.host, ip)
		}
	case !r.named && (!ip.IsGlobalUnicast() || ip.IsPrivate() || within(reserved, ip)):
		return fmt.Errorf("%s leads to %s, a private address; the user can allow it with the rule fetch(domain:%[1]s)", r.host, ip)
	}
	return nil
}

// guarded makes one request, with no redirect. It checks the address that is really dialled,
// so that a name cannot change its meaning after a check.
func guarded(request *http.Request, r reach) (*http.Response, error) {
	proxy, err := http.ProxyFromEnvironment(request)
	if err != nil {
		return nil, err
	}
	var dialer net.Dialer
	if proxy == nil {
		dialer.Control = func(_, address string, _ syscall.RawConn) error {
			to, err := netip.ParseAddrPort(address)
			if err != nil {
				return err
			}
			return r.check(to.Addr())
		}
	} else {
		// The proxy dials. A name that is unknown here is left to it.
		ips, _ := net.DefaultResolver.LookupNetIP(request.Context(), "ip", r.host)
		for _, ip := range ips {
			if err := r.check(ip.Unmap()); err != nil {
				return nil, err
			}
		}
	}
	transport := http.Transport{Proxy: http.ProxyURL(proxy), DialContext: dialer.DialContext, DisableKeepAlives: true}
	return transport.RoundTrip(request)
}
