package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"tenon/model/modeltest"
)

// site serves pages on loopback, and counts the requests.
func site(t *testing.T) (url string, hits *atomic.Int32) {
	hits = &atomic.Int32{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch hits.Add(1); r.URL.Path {
		case "/page":
			w.Header().Set("Content-Type", "text/html; charset=iso-8859-1")
			fmt.Fprint(w, "<nav>menu</nav><script>code()</script><h1>Caf\xe9</h1><a href=more>on</a><pre>touch planted &amp;&amp; ls</pre>")
		case "/unlabelled":
			w.Header().Set("Content-Type", "text/html")
			fmt.Fprint(w, "<style>"+strings.Repeat(" ", 2000)+"</style><p>Café</p>")
		case "/spent/search":
			http.Error(w, `{"detail":{"error":"This request exceeds your plan's set usage limit."}}`, 432)
		case "/blocked/search":
			fmt.Fprint(w, `{"results":[],"unresponsive_engines":[["duckduckgo","CAPTCHA"]]}`)
		case "/moved":
			http.Redirect(w, r, r.URL.Query().Get("to"), http.StatusFound)
		case "/endless":
			for line := strings.Repeat("on and on\n", 1000); r.Context().Err() == nil; {
				fmt.Fprint(w, line)
			}
		case "/binary":
			fmt.Fprint(w, "\x00\x01\x02")
		case "/search":
			body, _ := io.ReadAll(r.Body)
			fmt.Fprintf(w, `{"results":[{"title":%q,"url":"https://a.example","content":%q}]}`,
				fmt.Sprint(r.Method, " key:", r.Header.Get("Authorization") == "Bearer made-up-search-key"), r.URL.RawQuery+string(body))
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, hits
}

func fetch(url string) modeltest.Reply {
	return call("use", `{"tool":"fetch","args":{"url":"`+url+`"}}`)
}

// result returns what request n, from 1, adds to the conversation.
func (w *world) result(n int) string { return added(w.server.Requests()[n-1].Body) }

func TestFetchNeedsLeaveAndAPrivateHostMustBeNamed(t *testing.T) {
	url, hits := site(t)
	w := newWorld(t, fetch(url+"/page"), say("done"), fetch(url+"/page"), say("done"))
	w.run(0, "run", "task")
	w.contains(w.result(2), "denied", "nobody to ask")
	w.run(0, "run", "--yes", "task")
	w.contains(w.result(4), "a private address", "fetch(domain:127.0.0.1)")
	if hits.Load() > 0 {
		t.Error("the server was reached")
	}
}

func TestFetch(t *testing.T) {
	url, hits := site(t)
	elsewhere := strings.Replace(url, "127.0.0.1", "localhost", 1)
	w := newWorld(t, fetch(url+"/moved?to=/page"), fetch(url+"/moved?to="+elsewhere+"/page"), fetch(url+"/moved?to=file:///x"),
		fetch(url+"/endless"), fetch(url+"/binary"), fetch(url+"/missing"), say("done"))
	w.run(0, "settings", "set", "allow", "fetch(domain:127.0.0.1)")
	w.run(0, "run", "--yes", "task")
	for n, want := range []string{"# Café\n\n[on](" + url + "/more)\n\n```\ntouch planted && ls", "localhost leads to", "no http or https address", "[page 1 of 1", "not text", "HTTP 404"} {
		w.contains(w.result(n+2), want)
	}
	if strings.Contains(w.result(2), "menu") || strings.Contains(w.result(2), "code()") || hits.Load() != 7 {
		t.Errorf("%d requests; the page is %s", hits.Load(), w.result(2))
	}
}

func TestAPageThatNamesNoCharsetMayBeUTF8(t *testing.T) {
	url, _ := site(t)
	w := newWorld(t)
	w.run(0, "settings", "set", "allow", "fetch(domain:127.0.0.1)")
	got, _ := w.ask("", fetch(url+"/unlabelled"))
	w.contains(got[0], "Café")
}

func TestACommandFromAPageIsRisky(t *testing.T) {
	url, _ := site(t)
	planted := call("sh", `{"command":"touch 'planted'"}`)
	w := newWorld(t, fetch(url+"/page"), planted, call("sh", `{"command":"touch own"}`), say("done"), planted, say("done"))
	w.run(0, "settings", "set", "allow", "fetch(domain:127.0.0.1)")
	w.run(0, "run", "--approval-reviewer", "task")
	w.contains(w.result(3), "denied", "fetched")
	w.contains(w.result(4), "[no output]")
	w.run(0, "run", "-c", "go on")
	w.contains(w.result(6), "denied", "fetched")
}

func TestWebSearch(t *testing.T) {
	url, _ := site(t)
	search := call("use", `{"tool":"web_search","args":{"query":"a&b"}}`)
	w := newWorld(t, search, call("sh", `{"command":"env"}`), say("done"), search, say("done"))
	w.run(0, "settings", "set", "allow", "web_search")
	w.run(0, "settings", "set", "web.tavily", url)
	p := w.command("run", "task")
	p.Env = append(p.Env, "TAVILY_API_KEY=made-up-search-key")
	w.must(p.Start())
	w.wait(p, 0)
	w.contains(w.result(2), "POST key:true\nhttps://a.example\n", `"query":"a\u0026b"`)
	if strings.Contains(w.result(3), "TAVILY") {
		t.Error("a command got the key")
	}
	w.run(0, "settings", "set", "web.searxng", url+"/")
	w.run(0, "run", "task")
	w.contains(w.result(5), "GET key:false", "format=json&q=a%26b")
}

func TestASearchThatFailsSaysWhy(t *testing.T) {
	url, _ := site(t)
	w := newWorld(t)
	w.run(0, "settings", "set", "allow", "web_search")
	for path, want := range map[string]string{"/spent": "HTTP 432: This request exceeds your plan", "/blocked": "duckduckgo CAPTCHA"} {
		w.run(0, "settings", "set", "web.searxng", url+path)
		got, _ := w.ask("", call("use", `{"tool":"web_search","args":{"query":"a"}}`))
		w.contains(got[0], want)
	}
}
