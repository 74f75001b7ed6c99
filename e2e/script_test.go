package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"tenon/internal/gittest"
	"tenon/model"
	"tenon/model/modeltest"
)

// TestScripts runs testdata/*.txtar. Each has a model server of its own, and
// starts in $WORK with its files. Besides testscript's commands it can use:
//
//	repo                  commit the files as a git repository
//	reply WORD...         add one reply to the model's script; see reply
//	tenon CODE ARG...     run tenon, which must exit with CODE
//	[!] sent N REGEXP     match what request N (from 1; -1 is the last) adds to the conversation
//	[!] body N REGEXP     match the whole of request N
//	examples PAGE         write the files that a page of the docs shows
//	session               set $ID to the id of the newest session
//	requests N            there have been exactly N requests
func TestScripts(t *testing.T) {
	source, _ := filepath.Abs("..")
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			server, home := modeltest.NewServer(), t.TempDir()
			env.Values["server"] = server
			env.Vars = append(env.Vars, cleanEnv(home, server.URL)...)
			env.Vars = append(env.Vars, "URL="+server.URL, "NL=\n", "SOURCE="+source, "GOMODCACHE="+goModCache, "TMPDIR="+t.TempDir())
			env.Defer(func() {
				stopWorkers(home)
				server.Close()
				checkAccepted(t, server)
			})
			return nil
		},
		Condition: func(cond string) (bool, error) { // [lacks:PROGRAM], which CI never does
			_, err := exec.LookPath(strings.TrimPrefix(cond, "lacks:"))
			return err != nil && os.Getenv("TENON_TEST_TOOLS") == "", nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"repo": repo, "examples": examples, "reply": reply, "tenon": tenon, "requests": requests, "session": session,
			"sent": matcher(added), "body": matcher(func(body string) string { return body }),
		},
	})
}

func checkAccepted(t *testing.T, server *modeltest.Server) {
	for i, r := range server.Requests() {
		if r.Refused != "" {
			t.Errorf("a strict server refuses request %d: %s\n%s", i+1, r.Refused, r.Body)
		}
	}
}

func serverOf(ts *testscript.TestScript) *modeltest.Server {
	return ts.Value("server").(*modeltest.Server)
}

func number(ts *testscript.TestScript, text string) int {
	n, err := strconv.Atoi(text)
	ts.Check(err)
	return n
}

func repo(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("sh", "-c", gittest.Commit))
}

// reply takes any number of these, and anything else as a tool's name and its arguments:
//
//	say TEXT | think TEXT | when TEXT | times N | usage INPUT CACHED OUTPUT | cut | status CODE BODY
//	meanwhile FILE TEXT    the user writes a line to FILE while the model thinks
func reply(ts *testscript.TestScript, _ bool, words []string) {
	var r modeltest.Reply
	times := 1
	next := func() (word string) {
		word, words = words[0], words[1:]
		return word
	}
	for len(words) > 0 {
		switch word := next(); word {
		case "say":
			r.Text = next()
		case "think":
			r.Reasoning = next()
		case "usage":
			r.Usage = model.Usage{Input: number(ts, next()), CacheRead: number(ts, next()), Output: number(ts, next())}
		case "when":
			r.When = next()
		case "times":
			times = number(ts, next())
		case "cut":
			r.Stop = model.StopLength
		case "status":
			r.Status, r.Body, r.Header = number(ts, next()), next(), map[string]string{"Retry-After-Ms": "1"}
		case "meanwhile":
			path, text := ts.MkAbs(next()), next()
			r.Before = func() { _ = os.WriteFile(path, []byte(text+"\n"), 0o644) }
		default:
			r.Calls = append(r.Calls, modeltest.Call{Name: word, Args: next()})
		}
	}
	serverOf(ts).Add(slices.Repeat([]modeltest.Reply{r}, times)...)
}

func tenon(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if err := ts.Exec(filepath.Base(binary), args[1:]...); err != nil {
		if _, scanErr := fmt.Sscanf(err.Error(), "exit status %d", &code); scanErr != nil {
			ts.Fatalf("%v", err)
		}
	}
	if code != number(ts, args[0]) {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func session(ts *testscript.TestScript, _ bool, _ []string) {
	tenon(ts, false, []string{"0", "sessions", "list", "--json"})
	ts.Setenv("ID", gjson.Get(ts.ReadFile("stdout"), "0.id").Str)
}

func requests(ts *testscript.TestScript, _ bool, args []string) {
	if got := len(serverOf(ts).Requests()); got != number(ts, args[0]) {
		ts.Fatalf("%d requests, want %s", got, args[0])
	}
}

func matcher(view func(body string) string) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		all, n := serverOf(ts).Requests(), number(ts, args[0])
		if n < 0 {
			n += len(all) + 1
		}
		if n < 1 || n > len(all) {
			ts.Fatalf("there are only %d requests", len(all))
		}
		text := view(all[n-1].Body)
		if regexp.MustCompile("(?m)"+args[1]).MatchString(text) == negated {
			ts.Fatalf("request %d is:\n%s", n, text)
		}
	}
}

// added returns the texts that follow the model's last turn in a Chat Completions request.
func added(body string) string {
	var texts []string
	for _, message := range slices.Backward(gjson.Get(body, "messages").Array()) {
		if message.Get("role").Str == "assistant" {
			break
		}
		texts = slices.Insert(texts, 0, message.Get("content").String())
	}
	return strings.Join(texts, "\n")
}

// examples takes each block of code that has a path on the line above it.
func examples(ts *testscript.TestScript, _ bool, args []string) {
	page := ts.ReadFile(filepath.Join(ts.Getenv("SOURCE"), "docs", args[0]))
	for _, block := range regexp.MustCompile("(?ms)^`(\\S+)`\n```\\w*\n(.*?)^```").FindAllStringSubmatch(page, -1) {
		ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(block[1])), 0o755))
		ts.Check(os.WriteFile(ts.MkAbs(block[1]), []byte(block[2]), 0o644))
	}
}
