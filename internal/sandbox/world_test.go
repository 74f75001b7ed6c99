//go:build linux

package sandbox

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"tenon/internal/places"
	"tenon/internal/sandbox/jail"
	"tenon/internal/workspace"
)

// patience only ends a test that would hang.
const patience = 2 * time.Minute

// A variant is a back end, perhaps as it is on an older kernel.
type variant struct {
	name, backend string
	limit         *int
}

var (
	bubblewrap      = variant{"bubblewrap", "bubblewrap", nil}
	landlock        = variant{"landlock", "landlock", nil}
	bubblewrapAlone = variant{"bubblewrap-alone", "bubblewrap", new(0)}

	current = []variant{bubblewrap, landlock}
	older   = []variant{bubblewrapAlone, {"landlock-4", "landlock", new(4)}, {"landlock-1", "landlock", new(1)}}
	all     = slices.Concat(current, older)
)

// detections has, for each variant, a function that tries it out once.
var detections sync.Map

func (v variant) detect(t testing.TB) Backend {
	t.Helper()
	env := map[string]string{"PATH": os.Getenv("PATH"), jail.ChoiceVariable: v.backend}
	host := jail.Host{Getenv: func(name string) string { return env[name] }, LandlockLimit: v.limit}
	detect, _ := detections.LoadOrStore(v, sync.OnceValues(func() (Backend, error) { return host.Detect(context.Background()) }))
	backend, err := detect.(func() (Backend, error))()
	if err != nil && slices.Contains(strings.Split(os.Getenv(requiredVariable), ","), v.backend) {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	return backend
}

// on runs a test in a new world for each variant. All folders are made before any such
// test runs, as Landlock's rules are made anew when a folder above home changes.
func on(t *testing.T, variants []variant, test func(w *world)) {
	folders := map[variant]string{}
	for _, v := range variants {
		folders[v] = newFolder(t, kit)
	}
	t.Parallel()
	for v, folder := range folders {
		t.Run(v.name, func(t *testing.T) {
			t.Parallel()
			test(newWorld(t, v, folder))
		})
	}
}

func newFolder(t testing.TB, parent string) string {
	t.Helper()
	folder, err := os.MkdirTemp(parent, "w") //nolint:usetesting // t.TempDir is too long for a socket's path
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

// alone is for tests with Unix sockets, which the sandboxes of other tests would hide.
func alone(t *testing.T, variants []variant, test func(w *world)) {
	for _, v := range variants {
		t.Run(v.name, func(t *testing.T) { test(newWorld(t, v, newFolder(t, kit))) })
	}
}

// A world is a home folder with a project in it. Its runner is made for the first
// command; until then, env and root may change. In the paths of its methods, ~ is home.
type world struct {
	testing.TB
	variant
	weaker     []string
	home, root string
	env        map[string]string
	runner     func() *Runner
	// last is the latest command of sh.
	last *Process
}

func newWorld(t testing.TB, v variant, folder string) *world {
	t.Helper()
	w := &world{TB: t, variant: v, weaker: v.detect(t).Weaker}
	var err error
	w.home, err = workspace.Resolve(folder, "home")
	w.check(err)
	w.root = w.path("~/project")
	w.env = map[string]string{
		"HOME": w.home, "PATH": filepath.Dir(probePath()) + ":" + os.Getenv("PATH"), "LC_ALL": "C", jail.ChoiceVariable: v.backend,
		"GIT_CONFIG_NOSYSTEM": "1", "GORACE": "atexit_sleep_ms=0",
	}
	w.write("README", "a project")
	w.write("~/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n")
	w.runner = sync.OnceValue(w.newRunner)
	return w
}

func (w *world) newRunner() *Runner {
	r := New(Options{Places: w.places(), Env: CleanEnv(w.environ(), nil), Saved: w.path("~/.state/tenon/saved")})
	r.cells.host.LandlockLimit = w.limit
	w.Cleanup(func() { w.check(r.Close()) })
	return r
}

func (w *world) places() places.Map {
	m := places.Map{
		Root: w.root, Dir: w.root, Home: w.home, Own: []string{w.path("~/.state/tenon")},
		Getenv: func(name string) string { return w.env[name] },
	}
	if _, err := os.Stat(w.path(".git")); err == nil {
		m.GitDirs = slices.Compact(strings.Split(w.host("git rev-parse --path-format=absolute --git-dir --git-common-dir"), "\n"))
	}
	return m
}

func (w *world) environ() (env []string) {
	for name, value := range w.env {
		env = append(env, name+"="+value)
	}
	return env
}

// admits reports whether the back end names a weakness with these words.
func (w *world) admits(words string) bool {
	return slices.ContainsFunc(w.weaker, func(sentence string) bool { return strings.Contains(sentence, words) })
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) path(name string) string {
	if name = workspace.ExpandHome(w.home, name); filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(w.root, name)
}

func (w *world) write(name, text string) {
	w.Helper()
	w.check(os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	w.check(os.WriteFile(w.path(name), []byte(text), 0o644))
}

// absent is the text of a file that is not there.
const absent = "(absent)"

func (w *world) read(name string) string {
	data, err := os.ReadFile(w.path(name))
	if err != nil {
		return absent
	}
	return string(data)
}

func (w *world) wantFile(name, want string) {
	w.Helper()
	if got := w.read(name); got != want {
		w.Errorf("%s is %q, want %q", name, got, want)
	}
}

func (w *world) hostCommand(script string) *exec.Cmd {
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir, cmd.Env = w.root, w.environ()
	return cmd
}

// host runs a script as the user would, unconfined.
func (w *world) host(script string) string {
	w.Helper()
	output, err := w.hostCommand(script).CombinedOutput()
	if err != nil {
		w.Fatalf("%s: %v\n%s", script, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (w *world) makeRepository() {
	w.Helper()
	w.host("git init -q --template= && mkdir .git/hooks && git add . && git commit -qm first")
}

// listen starts a server on the host, and returns its address.
func (w *world) listen(network, address string) string {
	w.Helper()
	listener, err := net.Listen(network, address)
	w.check(err)
	w.Cleanup(func() { _ = listener.Close() })
	go func() { _ = greet(listener) }()
	return listener.Addr().String()
}

func (w *world) confined(level Level, needs []string) context.Context {
	w.Helper()
	c := Confinement{Level: level}
	for _, need := range needs {
		grant, err := w.runner().options.Places.ParseGrant(need)
		w.check(err)
		c.Grants = append(c.Grants, grant)
	}
	return With(w.Context(), c)
}

// start begins a command as the sh tool does.
func (w *world) start(level Level, command string, needs ...string) *Process {
	w.Helper()
	p, err := w.runner().Start(w.confined(level, needs), command)
	w.check(err)
	return p
}

// sh runs a command until its shell ends.
func (w *world) sh(level Level, command string, needs ...string) result {
	w.Helper()
	p := w.start(level, command, needs...)
	w.last = p
	w.await(p.Exited())
	run := Run{Exit: p.ExitCode(), Output: p.Take()}
	run.Notes = p.Notes(run.Output, run.Exit != 0)
	return result{w, command, run}
}

// verify runs a command as a check does.
func (w *world) verify(level Level, command string, needs ...string) result {
	w.Helper()
	run, err := w.runner().Run(w.confined(level, needs), command, patience)
	w.check(err)
	return result{w, command, run}
}

func (w *world) await(done <-chan struct{}) {
	w.Helper()
	if !WaitFor(w.Context(), done, patience) {
		w.Fatal("the command hangs")
	}
}

// A result is a command's outcome, with assertions on it.
type result struct {
	t       testing.TB
	command string
	Run
}

func (r result) want(holds bool, what string) result {
	r.t.Helper()
	if !holds {
		r.t.Errorf("%.300s\nwant %s; got exit code %d, notes %q and output:\n%.3000s", r.command, what, r.Exit, r.Notes, r.Output)
	}
	return r
}

func (r result) works() result { r.t.Helper(); return r.worksIf(true) }
func (r result) fails() result { r.t.Helper(); return r.worksIf(false) }

func (r result) worksIf(success bool) result {
	r.t.Helper()
	const notFound = 127 // a failure that would prove nothing
	return r.want((r.Exit == 0) == success && r.Exit != notFound, fmt.Sprint("success to be ", success))
}

func (r result) prints(text string) result {
	r.t.Helper()
	return r.want(strings.Contains(string(r.Output), text), fmt.Sprintf("output with %q", text))
}

func (r result) withholds(text string) result {
	r.t.Helper()
	return r.want(!strings.Contains(string(r.Output), text), fmt.Sprintf("output without %q", text))
}

func (r result) notes(text string) result {
	r.t.Helper()
	return r.want(strings.Contains(strings.Join(r.Notes, "\n"), text), fmt.Sprintf("a note with %q", text))
}

// asksFor wants a hint that names exactly these needs.
func (r result) asksFor(needs ...string) {
	r.t.Helper()
	r.notes(`needs ["` + strings.Join(needs, `", "`) + `"]`)
}

func (r result) hasNoNotes() { r.t.Helper(); r.want(len(r.Notes) == 0, "no notes") }

// needs returns what the hints ask for.
func (r result) needs() (needs []string) {
	for _, note := range r.Notes {
		if _, list, ok := strings.Cut(note, `needs ["`); ok {
			list, _, _ = strings.Cut(list, `"]`)
			needs = append(needs, strings.Split(list, `", "`)...)
		}
	}
	return needs
}
