// Package web is the browser's front end. Each open page has a chat of its own here, and is sent
// HTML for whatever has changed, so that its script knows nothing of sessions.
package web

import (
	"context"
	"embed"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"

	"tenon/internal/app"
	"tenon/internal/chat"
	"tenon/internal/fleet"
	"tenon/internal/loopback"
	"tenon/internal/memory/digest"
	"tenon/internal/page"
)

//go:embed static
var static embed.FS

// maxRequestBytes bounds a message with its pictures, which base64 makes a third larger.
const maxRequestBytes = 28 << 20

// Options say what is served.
type Options struct {
	// Site is configured. New sessions start in its folder, with its flags.
	Site *app.Site
	// All lists the sessions of every project.
	All bool
	// Watch, if set, is the one session that is shown, and nothing can be sent.
	Watch string
}

// A Server serves the pages until it is closed.
type Server struct {
	Options
	at   *loopback.Server
	stop context.CancelFunc
	// closing is closed when pages are to be sent what is left.
	closing chan struct{}
	tabs    sync.WaitGroup
	list    listing
	drafts  drafts
}

// Serve starts to serve on a listener, which it then owns.
func Serve(at *loopback.Server, o Options) *Server {
	ctx, stop := context.WithCancel(context.Background())
	s := &Server{Options: o, at: at, stop: stop, closing: make(chan struct{}), drafts: drafts{byPage: map[string]chat.Options{}}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", s.shell)
	mux.HandleFunc("GET /socket", s.socket)
	mux.Handle("GET /static/", http.FileServerFS(static))
	mux.HandleFunc("GET /static/base.css", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/css")
		_, _ = w.Write([]byte(page.BaseStyle))
	})
	if o.Watch == "" {
		mux.HandleFunc("GET /memory", s.memory)
		mux.HandleFunc("GET /board", s.board)
		mux.HandleFunc("GET /fleet", s.fleet)
	}
	at.Serve(ctx, mux)
	return s
}

// Close gives the open pages a moment to get the last events.
func (s *Server) Close() {
	s.at.Close()
	close(s.closing)
	defer time.AfterFunc(time.Second, s.stop).Stop()
	s.tabs.Wait()
	s.stop()
}

func (s *Server) socket(w http.ResponseWriter, r *http.Request) {
	s.tabs.Add(1)
	defer s.tabs.Done()
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(maxRequestBytes)
	s.serveTab(r.Context(), conn, r.URL.Query())
}

func (s *Server) memory(w http.ResponseWriter, r *http.Request) {
	m, err := s.Site.Memory()
	var d digest.Digest
	if err == nil {
		d, err = digest.Of(m.Workspace, m.Read(r.Context()))
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	d.Page().ServeHTTP(w, r)
}

func (s *Server) fleet(w http.ResponseWriter, r *http.Request) {
	c, unread := s.Site.FleetConfig()
	all, err := fleet.Statuses(fleet.Project(s.Site.Workspace.Dir), c.Profiles)
	fleet.Page(all, errors.Join(unread, err)).ServeHTTP(w, r)
}
