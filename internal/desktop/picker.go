package desktop

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"tenon/internal/clip"
	"tenon/internal/loopback"
)

// maxText bounds the text. A form can spell each byte as three, and a line end as six.
const maxText = 1 << 20

// A Session is one that the picker offers. State is "" unless it is live.
type Session struct{ ID, Title, Where, State string }

// A Parcel is what the user sends: a text, and their own words about it.
type Parcel struct {
	Text, Question string
	// Note says that it is background, and starts no turn.
	Note bool
}

// A Picker is the page on which the user chooses where a text goes.
type Picker struct {
	Parcel
	Sessions []Session
	// Problems are shown above the form.
	Problems []string
	Deliver  func(session string, p Parcel) error

	mu sync.Mutex
	// chosen has the ids that are ticked, and sent those that have the parcel.
	chosen, sent []string
	ended        bool
	end          context.CancelFunc
}

// Run serves the page until all is sent, the user cancels, or ctx is done. It closes the
// server, and returns the sessions that got the parcel.
func (p *Picker) Run(ctx context.Context, at *loopback.Server) (sent []string) {
	if len(p.Text) > maxText {
		p.Text, p.Problems = "", append(p.Problems, tooLong)
	}
	if len(p.Sessions) > 0 {
		p.chosen = []string{p.Sessions[0].ID}
	}
	ctx, p.end = context.WithCancel(ctx)
	at.Serve(ctx, p)
	<-ctx.Done()
	at.Close()
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.sent
}

const tooLong = "The text is over 1 MiB. Save it to a file, and name that in the question as @path."

func (p *Picker) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if r.Method == http.MethodPost && !p.ended {
		r.Body = http.MaxBytesReader(w, r.Body, 8*maxText)
		p.Problems = p.submit(r)
		p.ended = p.Problems == nil
	}
	if p.page().ServeHTTP(w, r); p.ended || len(p.Sessions) == 0 {
		p.end()
	}
}

// submit keeps what was entered, so that the form can be shown again with its problems.
func (p *Picker) submit(r *http.Request) (problems []string) {
	if err := r.ParseForm(); err != nil {
		return []string{tooLong}
	}
	field := func(name string) string { return strings.ReplaceAll(r.PostForm.Get(name), "\r\n", "\n") }
	p.Parcel, p.chosen = Parcel{field("text"), strings.TrimSpace(field("question")), field("as") == "note"}, r.PostForm["to"]
	due := slices.DeleteFunc(slices.Clone(p.Sessions), func(s Session) bool { return !slices.Contains(p.chosen, s.ID) || slices.Contains(p.sent, s.ID) })
	switch {
	case r.PostForm.Has("cancel"):
		return nil
	case len(p.Text)+len(p.Question) > maxText:
		return []string{tooLong}
	case strings.TrimSpace(p.Text+p.Question) == "":
		return []string{"There is nothing to send. Paste a text or write a question."}
	case len(due) == 0:
		return []string{"Choose at least one session."}
	}
	for _, s := range due {
		if err := p.Deliver(s.ID, p.Parcel); err != nil {
			problems = append(problems, fmt.Sprintf("Not sent to “%s”: %v", clip.Line(cmp.Or(s.Title, s.ID), 40), err))
		} else {
			p.sent = append(p.sent, s.ID)
		}
	}
	return problems
}
