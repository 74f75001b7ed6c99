//go:build unix

package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"tenon/internal/fleet"
	"tenon/internal/gittest"
	"tenon/model/modeltest"
)

// A cluster is a real Temporal server, a remote for results, and workers that share no folder.
type cluster struct {
	*world
	port, store, results string
	server               *exec.Cmd
}

func newCluster(w *world) *cluster {
	c := &cluster{world: w, port: freePort(w), store: filepath.Join(w.TempDir(), "db"), results: gittest.Folder(w, w.TempDir(), "git init -q --bare .")}
	c.startServer()
	return c
}

func (c *cluster) address() string { return "127.0.0.1:" + c.port }

func (c *cluster) temporal(args ...string) *exec.Cmd {
	cmd := exec.Command(needs(c, "temporal"), args...)
	cmd.Env = []string{"HOME=" + c.home, "TEMPORAL_ADDRESS=" + c.address()}
	return cmd
}

func (c *cluster) startServer() {
	c.server = c.temporal("server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", c.port, "--db-filename", c.store)
	serve(c, c.server, c.port)
}

func (c *cluster) ask(args ...string) string {
	out, err := c.temporal(args...).CombinedOutput()
	if err != nil {
		c.Fatalf("%v: %s", args, out)
	}
	return string(out)
}

// worker returns one, with the address of its metrics.
func (c *cluster) worker(home string, args ...string) (_ *exec.Cmd, address string) {
	cmd := exec.Command(binary, append([]string{"fleet", "worker", "--temporal", c.address(), "--results", c.results}, args...)...)
	cmd.Dir, cmd.Env = home, append(cleanEnv(home, c.world.server.URL), "TENON_TEMPORAL_HEARTBEAT_TIMEOUT=8s")
	_, address, _ = strings.Cut(serve(c, cmd, "working;"), " are at ")
	return cmd, address
}

func (c *cluster) submit(args ...string) *process {
	p := c.commandWithin(10*time.Minute, append([]string{"fleet", "submit", "--temporal", c.address(), "--json"}, args...)...)
	p.Env = append(p.Env, "TENON_TEMPORAL_HEARTBEAT_TIMEOUT=8s")
	c.must(p.Start())
	return p
}

func (c *cluster) tasks(n, repos int, name string) (files []string) {
	urls := make([]string, repos)
	for i := range urls {
		urls[i] = "file://" + gittest.Folder(c, c.TempDir(), "touch a; "+gittest.Commit)
	}
	for i := range n {
		files = append(files, c.task(fmt.Sprint(name, i), urls[i%repos]))
	}
	return files
}

func get(t testing.TB, address string) string {
	response, err := http.Get(address)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

// Each kill comes while the model holds a job's last request, and so mid-job.
func TestJobsEndOnceThoughWorkersAndServerAreKilled(t *testing.T) {
	needs(t, "temporal")
	const count = 200
	c := newCluster(newWorld(t))
	var asked atomic.Int64
	kill, killed := make(chan int64), make(chan struct{})
	c.jobs(2*count+50, func() {
		if n := asked.Add(1); n%int64(count/4) == 0 && n < int64(count) {
			kill <- n
			<-killed
		}
	})
	homes, workers := []string{t.TempDir(), t.TempDir(), t.TempDir()}, make([]*exec.Cmd, 3)
	for i, home := range homes {
		workers[i], _ = c.worker(home, "--jobs", "3")
	}
	p := c.submit(c.tasks(count, count/4, "j")...)
	c.Cleanup(func() { _ = p.Wait() })
	for round := range 3 {
		<-kill
		for i := range round + 1 {
			c.must(workers[i].Process.Kill())
		}
		if round == 1 {
			c.must(c.server.Process.Kill())
			_, _ = c.server.Process.Wait()
			c.startServer()
		}
		for i := range round + 1 {
			workers[i], _ = c.worker(homes[i], "--jobs", "3")
		}
		killed <- struct{}{}
	}
	files, _ := filepath.Glob(filepath.Join(c.home, "j*.json"))
	ends := c.wait(c.submit(append(files, "--wait")...), 0).stdout.String()
	for line := range strings.Lines(ends) {
		end := gjson.Parse(line)
		if got := gittest.Sh(t, c.results, "git log --format='%H %s' "+end.Get("branch").Str); !strings.HasPrefix(got, end.Get("commit").Str+" Job "+end.Get("task_id").Str+"\n") || strings.Count(got, " Job ") != 1 {
			t.Errorf("%s has in the remote:\n%s", line, got)
		}
	}
	refs := strings.Fields(gittest.Sh(t, c.results, "git for-each-ref --format='%(refname)'"))
	if len(refs) != count || strings.Count(ends, "\n") != count || asked.Load() <= int64(count) {
		t.Errorf("%d refs and %d ends, after %d tries", len(refs), strings.Count(ends, "\n"), asked.Load())
	}
}

func TestAWorkersLife(t *testing.T) {
	needs(t, "temporal")
	c := newCluster(newWorld(t))
	home := t.TempDir()
	worker, meters := c.worker(home, "--jobs", "4")
	c.contains(get(t, meters+"/readyz"), "ok")

	// One repository has one job at a time, and a cancellation reaches it.
	hanging, began := say("half"), make(chan struct{})
	hanging.Hang, hanging.Before = true, func() { close(began) }
	c.world.server.Add(hanging)
	files := c.tasks(3, 1, "a")
	first := c.submit("--wait", files[0])
	<-began
	c.jobs(1, nil)
	c.wait(c.submit(files[1]), 0)
	for !strings.Contains(c.ask("workflow", "show", "-w", "job/a1"), "TimerStarted") { // which is its wait
		c.must(t.Context().Err())
	}
	c.contains(get(t, meters+"/metrics"), "tenon_jobs_running 1")
	c.wait(c.submit("--cancel", files[0]), 0)
	c.wait(first, 1)
	c.wait(c.submit("--wait", files[1]), 0)
	c.contains(c.wait(c.submit("--cancel", files[1]), 1).stderr.String(), "no job with the id a1 is running")
	c.contains(get(t, meters+"/metrics"), `tenon_jobs_total{outcome="committed"} 1`)
	if history := c.ask("workflow", "show", "-w", "job/a1", "--detailed"); strings.Contains(history, "own words") || !strings.Contains(history, "committed") {
		t.Error(history)
	}
	c.contains(c.run(2, "fleet", "submit", "--temporal", c.address(), c.task("b", "https://me:word@127.0.0.1/x")).stderr.String(), "holds a login")

	// Schedules follow the repository, and make jobs.
	repo := gittest.Folder(t, t.TempDir(), `mkdir .kaizen; printf 'version: 1\nagents:\n  tidy:\n    cadence: daily\n    cron: 0 3 ? * *\n' > .kaizen/schedule.yml; `+gittest.Commit)
	for range 2 {
		c.contains(c.run(0, "fleet", "schedule", "--temporal", c.address(), "file://"+repo).stdout.String(), "tidy runs at 0 3 ? * * in UTC")
	}
	reply, asked, letGo := held(say("Nothing needs doing."))
	reply.When = "tidy: daily run"
	c.world.server.Add(reply)
	c.ask("schedule", "trigger", "-s", "tenon/"+fleet.RepoKey("file://"+repo)+"/tidy")

	// A worker that is stopped finishes what it has, and leaves no clone.
	<-asked
	c.must(worker.Process.Signal(syscall.SIGTERM))
	letGo()
	c.must(worker.Wait())
	if left, _ := filepath.Glob(home + "/.local/state/tenon/fleet/clones/*"); len(left) > 0 {
		t.Error(left)
	}

	// The server is reached through TLS, with a key.
	proxy, plain := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: c.address()}), new(http.Protocols)
	plain.SetUnencryptedHTTP2(true)
	proxy.Transport = &http.Transport{Protocols: plain}
	front := httptest.NewUnstartedServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer temporal-key-1" {
			t.Error("no key was sent")
		}
		proxy.ServeHTTP(out, r)
	}))
	front.EnableHTTP2 = true
	front.StartTLS()
	defer front.Close()
	c.write("ca.pem", certificateOf(front))
	status := c.runWith([]string{"TEMPORAL_API_KEY=temporal-key-1", "TENON_TEMPORAL_CA=ca.pem"}, 0, "fleet", "status", "--temporal", front.Listener.Addr().String())
	c.contains(status.stdout.String(), "a1: committed", "a0: canceled")
}

func TestALongWaitStaysWithinTemporalsLimits(t *testing.T) {
	needs(t, "temporal")
	c := newCluster(newWorld(t))
	c.worker(t.TempDir(), "--jobs", "2")
	reply, asked, letGo := held(say("Nothing needs doing."))
	defer letGo()
	c.world.server.Add(reply)
	files := c.tasks(2, 1, "a")
	c.wait(c.submit(files[0]), 0)
	<-asked

	// JSON makes six bytes of each of these, so each ask adds over 1 MB to the history.
	task, _ := os.ReadFile(files[1])
	c.must(os.WriteFile(files[1], bytes.Replace(task, []byte("Do it."), bytes.Repeat([]byte("<"), 250_000), 1), 0o600))
	c.wait(c.submit(files[1]), 0)
	describe := func(id, path string) gjson.Result {
		return gjson.Get(c.ask("workflow", "describe", "-w", id, "-o", "json"), path)
	}
	for job := (gjson.Result{}); job.Get("firstRunId").Str == job.Get("execution.runId").Str; {
		if job = describe("job/a1", "workflowExecutionInfo"); job.Get("historySizeBytes").Int() > 10<<20 {
			t.Fatal("the history has grown past the size at which the server warns")
		}
	}

	// The library alone would never send two heartbeats within four fifths of the timeout.
	turn := "repo/" + fleet.RepoKey(gjson.GetBytes(task, "target_repo").Str)
	for last, gap, beats := (time.Time{}), time.Hour, 0; gap > 6*time.Second; {
		if beat := describe(turn, "pendingActivities.0.lastHeartbeatTime").Time(); beat.After(last) {
			gap, last, beats = beat.Sub(last), beat, beats+1
		}
		if beats > 20 {
			t.Fatalf("heartbeats are %v apart", gap)
		}
	}
}

// BenchmarkFleet gives one worker so many jobs at once, each in a repository of its own, with a model that answers at once.
func BenchmarkFleet(b *testing.B) {
	for _, at := range []int{1, 10, 100} {
		b.Run(fmt.Sprint(at), func(b *testing.B) {
			count := max(50, 2*at)
			c := newCluster(&world{b, b.TempDir(), b.TempDir(), modeltest.NewServer()})
			defer c.world.server.Close()
			home := b.TempDir()
			gittest.Sh(b, home, fmt.Sprintf("mkdir -p .config/tenon; echo 'hosts: {wide: {base_url: %q, api: chat, max_concurrent: 100}}' > .config/tenon/config.yaml", c.world.server.URL))
			worker, _ := c.worker(home, "--jobs", fmt.Sprint(at), "--provider", "wide", "--model", "test-model")
			// The first jobs wait for each other, so that as many are in hand as may be.
			var arrived, loaded atomic.Int64
			all := make(chan struct{})
			done := modeltest.Reply{When: `"role":"tool"`, Text: "Done.", Before: func() {
				if arrived.Add(1) == int64(at) {
					loaded.Store(resident(worker.Process.Pid))
					close(all)
				}
				<-all
			}}
			c.world.server.Add(slices.Repeat([]modeltest.Reply{done}, count)...)
			c.world.server.Add(slices.Repeat([]modeltest.Reply{call("sh", `{"command":"echo 1 > done.txt"}`)}, count)...)
			files, began := c.tasks(count, count, "j"), time.Now()
			c.wait(c.submit(append(files, "--wait")...), 0)
			b.ReportMetric(float64(count)/time.Since(began).Minutes(), "jobs/min")
			b.ReportMetric(float64(loaded.Load())/1024, "MB")
		})
	}
}

// resident returns the kB that a process and all below it have for themselves, and so without their programs' code.
func resident(pid int) (kB int64) {
	rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
	_, pss, _ := bytes.Cut(rollup, []byte("\nPss_Anon:"))
	_, _ = fmt.Sscan(string(pss), &kB)
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			pid, _ := strconv.Atoi(child)
			kB += resident(pid)
		}
	}
	return kB
}
