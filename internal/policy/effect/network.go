package effect

import (
	"cmp"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"tenon/internal/policy/argv"
)

const network = "uses the network"

// A fetcher is a program that opens the addresses in its operands.
type fetcher struct {
	names  argv.List
	valued argv.List
	// output flags name files to write, and detour flags can change where it connects.
	output, detour argv.List
	// hostFirst is set if only the first operand is an address.
	hostFirst bool
}

var fetchers = []fetcher{
	{names: "curl", output: "-o -D -c --output --dump-header --cookie-jar --output-dir",
		valued: `-o -D -c -X -H -d -F -T -u -A -b -e -m -w -r -x -K --output --dump-header --cookie-jar --output-dir --request
			--header --data-raw --data-binary --data-urlencode --json --form --upload-file --user-agent --max-time
			--connect-timeout --write-out --retry-delay --retry-max-time --cacert --max-redirs`,
		detour: "-x -K --proxy --preproxy --socks4 --socks5-hostname --config --resolve --connect-to --unix-socket --url --doh-url"},
	{names: "wget", output: "-O -o -P --output-document --output-file --directory-prefix",
		valued: "-O -o -P -T -t -e -i --output-document --output-file --directory-prefix --header --post-data --timeout --tries",
		detour: "-e -i --execute --input-file --config"},
	{names: "nc ncat netcat telnet ping", valued: "-w -c -W -q -x -e", detour: "-x -e -U --proxy --exec --sh-exec", hostFirst: true},
	{names: "http https xh", hostFirst: true, detour: "--proxy"},
}

// fetches handles the network clients, which are ordinary while they stay on loopback.
func (c *call) fetches() bool {
	i := slices.IndexFunc(fetchers, func(f fetcher) bool { return f.names.Has(c.name) })
	if i < 0 {
		return false
	}
	f := fetchers[i]
	// --head is a flag of its own, and would be taken for short of --header.
	o := argv.Parse(argv.Without(c.args, "--head", 0), f.valued)
	addresses := argv.Without(o.Operands, "GET POST PUT PATCH DELETE HEAD", 0)
	if f.hostFirst {
		addresses = addresses[:min(1, len(addresses))]
	}
	if far := slices.DeleteFunc(addresses, isLoopback); len(far) > 0 || o.Has(f.detour) {
		c.Risk = network
		c.kindOf(0)
	}
	c.touch(Overwrite, o.Values(f.output)...)
	for _, flag := range o.Flags {
		if _, file, ok := strings.Cut(flag.Value, "@"); ok || argv.List("-T -K --upload-file --post-file --body-file").Has(flag.Name) {
			c.touch(Read, cmp.Or(file, flag.Value))
		}
	}
	for _, address := range o.Operands {
		if file, ok := strings.CutPrefix(address, "file://"); ok {
			c.touch(Read, file)
		}
	}
	return true
}

func isLoopback(address string) bool {
	address = strings.ReplaceAll(address, argv.Some, "0")
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	// What follows the host does not matter, and may be unknown.
	scheme, rest, _ := strings.Cut(address, "://")
	host, _, _ := strings.Cut(rest, "/")
	u, err := url.Parse(scheme + "://" + host)
	if err != nil || !argv.Known(host) || u.Host == "" {
		return false
	}
	ip, err := netip.ParseAddr(u.Hostname())
	return argv.List("localhost *.localhost").Matches(u.Hostname()) || u.Hostname() == "" ||
		err == nil && (ip.IsLoopback() || ip.IsUnspecified())
}
