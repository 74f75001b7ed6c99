package web

import (
	"cmp"
	"context"
	"net/url"
	"strconv"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	g "maragu.dev/gomponents"

	"tenon/event"
	"tenon/internal/app"
	"tenon/internal/chat"
	"tenon/internal/transcript"
)

// pageBlocks is how much of a transcript is sent at first, and each time that more is wanted.
const pageBlocks = 150

// A patch brings a page up to date. To apply one twice does no harm.
type patch struct {
	// Reset says that the page's blocks are to be dropped first.
	Reset   bool   `json:"reset,omitempty"`
	Session string `json:"session"`
	Title   string `json:"title"`
	// First is the number of the page's first block.
	First  int            `json:"first"`
	Blocks map[int]string `json:"blocks,omitempty"`
	// Parts has the new content of elements, by their ids.
	Parts map[string]string `json:"parts,omitempty"`
	Reply *reply            `json:"reply,omitempty"`
	// Ended says that there is no use in connecting again, and why.
	Ended string `json:"ended,omitempty"`
}

// A tab is one open page. Only its own goroutine touches it, so one that stalls holds up nothing else.
type tab struct {
	*Server
	chat       *chat.Chat
	transcript *transcript.Transcript
	timeline   transcript.Timeline
	// name is the page's own, which outlasts a connection.
	name string
	// view is "timeline" while the page shows that.
	view  string
	files completer

	// next is the patch in the making. The page has the blocks from first on at these versions, and these parts.
	next     patch
	first    int
	versions map[int]int
	parts    map[string]string
}

// serveTab starts from the journal each time, so a page that connects again loses and doubles nothing.
func (s *Server) serveTab(serving context.Context, conn *websocket.Conn, query url.Values) {
	ctx, cancel := context.WithCancel(serving)
	defer cancel()
	t := &tab{Server: s, name: query.Get("page"), view: query.Get("view"), parts: map[string]string{}}
	t.reset()
	if first, err := strconv.Atoi(query.Get("first")); err == nil {
		t.first = max(0, first)
	}
	var err error
	if t.chat, err = s.open(ctx, cmp.Or(s.Watch, query.Get("session")), t.name); err != nil {
		_ = wsjson.Write(ctx, conn, patch{Reset: true, Title: "Tenon", Ended: err.Error(), Parts: map[string]string{"sessions": html(s.sessions(""))}})
		return
	}
	defer t.chat.Close()
	steps := make(chan func())
	post := func(step func()) {
		select {
		case steps <- step:
		case <-ctx.Done():
		}
	}
	go func() {
		t.run(ctx, conn, steps)
		cancel()
	}()
	requests := t.listen(ctx, serving, conn, post)
	cancel()
	requests.Wait()
}

func (s *Server) open(ctx context.Context, id, page string) (*chat.Chat, error) {
	if draft, ok := s.drafts.find(page); ok && id == "" {
		return chat.Open(ctx, draft)
	} else if id == "" {
		return chat.Open(ctx, chat.Options{Options: s.Site.Options})
	} else if err := s.check(id); err != nil {
		return nil, err
	}
	return chat.Open(ctx, chat.Options{Options: app.Options{Env: s.Site.Env, Resume: id}, Elsewhere: true})
}

func (t *tab) run(ctx context.Context, conn *websocket.Conn, steps <-chan func()) {
	tick := time.NewTicker(listEvery)
	defer tick.Stop()
	t.apply(t.chat.Pending())
	for {
		if p, changed := t.patch(); changed && wsjson.Write(ctx, conn, p) != nil || p.Ended != "" {
			return
		}
		step := func() {}
		select {
		case step = <-steps:
		case <-t.chat.News():
		case <-tick.C:
		case <-t.closing:
			t.chat.CatchUp()
			t.next.Ended = "Tenon has stopped serving this page."
		case <-ctx.Done():
			return
		}
		t.apply(t.chat.Pending()) // first, as a command's reply comes after what the command did
		step()
	}
}

func (t *tab) reset() {
	t.transcript, t.timeline = &transcript.Transcript{}, transcript.Timeline{}
	t.next.Reset, t.first, t.versions = true, -1, map[int]int{}
}

func (t *tab) apply(u chat.Update) {
	if u.Reset {
		t.reset()
	}
	for _, e := range u.Events {
		t.transcript.Apply(e)
		t.timeline.Apply(e)
		if _, ended := e.Body.(event.Result); ended {
			t.files.forget()
		}
	}
}

// patch returns what the page lacks, and takes it to be sent.
func (t *tab) patch() (p patch, changed bool) {
	blocks := t.transcript.Blocks
	if t.first < 0 || t.first > len(blocks) {
		t.first = max(0, len(blocks)-pageBlocks)
	}
	p, t.next = t.next, patch{}
	p.Session, p.Title, p.First, p.Blocks, p.Parts = t.chat.ID(), t.title(), t.first, map[int]string{}, map[string]string{}
	for n := t.first; n < len(blocks); n++ {
		if version, sent := t.versions[n]; !sent || version != blocks[n].Version {
			p.Blocks[n], t.versions[n] = html(t.block(blocks[n])), blocks[n].Version
		}
	}
	for id, node := range map[string]g.Node{
		"sessions": t.sessions(p.Session), "heading": t.heading(), "state": t.state(), "live": t.live(), "question": t.question(), "timeline": t.charts(),
	} {
		content := html(node)
		if old, sent := t.parts[id]; !sent || old != content {
			p.Parts[id], t.parts[id] = content, content
		}
	}
	return p, p.Reset || p.Reply != nil || p.Ended != "" || len(p.Blocks)+len(p.Parts) > 0
}

// title says in the browser's tab whether the user is needed.
func (t *tab) title() string {
	title := cmp.Or(t.transcript.Title, "Tenon")
	if t.transcript.Question != nil {
		return "(waiting) " + title
	} else if t.transcript.Live.Busy {
		return "(working) " + title
	}
	return title
}
