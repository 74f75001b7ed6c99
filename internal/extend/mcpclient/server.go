package mcpclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tenon/internal/mcpname"
)

const (
	startupLimit = 30 * time.Second
	// maxRestarts is how often a server is restarted unasked while none of its calls succeeds.
	maxRestarts = 3
)

// A server is one entry of the settings, through all of its connections.
type server struct {
	// Config is resolved, and written is as the user has it.
	Config
	written Config
	options *Options
	// prefix is mcp__SERVER.
	prefix string
	login  *login
	calls  calls
	// life is done when the hub closes, and running counts what must end before it has.
	life    context.Context
	running *sync.WaitGroup
	// listing is held while the catalog is fetched, so that an older one cannot replace a newer.
	listing sync.Mutex

	mu sync.Mutex
	// attempt is the one that is under way or stands, or nil.
	attempt *attempt
	// catalog is nil until the server has first been ready.
	catalog *catalog
	// refreshed is closed when the catalog has caught up with the latest change. It is nil if it has.
	refreshed chan struct{}
	restarts  int
	told      map[string]bool
}

// An attempt to connect is over when done is closed.
type attempt struct {
	done chan struct{}
	link *link
	err  error
}

func (s *server) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

// warn tells the user each thing once.
func (s *server) warn(format string, args ...any) {
	message := s.options.Secrets.Redact("the MCP server " + s.Name + " " + fmt.Sprintf(format, args...))
	var told bool
	if s.locked(func() { told, s.told[message] = s.told[message], true }); !told && s.life.Err() == nil {
		s.options.Warn(message)
	}
}

// start returns the present attempt, or makes one.
func (s *server) start() *attempt {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.attempt == nil {
		a := &attempt{done: make(chan struct{})}
		if s.attempt, a.err = a, s.life.Err(); a.err != nil {
			close(a.done)
		} else {
			s.running.Go(func() { s.keep(a) })
		}
	}
	return s.attempt
}

// ready waits for a connection.
func (s *server) ready(ctx context.Context) (*link, error) {
	a := s.start()
	defer s.calls.show("waiting for the MCP server " + s.Name)()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-a.done:
	}
	if a.err != nil {
		return nil, fmt.Errorf("the MCP server %s is not available: %w", s.Name, a.err)
	}
	return a.link, nil
}

// keep connects, and stays until the connection ends.
func (s *server) keep(a *attempt) {
	if a.link, a.err = s.connect(); a.err != nil {
		s.warn("is not available: %v", a.err)
		s.locked(func() { s.attempt = nil })
		close(a.done)
		return
	}
	close(a.done)
	ended := make(chan error, 1)
	go func() { ended <- a.link.Wait() }()
	select {
	case <-ended:
	case <-s.life.Done():
	}
	s.forget(a.link)
	account, again := a.link.close(patience), false
	if s.locked(func() { s.restarts++; again = s.restarts <= maxRestarts }); again {
		s.warn("ended, and is being restarted%s", account)
		s.start()
	} else {
		s.warn("keeps ending, so it is restarted only when it is called%s", account)
	}
}

// forget has the next call make a new connection in place of l.
func (s *server) forget(l *link) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.attempt != nil && isClosed(s.attempt.done) && s.attempt.link == l {
		s.attempt = nil
	}
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}

// starting returns the context for a server's start, or for a list of what it has.
func (s *server) starting() (context.Context, context.CancelFunc) {
	limit := cmp.Or(time.Duration(s.StartupTimeout)*time.Millisecond, startupLimit)
	return context.WithTimeoutCause(s.life, limit, fmt.Errorf("it did not answer within %v, its startupTimeout", limit))
}

func (s *server) connect() (*link, error) {
	ctx, cancel := s.starting()
	defer cancel()
	l, err := s.dial(ctx, s.login)
	if err != nil {
		return nil, err
	}
	if err := s.list(ctx, l); err != nil {
		return nil, l.fail(ctx, err)
	}
	return l, nil
}

// changed has the catalog fetched anew. Until it has been, calls wait.
func (s *server) changed() {
	done := make(chan struct{})
	s.locked(func() { s.refreshed = done })
	go func() {
		defer close(done)
		ctx, cancel := s.starting()
		defer cancel()
		if l, err := s.ready(ctx); err == nil {
			if err := s.list(ctx, l); err != nil && !lost(err) {
				s.warn("has changed its tools, but does not list them: %v", plainly(err))
			}
		}
	}()
}

// known returns the catalog, or nil, and whether it is up to date.
func (s *server) known() (c *catalog, current bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.catalog, s.catalog != nil && (s.refreshed == nil || isClosed(s.refreshed))
}

// await returns the catalog once it has the changes that have been announced so far.
func (s *server) await(ctx context.Context) (*catalog, error) {
	if _, err := s.ready(ctx); err != nil {
		return nil, err
	}
	var refreshed chan struct{}
	if s.locked(func() { refreshed = s.refreshed }); refreshed != nil {
		select {
		case <-refreshed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refreshed = nil // a server that never stops changing must not hold a call up for good
	return s.catalog, nil
}

// request asks the server something, on a new connection if need be.
func request[R any](ctx context.Context, s *server, ask func(context.Context, *link, mcp.Meta) (R, error)) (result R, err error) {
	// A server that has forgotten the session has not acted on the request, so that is sent again.
	for range 2 {
		var l *link
		if l, err = s.ready(ctx); err != nil {
			return result, err
		}
		watched, meta, done := s.calls.watch(ctx, cmp.Or(time.Duration(s.Timeout)*time.Millisecond, silenceLimit))
		result, err = ask(watched, l, meta)
		silence := context.Cause(watched)
		switch done(); {
		case err == nil:
			s.locked(func() { s.restarts = 0 })
			return result, nil
		case silence != nil:
			return result, silence
		case errors.As(err, new(loginNeeded)):
			s.warn("refuses a call: %v", plainly(err))
			return result, plainly(err)
		case answered(err) || l.process != nil && !lost(err):
			return result, plainly(err)
		}
		missing := errors.Is(err, mcp.ErrSessionMissing)
		if passing(err) {
			err = plainly(err)
		} else {
			s.forget(l)
			err = l.fail(ctx, err)
		}
		if err = fmt.Errorf("the MCP server %s failed during the call, which may have had its effect: %w", s.Name, err); !missing {
			break
		}
	}
	return result, err
}

func newServer(h *Hub, written Config) *server {
	s := &server{
		Config: written.resolve(h.Getenv), written: written, options: &h.Options, prefix: mcpname.Server(written.Name),
		life: h.life, running: &h.running, told: map[string]bool{},
	}
	s.login = &login{server: s}
	return s
}
