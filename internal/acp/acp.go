// Package acp is the front end for editors. It speaks the Agent Client Protocol, and holds a
// chat for each of the editor's threads.
package acp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"tenon/internal/app"
	"tenon/internal/chat"
	"tenon/internal/journal"
)

// Options say how sessions start, and where the editor is.
type Options struct {
	// The editor gives each session its folder.
	app.Options
	Version string
	// In and Out carry the protocol and nothing else. Log takes warnings.
	In       io.Reader
	Out, Log io.Writer
}

// An agent answers the editor's requests.
type agent struct {
	Options
	serving context.Context
	conn    *sdk.AgentSideConnection
	// forms says that the editor can ask its user for words.
	forms atomic.Bool

	mu      sync.Mutex
	threads map[sdk.SessionId]*thread
}

// Serve returns when the editor has left or ctx is done. Running turns go on.
func Serve(ctx context.Context, o Options) {
	ctx, cancel := context.WithCancel(ctx)
	a := &agent{Options: o, serving: ctx, threads: map[sdk.SessionId]*thread{}}
	w := newWire(o.Out, a.introduced)
	a.conn = sdk.NewAgentSideConnection(a, w, w.incoming)
	a.conn.SetLogger(slog.New(slog.NewTextHandler(o.Log, &slog.HandlerOptions{Level: slog.LevelWarn})))
	go func() {
		w.pump(o.In)
		cancel()
	}()
	<-ctx.Done()
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, t := range a.threads {
		t.close()
	}
}

// Error codes of JSON-RPC and of the protocol.
const (
	codeParse    = -32700
	codeRequest  = -32600
	codeParams   = -32602
	codeFailed   = -32603
	codeNotFound = -32002
)

// failure puts the cause in the message, which is what editors show. It is nil for no error.
func failure(code int, err error) error {
	if err == nil {
		return nil
	}
	return sdk.NewRequestError(code, err.Error(), nil)
}

func (a *agent) Initialize(_ context.Context, r sdk.InitializeRequest) (sdk.InitializeResponse, error) {
	asking := r.ClientCapabilities.Elicitation
	a.forms.Store(asking != nil && asking.Form != nil)
	return sdk.InitializeResponse{
		ProtocolVersion: sdk.ProtocolVersionNumber,
		AgentInfo:       &sdk.Implementation{Name: "tenon", Title: new("Tenon"), Version: a.Version},
		AgentCapabilities: sdk.AgentCapabilities{
			LoadSession:        true,
			McpCapabilities:    sdk.McpCapabilities{Http: true, Sse: true},
			PromptCapabilities: sdk.PromptCapabilities{Image: true, EmbeddedContext: true},
			SessionCapabilities: sdk.SessionCapabilities{
				List: &sdk.SessionListCapabilities{}, Resume: &sdk.SessionResumeCapabilities{}, Close: &sdk.SessionCloseCapabilities{},
			},
		},
	}, nil
}

// NewSession only promises an id, so a thread that gets no message leaves nothing behind.
func (a *agent) NewSession(ctx context.Context, r sdk.NewSessionRequest) (sdk.NewSessionResponse, error) {
	o := chat.Options{Options: a.Options.Options, NewID: journal.NewID()}
	t, err := a.open(ctx, sdk.SessionId(o.NewID), o, r.Cwd, r.McpServers)
	if err != nil {
		return sdk.NewSessionResponse{}, err
	}
	go t.follow()
	return sdk.NewSessionResponse{SessionId: t.id, Modes: modes(t.chat.Status().Mode)}, nil
}

// introduced is called once the editor has been told a new session's id. It would drop an earlier update.
func (a *agent) introduced(id string) {
	if t, err := a.find(sdk.SessionId(id)); err == nil {
		t.send(t.commands())
	}
}

func (a *agent) LoadSession(ctx context.Context, r sdk.LoadSessionRequest) (sdk.LoadSessionResponse, error) {
	state, err := a.join(ctx, r, true)
	return sdk.LoadSessionResponse{Modes: state}, err
}

func (a *agent) ResumeSession(ctx context.Context, r sdk.ResumeSessionRequest) (sdk.ResumeSessionResponse, error) {
	state, err := a.join(ctx, sdk.LoadSessionRequest{SessionId: r.SessionId, Cwd: r.Cwd, McpServers: r.McpServers}, false)
	return sdk.ResumeSessionResponse{Modes: state}, err
}

func (a *agent) join(ctx context.Context, r sdk.LoadSessionRequest, replay bool) (*sdk.SessionModeState, error) {
	if r.SessionId == "" {
		return nil, failure(codeParams, errors.New("sessionId is empty"))
	}
	o := chat.Options{Options: a.Options.Options}
	o.Resume = string(r.SessionId)
	t, err := a.open(ctx, r.SessionId, o, r.Cwd, r.McpServers)
	if err != nil {
		return nil, err
	}
	t.catchUp(replay)
	t.send(t.commands())
	go t.follow()
	return modes(t.chat.Status().Mode), nil
}

// open takes the place of any thread with the same id.
func (a *agent) open(ctx context.Context, id sdk.SessionId, o chat.Options, dir string, servers []sdk.McpServer) (*thread, error) {
	if o.Dir = dir; !filepath.IsAbs(dir) {
		return nil, failure(codeParams, fmt.Errorf("cwd must be an absolute path, not %q", dir))
	}
	o.Servers = serversOf(servers)
	c, err := chat.Open(ctx, o)
	if err != nil {
		return nil, failure(codeFailed, err)
	}
	t := newThread(a, id, c)
	a.mu.Lock()
	defer a.mu.Unlock()
	if old := a.threads[id]; old != nil {
		old.close()
	}
	a.threads[id] = t
	return t, nil
}

func (a *agent) find(id sdk.SessionId) (*thread, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if t := a.threads[id]; t != nil {
		return t, nil
	}
	return nil, failure(codeNotFound, fmt.Errorf("session %q is not open; load it first", id))
}

func (a *agent) ListSessions(ctx context.Context, r sdk.ListSessionsRequest) (list sdk.ListSessionsResponse, err error) {
	o := app.Options{Env: a.Env}
	if r.Cwd != nil {
		o.Dir = *r.Cwd
	}
	site, err := app.Locate(ctx, o)
	if err != nil {
		return list, failure(codeParams, err)
	}
	defer site.Close()
	entries, err := site.Sessions().List()
	for _, e := range entries {
		if e.Parent != "" || e.Title == "" || o.Dir != "" && e.Dir != site.Workspace.Dir {
			continue
		}
		info := sdk.SessionInfo{SessionId: sdk.SessionId(e.ID), Cwd: e.Dir, Title: &e.Title, UpdatedAt: new(e.Updated.Format(time.RFC3339))}
		if o.Dir != "" {
			info.Cwd = o.Dir // as the editor spells it, which may be through a link
		}
		list.Sessions = append(list.Sessions, info)
	}
	return list, failure(codeFailed, err)
}

func (a *agent) Prompt(ctx context.Context, r sdk.PromptRequest) (sdk.PromptResponse, error) {
	t, err := a.find(r.SessionId)
	if err != nil {
		return sdk.PromptResponse{}, err
	}
	reason, err := t.prompt(ctx, r.Prompt)
	return sdk.PromptResponse{StopReason: reason}, failure(codeFailed, err)
}

// Cancel also ends a turn that another client began.
func (a *agent) Cancel(ctx context.Context, r sdk.CancelNotification) error {
	t, err := a.find(r.SessionId)
	if err != nil {
		return err
	}
	return t.chat.Interrupt(ctx)
}

func (a *agent) SetSessionMode(ctx context.Context, r sdk.SetSessionModeRequest) (done sdk.SetSessionModeResponse, err error) {
	t, err := a.find(r.SessionId)
	if err != nil {
		return done, err
	}
	return done, failure(codeParams, t.setMode(ctx, r.ModeId))
}

// CloseSession ends the running turn, as the protocol demands.
func (a *agent) CloseSession(ctx context.Context, r sdk.CloseSessionRequest) (done sdk.CloseSessionResponse, err error) {
	t, err := a.find(r.SessionId)
	if err != nil {
		return done, err
	}
	err = t.chat.Interrupt(ctx)
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.threads, t.id)
	t.close()
	return done, failure(codeFailed, err)
}

// The library wants these, though Tenon does not offer them.

func (*agent) Authenticate(context.Context, sdk.AuthenticateRequest) (none sdk.AuthenticateResponse, _ error) {
	return none, sdk.NewMethodNotFound(sdk.AgentMethodAuthenticate)
}

func (*agent) Logout(context.Context, sdk.LogoutRequest) (none sdk.LogoutResponse, _ error) {
	return none, sdk.NewMethodNotFound(sdk.AgentMethodLogout)
}

func (*agent) DeleteSession(context.Context, sdk.DeleteSessionRequest) (none sdk.DeleteSessionResponse, _ error) {
	return none, sdk.NewMethodNotFound(sdk.AgentMethodSessionDelete)
}

func (*agent) SetSessionConfigOption(context.Context, sdk.SetSessionConfigOptionRequest) (none sdk.SetSessionConfigOptionResponse, _ error) {
	return none, sdk.NewMethodNotFound(sdk.AgentMethodSessionSetConfigOption)
}
