package hint

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tenon/internal/sandbox/procfs"
)

// usualPorts are those that clients take without naming them.
func usualPorts() map[string]int {
	return map[string]int{"postgres": 5432, "psql": 5432, "mysql": 3306, "redis": 6379, "mongo": 27017, "http://localhost/": 80}
}

// ports returns the local ports to which the command seems to have failed to connect.
func (e evidence) ports() (named []int) {
	if !e.says("refused", "connect", "permission denied") && len(e.Output) > 0 {
		return nil
	}
	address := regexp.MustCompile(`(?i)(?:localhost|127\.0\.0\.1|::1\]?|\bport|\s-p)["')]*[\s:=,/]+(\d{2,5})\b`)
	for _, match := range address.FindAllStringSubmatch(e.text+"\n"+e.Command, -1) {
		port, _ := strconv.Atoi(match[1])
		named = append(named, port)
	}
	for word, port := range usualPorts() {
		if e.says("refused") && strings.Contains(e.lower+e.Command, word) {
			named = append(named, port)
		}
	}
	return named
}

func (e evidence) port() string {
	named := e.ports()
	if named == nil {
		return ""
	}
	host := slices.Collect(maps.Values(procfs.TCPServers()))
	for _, port := range named {
		switch onHost := slices.Contains(host, port); {
		case onHost && e.Plan.Offline && !slices.Contains(e.Plan.Ports, port):
			return ask(fmt.Sprintf("port %d of this machine", port), fmt.Sprintf("port:%d", port))
		case !onHost && !e.Plan.Offline && slices.Contains(procfs.PortsBeside(e.Mark), port):
			return fmt.Sprintf(`the server on port %d is on the sandbox's private loopback, and this command on the machine's; `+
				`stop the server and start it again with needs ["network"]`, port)
		}
	}
	return ""
}

func (e evidence) network() string {
	if e.Plan.Offline && e.says("could not resolve", "couldn't resolve", "name resolution", "name or service not known",
		"nodename nor servname", "no such host", "dial udp", "dial tcp: lookup", "eai_again", "enotfound", "enetunreach",
		"network is unreachable", "failed to lookup address", "unknownhostexception", "temporary failure resolving",
		"unable to resolve host") {
		return ask("the network", "network")
	}
	return ""
}
