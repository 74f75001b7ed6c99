//go:build linux

package sandbox

// The tests of this package are the conformance suite. They run real commands through a
// Runner, on each back end, in a scratch home folder and against servers of their own.

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const (
	// requiredVariable names the back ends whose absence is a failure.
	requiredVariable = "TENON_TEST_BACKENDS"
	// kitVariable hands the kit on to the plain user's run.
	kitVariable = "TENON_TEST_KIT"
	// scratch is a temp folder other than /tmp, which most tests leave as a user has it.
	scratch = "/var/tmp"
)

// kit is a folder that the plain user can write too. It holds the worlds, and this program as "probe".
var kit = os.Getenv(kitVariable)

func TestMain(m *testing.M) {
	var err error
	switch {
	case filepath.Base(os.Args[0]) == "probe" && !strings.HasPrefix(os.Args[1], "-test."):
		err = probe(os.Args[1], os.Args[2:])
	case kit != "":
		m.Run()
	default:
		err = withKit(func() { m.Run() })
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func probePath() string { return filepath.Join(kit, "bin", "probe") }

func withKit(run func()) (err error) {
	if kit, err = os.MkdirTemp(scratch, "kit"); err != nil {
		return err
	}
	defer os.RemoveAll(kit)
	if err := os.Chmod(kit, 0o777|os.ModeSticky); err != nil {
		return err
	}
	if err := copyFile(fmt.Sprintf("/proc/%d/exe", os.Getpid()), probePath()); err != nil {
		return err
	}
	run()
	return nil
}

func copyFile(from, to string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o755)
}

// TestAsPlainUser runs the whole suite again.
func TestAsPlainUser(t *testing.T) {
	_ = seedGoCache() // the plain user cannot read root's cache, and TestGoTest reports the error
	t.Log(asPlainUser(t, "-test.v="+fmt.Sprint(testing.Verbose()), "-test.timeout="+flag.Lookup("test.timeout").Value.String()))
}

// asPlainUser runs this program as nobody, and returns its output.
func asPlainUser(t testing.TB, args ...string) string {
	t.Helper()
	if os.Geteuid() != 0 {
		t.Skip("this is a plain user already")
	}
	const nobody = 65534
	cmd := exec.CommandContext(t.Context(), probePath(), args...)
	cmd.Dir, cmd.SysProcAttr = kit, &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), kitVariable + "=" + kit, requiredVariable + "=" + os.Getenv(requiredVariable)}
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return string(output)
}
