//go:build unix

package e2e

import (
	"bufio"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"tenon/internal/gittest"
	"tenon/model/modeltest"
)

// jobs lets the model do so many jobs, in any order: each writes a file and says that it is done.
func (w *world) jobs(n int, before func()) {
	for range n {
		w.server.Add(modeltest.Reply{When: `"role":"tool"`, Text: "Done.", Before: before})
	}
	for range n {
		w.server.Add(call("write", `{"path":"done.txt","content":"the transcript's own words"}`))
	}
}

func (w *world) task(id, repo string) string {
	path := filepath.Join(w.home, id+".json")
	w.must(os.WriteFile(path, fmt.Appendf(nil, `{"id":%q,"title":"Job %[1]s","description":"Do it.","target_repo":%q,"verify":"test -s done.txt"}`, id, repo), 0o600))
	return path
}

func (w *world) runWith(env []string, code int, args ...string) *process {
	w.Helper()
	p := w.command(args...)
	p.Env = append(p.Env, env...)
	w.must(p.Start())
	return w.wait(p, code)
}

func TestAHubThatIsDownLosesNothing(t *testing.T) {
	w := newWorld(t)
	gittest.Sh(t, w.dir, "touch a; "+gittest.Commit)
	var status atomic.Int32
	events := make(chan string, 10)
	hub := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); status.Load() == 201 {
			events <- r.Method + " " + r.URL.Path + " " + r.Header.Get("Authorization") + " " + gjson.GetBytes(body, "[event_type,author,detail.metadata.task_id,summary]").Raw
		}
		out.Header().Set("Location", "/elsewhere")
		out.WriteHeader(int(status.Load()))
	}))
	defer hub.Close()
	w.jobs(4, nil)
	for i, code := range []int32{503, 302, 201} {
		status.Store(code)
		env := []string{"TENON_HUB_URL=" + hub.URL, "TENON_HUB_TOKEN=hub-token-123", "XDG_STATE_HOME=" + w.home + "/state [1]"}
		w.runWith(env, 0, "fleet", "run", "--task-file", w.task(fmt.Sprint(i), w.dir))
	}
	w.run(0, "fleet", "run", "--hub", hub.URL, "--no-hub", "--task-file", w.task("quiet", w.dir))
	if len(events) != 3 {
		t.Fatalf("%d events", len(events))
	}
	for i := range 3 {
		w.contains(<-events, fmt.Sprintf(`POST /progress/ Bearer hub-token-123 ["executor_run","agent-default","%d","default: committed`, i))
	}
	b := browse(t, w.serveWeb())
	b.eval(`location.assign([...document.links].find(a => a.innerText == "Fleet"))`)
	b.arrives("article")
	b.shows("4 runs: 4 committed", "tenon/job/quiet")
	b.look("fleet")
}

// The first run is killed by git as soon as that has made the branch, and the second by the hub before it answers.
func TestAKillAfterTheCommitLosesNoRecord(t *testing.T) {
	w := newWorld(t)
	gittest.Sh(t, w.dir, "touch a; "+gittest.Commit)
	bin, keys, victims := t.TempDir(), make(chan string, 9), make(chan *os.Process, 1)
	script := fmt.Sprintf("#!/bin/sh\n%s \"$@\" || exit\ncase \"$*\" in *'update-ref refs/heads/tenon/job/'*) kill -9 $PPID; esac\n", needs(t, "git"))
	w.must(os.WriteFile(filepath.Join(bin, "git"), []byte(script), 0o700))
	hub := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		keys <- r.Header.Get("Idempotency-Key")
		if victim := <-victims; victim != nil {
			_ = victim.Kill()
		}
	}))
	defer hub.Close()
	w.jobs(1, nil)
	args := []string{"fleet", "run", "--hub", hub.URL, "--task-file", w.task("a", w.dir)}
	w.runWith([]string{"PATH=" + bin + ":" + os.Getenv("PATH")}, -1, args...)
	p := w.command(args...)
	w.must(p.Start())
	victims <- p.Process
	close(victims)
	w.wait(p, -1)
	for range 2 {
		w.contains(w.run(0, args...).stdout.String(), "duplicate")
	}
	if lines := gittest.Sh(t, w.dir, "grep -c '\"outcome\":\"committed\"' .kaizen/metrics/default/executions.jsonl"); strings.TrimSpace(lines) != "1" {
		t.Errorf("%s lines of metrics", lines)
	}
	if len(keys) != 2 {
		t.Errorf("the hub was told %d times", len(keys))
	} else if first, second := <-keys, <-keys; first != second {
		t.Errorf("one event has the keys %s and %s", first, second)
	}
}

func freePort(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

// serve starts a program, and returns the line in which it says that it is ready.
func serve(t testing.TB, cmd *exec.Cmd, ready string) (line string) {
	out, in, _ := os.Pipe()
	cmd.Stdout, cmd.Stderr = in, in
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	_ = in.Close()
	t.Cleanup(func() { _, _, _ = cmd.Process.Kill(), cmd.Wait(), out.Close() })
	var said []string
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if said = append(said, lines.Text()); strings.Contains(lines.Text(), ready) {
			go func() { _, _ = io.Copy(io.Discard, out) }()
			return lines.Text()
		}
	}
	t.Fatalf("%s has ended:\n%s", cmd.Path, strings.Join(said, "\n"))
	return ""
}

func TestKeysFromVaultReachTheModelAndNoTool(t *testing.T) {
	program, w := needs(t, "vault"), newWorld(t)
	gittest.Sh(t, w.dir, "touch a; "+gittest.Commit)
	address := "127.0.0.1:" + freePort(t)
	env := []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH"), "VAULT_ADDR=http://" + address, "VAULT_TOKEN=root-token-1234"}
	vault := func(args ...string) *exec.Cmd {
		cmd := exec.Command(program, args...)
		cmd.Env = env
		return cmd
	}
	serve(t, vault("server", "-dev", "-dev-no-store-token", "-dev-root-token-id=root-token-1234", "-dev-listen-address="+address), "Development mode")
	cluster := httptest.NewTLSServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) { // Kubernetes's review of a token
		_, _ = io.WriteString(out, `{"status":{"authenticated":true,"user":{"username":"system:serviceaccount:tenon:worker","uid":"1"}}}`)
	}))
	defer cluster.Close()
	w.must(os.WriteFile(w.home+"/policy", []byte(`path "secret/data/tenon" { capabilities = ["read"] }`), 0o600))
	for _, args := range [][]string{
		{"kv", "put", "secret/tenon", "openai_api_key=model-key-12345", "other=other-value-678"}, {"policy", "write", "keys", w.home + "/policy"}, {"auth", "enable", "kubernetes"},
		{"write", "auth/kubernetes/config", "kubernetes_host=" + cluster.URL, "disable_local_ca_jwt=true", "kubernetes_ca_cert=" + certificateOf(cluster)},
		{"write", "auth/kubernetes/role/worker", "bound_service_account_names=worker", "bound_service_account_namespaces=tenon", "policies=keys"},
	} {
		if out, err := vault(args...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", args, out)
		}
	}
	jwt := accountToken()
	w.must(os.WriteFile(w.home+"/jwt", []byte(jwt), 0o600))
	for i, login := range [][]string{{env[3]}, {"TENON_VAULT_ROLE=worker", "TENON_VAULT_JWT_FILE=" + w.home + "/jwt"}} {
		w.server.Add(call("sh", fmt.Sprintf(`{"command":"env | rev; echo 1 > done.txt; echo 'test %d = 0 || rev ~/jwt' > s; sh s"}`, i)), say("Done."))
		w.runWith(append(login, env[2], "TENON_VAULT_PATH=tenon"), 0, "fleet", "run", "--provider", "openai", "--base-url", w.server.URL, "--api", "chat", "--model", "test-model", "--task-file", w.task(fmt.Sprint(i), w.dir))
		last := w.server.Requests()[2*i+1]
		w.contains(last.Header.Get("Authorization"), "model-key-12345")
		for _, backwards := range []string{"54321-yek", "876-eulav", "4321-nekot", "JicGbhJye"} {
			if strings.Contains(last.Body, backwards) {
				t.Errorf("a command has read %s", backwards)
			}
		}
	}
	w.contains(w.runWith([]string{env[2], "VAULT_TOKEN=wrong", "TENON_VAULT_PATH=tenon"}, 2, "fleet", "run", "--task-file", w.task("2", w.dir)).stderr.String(), "no keys from tenon in Vault")
}

func certificateOf(s *httptest.Server) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw}))
}

func accountToken() string {
	encode := base64.RawURLEncoding.EncodeToString
	claims := `{"iss":"kubernetes/serviceaccount","sub":"system:serviceaccount:tenon:worker","kubernetes.io":{"namespace":"tenon","serviceaccount":{"name":"worker","uid":"1"}}}`
	signed := encode([]byte(`{"alg":"RS256"}`)) + "." + encode([]byte(claims))
	key, _ := rsa.GenerateKey(rand.Reader, 2048)
	digest := sha256.Sum256([]byte(signed))
	signature, _ := key.Sign(rand.Reader, digest[:], crypto.SHA256)
	return signed + "." + encode(signature)
}
