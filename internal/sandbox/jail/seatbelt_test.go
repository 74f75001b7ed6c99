//go:build unix

package jail

import (
	"regexp"
	"strings"
	"testing"

	"tenon/internal/sandbox/plan"
)

func macPlan(offline bool) plan.Plan {
	return plan.Plan{
		Rules: plan.Rules{
			"/private/tmp": plan.Write, "/Users/a": plan.Read, "/Users/a/p": plan.Write, "/Users/a/.ssh": plan.Hidden,
			`/Users/a/odd") (allow default\`: plan.Write,
		},
		Protected: []string{"/Users/a/p/.git/hooks"},
		Agents:    []string{"/private/tmp/agent.sock"}, Sockets: []string{"/Users/a/.ssh/granted.sock"},
		Offline: offline,
	}
}

// The last rule that matches counts, so each of these must follow the one before.
func TestSeatbeltRulesAreInOrder(t *testing.T) {
	rest := SeatbeltProfile(macPlan(true))
	for _, rule := range []string{
		`(deny default)`,
		`(allow file-read-data (subpath "/Users/a"))`,
		`(deny file-write* file-write-data (subpath "/Users/a"))`,
		`(deny file-read-data (subpath "/Users/a/.ssh"))`,
		`(deny network-outbound (remote unix-socket (subpath "/Users/a/.ssh")))`,
		`(allow file-write* file-write-data (subpath "/Users/a/p"))`,
		`(allow network-outbound (remote unix-socket (subpath "/private/tmp")))`,
		`(deny file-write* file-write-data (subpath "/Users/a/p/.git/hooks"))`,
		`(deny file-write-unlink (literal "/Users/a/p/.git"))`,
		`(deny network-outbound (remote unix-socket (path-literal "/private/tmp/agent.sock")))`,
		`(allow network-outbound (remote unix-socket (subpath "/Users/a/.ssh/granted.sock")))`,
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, rule); !found {
			t.Fatalf("%s is missing or too early", rule)
		}
	}
}

func TestSeatbeltNetwork(t *testing.T) {
	for _, offline := range []bool{true, false} {
		profile := SeatbeltProfile(macPlan(offline))
		for _, way := range []string{"(remote ip)", "mDNSResponder"} {
			if strings.Contains(profile, way) == offline {
				t.Errorf("offline is %v, and so is whether the profile has %s", offline, way)
			}
		}
	}
}

func TestSeatbeltPathsStayInTheirStrings(t *testing.T) {
	code := regexp.MustCompile(`"(\\.|[^"\\])*"`).ReplaceAllString(SeatbeltProfile(macPlan(false)), "")
	if strings.Count(code, "(") != strings.Count(code, ")") || strings.ContainsAny(code, `"/`) || strings.Contains(code, "allow default") {
		t.Errorf("without its strings, the profile is:\n%s", code)
	}
}
