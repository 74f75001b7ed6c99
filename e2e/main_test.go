package e2e

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	_ "tenon"
	_ "tenon/internal/cli" // so that a change to the program voids cached test results
	_ "tenon/internal/fleet/mailbox"
	_ "tenon/internal/fleet/temporal"
	_ "tenon/internal/fleet/vault"
	"tenon/internal/gittest"
	_ "tenon/internal/otlp"
)

// binary is the program under test.
var binary string

// goCache lets the Go projects in tests share this build's cache, and goModCache its modules.
var goCache, goModCache string

// raceProgram is much cheaper than -race, which would also compile the browser's and Temporal's libraries anew.
var raceProgram = flag.Bool("race-program", false, "build tenon with the race detector")

func TestMain(m *testing.M) {
	flag.Parse()
	dir, err := os.MkdirTemp("", "tenon-e2e-")
	if err == nil {
		err = build(dir)
	}
	code := 1
	if err == nil {
		code = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, err)
	}
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

func build(dir string) error {
	binary = filepath.Join(dir, "tenon")
	for program, race := range map[string]bool{"tenon": *raceProgram, "tenon-fleet": false} {
		if out, err := exec.Command("go", "build", fmt.Sprint("-race=", race), "-o", dir, "tenon/cmd/"+program).CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
	}
	out, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output()
	goCache, goModCache, _ = strings.Cut(strings.TrimSpace(string(out)), "\n")
	return err
}

// cleanEnv is all that the program gets: nothing of the user's but the PATH.
func cleanEnv(home, modelURL string) []string {
	return append(gittest.Env(),
		"PATH="+filepath.Dir(binary)+string(os.PathListSeparator)+os.Getenv("PATH"),
		"HOME="+home, "TENON_BASE_URL="+modelURL,
		"GOCACHE="+goCache, "GOTOOLCHAIN=local", "GOPROXY=off", "GORACE=halt_on_error=1 atexit_sleep_ms=0",
	)
}
