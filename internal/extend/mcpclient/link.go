package mcpclient

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// handshakeVersion is the last version of the protocol that opens with initialize. It is tried
// first, as older servers may crash or keep silent if anything else comes before that.
const handshakeVersion = "2025-11-25"

// codeUnsent is the library's code for a request that did not get through to the server.
const codeUnsent = -32005

// A link is one connection to a server.
type link struct {
	*mcp.ClientSession
	// process is nil for a remote server.
	process *process
	hangUp  context.CancelFunc
	once    sync.Once
	account string
}

// dial connects, within the life of ctx. The link outlives it.
func (s *server) dial(ctx context.Context, oauth auth.OAuthHandler) (*link, error) {
	l, err := s.dialAs(ctx, oauth, handshakeVersion)
	if answered(err) && ctx.Err() == nil {
		if newer, err := s.dialAs(ctx, oauth, ""); err == nil {
			return newer, nil
		}
	}
	return l, err
}

func (s *server) dialAs(ctx context.Context, oauth auth.OAuthHandler, version string) (l *link, err error) {
	if s.fault != nil {
		return nil, s.fault
	}
	var transport mcp.Transport
	if l = (&link{}); s.URL != "" {
		transport = remote(s.Config, oauth)
	} else if l.process, err = startProcess(s.Config, s.options); err != nil {
		return nil, err
	} else {
		transport = l.process.transport()
	}
	life, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	l.hangUp = hangUp
	defer context.AfterFunc(ctx, func() {
		if hangUp(); l.process != nil {
			_ = l.process.input.Close() // a write to a server that does not read would never end
		}
	})()
	if l.ClientSession, err = s.client().Connect(life, transport, &mcp.ClientSessionOptions{ProtocolVersion: version}); err != nil {
		return nil, l.fail(ctx, err)
	}
	return l, nil
}

func (s *server) client() *mcp.Client {
	client := mcp.NewClient(&mcp.Implementation{Name: "tenon", Version: s.options.Version}, &mcp.ClientOptions{
		Capabilities:                &mcp.ClientCapabilities{RootsV2: &mcp.RootCapabilities{}}, //nolint:staticcheck // as below
		ToolListChangedHandler:      func(context.Context, *mcp.ToolListChangedRequest) { s.changed() },
		PromptListChangedHandler:    func(context.Context, *mcp.PromptListChangedRequest) { s.changed() },
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { s.calls.progress(r.Params) },
	})
	root := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(s.options.Root), "/")}
	client.AddRoots(&mcp.Root{URI: root.String()}) //nolint:staticcheck // file servers still ask for it
	return client
}

// fail closes the link, and adds to an error what the server's end has to tell.
func (l *link) fail(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return fmt.Errorf("%w%s", context.Cause(ctx), l.close(0))
	}
	return fmt.Errorf("%w%s", plainly(err), l.close(patience))
}

func (l *link) close(patience time.Duration) (account string) {
	l.once.Do(func() {
		defer l.hangUp()
		if l.process != nil {
			l.account = l.process.stop(patience)
		}
		if l.ClientSession != nil {
			closed := make(chan error, 1)
			go func() { closed <- l.Close() }()
			select {
			case <-closed:
			case <-time.After(time.Second): // a remote server need not hear the goodbye
			}
		}
	})
	return l.account
}

// answered reports whether an error is the server's own answer to a request.
func answered(err error) bool {
	answer, ok := errors.AsType[*jsonrpc.Error](err)
	return ok && answer.Code != codeUnsent && !lost(err)
}

// passing reports whether a remote server has failed one request, as with 429 or 503, and its session stands.
func passing(err error) bool {
	rejection, ok := errors.AsType[*jsonrpc.Error](err)
	return ok && rejection.Code == codeUnsent && !lost(err) && !errors.As(err, new(*url.Error))
}

// lost reports whether an error says that the connection is gone.
func lost(err error) bool {
	for _, end := range []error{io.EOF, io.ErrClosedPipe, os.ErrClosed, syscall.EPIPE, mcp.ErrConnectionClosed, mcp.ErrSessionMissing} {
		if errors.Is(err, end) {
			return true
		}
	}
	return false
}

var errLost = errors.New("it closed the connection")

// plainly drops the library's wrapping, and with it the address, which may hold a key.
func plainly(err error) error {
	if login, ok := errors.AsType[loginNeeded](err); ok {
		return login
	} else if network, ok := errors.AsType[*url.Error](err); ok {
		return network.Err
	} else if answer, _ := errors.AsType[*jsonrpc.Error](err); answered(err) {
		return answer
	} else if _, cause, unsent := strings.Cut(err.Error(), "rejected by transport: "); unsent {
		return errors.New(cause)
	} else if lost(err) && !strings.Contains(err.Error(), "sending") {
		return errLost
	}
	return err
}
