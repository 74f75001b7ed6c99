//go:build unix

package e2e

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tenon/internal/fleet"
	"tenon/internal/gittest"
	"tenon/model/modeltest"
)

// These tests open the samples that formats.txtar cannot: those that are stored under a
// digest of a path or an address, or whose effect only a server sees.

// sampleWorld is a repository whose path has no link in it, as the names of some samples come from that.
func sampleWorld(t *testing.T, replies ...modeltest.Reply) *world {
	w := newWorld(t, replies...)
	dir, err := filepath.EvalSymlinks(w.dir)
	w.must(err)
	w.dir = dir
	w.must(os.CopyFS(dir, os.DirFS("testdata/formats/1/fleet")))
	w.shell(gittest.Commit)
	return w
}

// restore puts a sample into the state folder, with this world's paths and any more pairs of old and new.
func (w *world) restore(sample, to string, replacements ...string) {
	data, err := os.ReadFile(filepath.Join("testdata/formats/1", sample))
	w.must(err)
	to = filepath.Join(w.home, ".local/state/tenon", to)
	w.must(os.MkdirAll(filepath.Dir(to), 0o700))
	text := strings.NewReplacer(append(replacements, "/tmp/v1/project", w.dir)...).Replace(string(data))
	w.must(os.WriteFile(to, []byte(text), 0o600))
}

// firstRequest starts a server, and gives the authorization and the body of its first request.
func firstRequest(t *testing.T) (address string, got <-chan string) {
	first := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		select {
		case first <- r.Header.Get("Authorization") + " " + string(body):
		default:
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, first
}

func (w *world) received(got <-chan string, want string) {
	w.Helper()
	if len(got) == 0 {
		w.Fatal("no request came")
	}
	w.contains(<-got, want)
}

func TestSampleOfKeys(t *testing.T) {
	w := sampleWorld(t, say("done"))
	w.restore("keys.json", "keys.json")
	noKeyring := []string{"DBUS_SESSION_BUS_ADDRESS=unix:path=" + w.home + "/no-bus"}
	w.contains(w.run(0, "settings", "key", "list").stdout.String(), "ANTHROPIC_API_KEY: in the keyring", "OPENAI_API_KEY: in the file")
	w.runWith(noKeyring, 0, "run", "--provider", "openai", "task")
	w.contains(w.server.Requests()[0].Header.Get("Authorization"), "Bearer made-up-key")
}

func TestSampleOfALogin(t *testing.T) {
	w := sampleWorld(t)
	address, got := firstRequest(t)
	w.restore("named/login.json", "keys.json", "SERVER", fmt.Sprintf("%.10X", sha256.Sum256([]byte(address))))
	w.run(0, "mcp", "add", "tracker", address)
	_ = w.command("mcp", "list").Run() // that server speaks no MCP
	w.received(got, "Bearer made-up-token")
}

func TestSampleOfTrust(t *testing.T) {
	w := sampleWorld(t, say("done"), say("done"))
	w.must(os.CopyFS(filepath.Join(w.dir, ".tenon/bundles"), os.DirFS("testdata/formats/1/project/.tenon/bundles")))
	w.contains(w.run(0, "run", "task").stderr.String(), "not trusted")
	w.restore("home/consent.json", "consent.json")
	if said := w.run(0, "run", "task").stderr.String(); strings.Contains(said, "not trusted") {
		t.Error(said)
	}
}

func TestSampleOfTheInputHistory(t *testing.T) {
	w := sampleWorld(t)
	w.restore("named/history.json", fmt.Sprintf("history/%.6x.json", sha256.Sum256([]byte(w.dir))))
	s := w.openChat()
	s.press(ctrl('r'))
	s.shows("an earlier line")
}

func TestSampleOfAWorktreesRecord(t *testing.T) {
	w := sampleWorld(t, say("done"))
	w.restore("named/worktree.json", "patches/left.json")
	w.shell(`left=~/.local/state/tenon/worktrees/left/$(basename "$PWD"); git clone -q . "$left"; echo unsaved > "$left/a.txt"`)
	w.contains(w.run(0, "run", "task").stderr.String(), "was killed")
	w.contains(w.shell("cat saved.patch"), "+unsaved")
}

// The sample takes the name of a trial of this run, since that comes from the program's own bytes.
func TestSampleOfATrial(t *testing.T) {
	w := sampleWorld(t, call("give_up", `{"reason":"hard"}`))
	sample, err := filepath.Abs("testdata/formats/1/evaluation")
	w.must(err)
	args := []string{"eval", "--json", "--model", "test-model", "--cases", sample + "/case", "--out", w.home + "/out"}
	w.run(0, args...)
	w.shell("cp '" + sample + "/trial.json' ~/out/trials/*.json")
	trial := w.run(0, args...).lastLine().Get("trials.0.[outcome,done,tokens,session]").Raw
	if trial != `["passed",true,4531,"vlcaunxhxv4m"]` || len(w.server.Requests()) != 1 {
		t.Errorf("the trial is %s after %d requests", trial, len(w.server.Requests()))
	}
}

func TestSamplesOfTheFleet(t *testing.T) {
	w := sampleWorld(t, say("Nothing to do."))
	w.restore("home/fleet.yaml", "../../../.config/tenon/fleet.yaml")
	w.restore("named/served.json", "fleet/schedules/"+fleet.Digest(w.dir)+".json")
	w.run(0, "fleet", "schedule", "--once", w.dir)
	if len(w.server.Requests()) > 0 {
		t.Error("an agent ran for a time that had been served")
	}

	hub, got := firstRequest(t)
	w.restore("named/event.v1.json", "fleet/outbox/"+fleet.Digest(hub+"/progress/")+"/1-sample.v1.json")
	w.restore("task.json", "task.json")
	w.runWith([]string{"TENON_HUB_URL=" + hub}, 1, "fleet", "run", "--task-file", w.home+"/.local/state/tenon/task.json")
	w.contains(w.lastRequest(), "Write the file.")
	w.received(got, `"author":"agent-tidy"`)

	maildir := filepath.Join(w.dir, "mail")
	w.shell("mkdir -p mail/new mail/cur")
	w.write("mail/new/old", "From: a@example.com\nSubject: Out of office\n\nAway.\n")
	w.write("mail/new/later", mails[len(mails)-1][1])
	w.restore("named/cursor.json", "fleet/mail/"+fleet.Digest(w.dir+"\n"+maildir)+"/cursor.json")
	if classes := w.scanMail(nil, "--maildir", maildir); classes != "human-reply " {
		t.Errorf("after the cursor came %q", classes)
	}
	w.contains(w.shell("cat .kaizen/mail/tasks/*"), "Draft an answer.")
}
