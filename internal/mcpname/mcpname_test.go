package mcpname

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "tenon/internal/seeded"
)

func TestNamesAreSafeDistinctAndKeepTheirServer(t *testing.T) {
	accepted := regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)
	names := rapid.StringMatching(`(x{60})?[ab._/é-]{1,4}(--0123abcd)?`)
	rapid.Check(t, func(t *rapid.T) {
		server, one, other := names.Draw(t, "server"), names.Draw(t, "one"), names.Draw(t, "other")
		name := Tool(server, one)
		part, _, _ := Split(name)
		switch {
		case !accepted.MatchString(name):
			t.Fatalf("providers refuse %q", name)
		case one != other && name == Tool(server, other):
			t.Fatalf("both are %q", name)
		case Prefix+part != Server(server) || Respell(name) != name:
			t.Fatalf("%q is not read back", name)
		case !strings.Contains(one, hashMark) && Respell(Server(server)+"__"+one) != name:
			t.Fatalf("the original name does not lead to %q", name)
		}
	})
}
