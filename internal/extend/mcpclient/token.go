package mcpclient

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gofrs/flock"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// A grant is what a login leaves in the key store.
type grant struct {
	Version      int              `json:"version"`
	Token        *oauth2.Token    `json:"token"`
	TokenURL     string           `json:"token_url"`
	AuthStyle    oauth2.AuthStyle `json:"auth_style"`
	ClientID     string           `json:"client_id"`
	ClientSecret string           `json:"client_secret,omitempty"`
	Resource     string           `json:"resource"`
	// Scopes are those that were asked for, and those that the server has missed since.
	Scopes []string `json:"scopes,omitempty"`
}

// loginNeeded is the error of a server that wants the user.
type loginNeeded struct{ server, why string }

func (e loginNeeded) Error() string { return e.why + "; run: tenon mcp login " + e.server }

// A login gives a server's requests the stored token, and renews that. It never asks the user.
type login struct {
	server *server
	mu     sync.Mutex
	// token is the one in use, and refused the last that the server turned down.
	token   *oauth2.Token
	refused string
}

// key goes by the address alone, so that no other server gets the token by taking a name.
func (l *login) key() string {
	sum := sha256.Sum256([]byte(l.server.URL))
	return fmt.Sprintf("MCP_LOGIN_%X", sum[:10])
}

func (l *login) load() (g grant, err error) {
	if stored, err := l.server.options.Keys.List(); err != nil || stored[l.key()] == "" {
		return g, err
	}
	text, err := l.server.options.Keys.Get(l.key())
	if json.Unmarshal([]byte(text), &g) != nil || g.Version != 1 {
		g = grant{} // a new login replaces it
	}
	l.hide(g)
	return g, err
}

func (l *login) save(g grant) error {
	g.Version = 1
	l.hide(g)
	data, _ := json.Marshal(g)
	if err := l.server.options.Keys.Set(l.key(), string(data)); err != nil {
		// The store's own remedy is a variable, which cannot stand in for a login.
		cause, _, _ := strings.Cut(err.Error(), "; set "+l.key())
		return fmt.Errorf("the login cannot be kept: %s; outside a container TENON_KEYSTORE=file helps, or else give a token under headers", cause)
	}
	return nil
}

func (l *login) hide(g grant) {
	if g.Token != nil {
		l.server.options.Secrets.AddKey("MCP_TOKEN", g.Token.AccessToken)
		l.server.options.Secrets.AddKey("MCP_TOKEN", g.Token.RefreshToken)
	}
}

// TokenSource implements auth.OAuthHandler.
func (l *login) TokenSource(context.Context) (oauth2.TokenSource, error) { return l, nil }

// Token returns nil if there is no login, as the server may need none.
func (l *login) Token() (*oauth2.Token, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	usable := func(t *oauth2.Token) bool { return t.Valid() && t.AccessToken != l.refused }
	if usable(l.token) {
		return l.token, nil
	}
	g, err := l.load() // anew, as another process may have renewed it
	if l.token = g.Token; err != nil || usable(g.Token) {
		return l.token, err
	}
	if l.token = nil; g.Token == nil || g.Token.RefreshToken == "" {
		return nil, nil
	}
	l.token, err = l.renewOnce(usable)
	refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
	if !refused {
		return l.token, err
	} else if code := refusal.Response.StatusCode; code == http.StatusTooManyRequests || code >= http.StatusInternalServerError {
		return nil, fmt.Errorf("its login cannot be renewed just now (HTTP %d); try again later", code)
	}
	return nil, loginNeeded{l.server.Name, "its login has run out"}
}

// renewOnce takes turns with other processes. A refresh token is often good for one use, and
// a server that sees it twice may end the login.
func (l *login) renewOnce(usable func(*oauth2.Token) bool) (*oauth2.Token, error) {
	lock := flock.New(l.lockPath())
	if err := errors.Join(os.MkdirAll(l.server.options.Cache, 0o700), lock.Lock()); err != nil {
		return nil, err
	}
	defer lock.Close()
	g, err := l.load()
	if err != nil || g.Token == nil || usable(g.Token) {
		return g.Token, err
	}
	return l.renew(g)
}

func (l *login) lockPath() string {
	return filepath.Join(l.server.options.Cache, strings.ToLower(l.key())+".lock")
}

// renew names the resource, as the protocol demands and oauth2.Config cannot.
func (l *login) renew(g grant) (*oauth2.Token, error) {
	ctx, cancel := context.WithTimeout(context.Background(), startupLimit) // the old token may be spent, so the new one must be kept
	defer cancel()
	exchange := clientcredentials.Config{
		ClientID: g.ClientID, ClientSecret: g.ClientSecret, TokenURL: g.TokenURL, AuthStyle: g.AuthStyle,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {g.Token.RefreshToken}, "resource": {g.Resource}},
	}
	stay := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	token, err := exchange.Token(context.WithValue(ctx, oauth2.HTTPClient, stay))
	if err != nil {
		return nil, err
	}
	g.Token = token
	return token, l.save(g)
}

// Authorize implements auth.OAuthHandler.
func (l *login) Authorize(_ context.Context, sent *http.Request, refusal *http.Response) error {
	_ = refusal.Body.Close()
	if refusal.StatusCode == http.StatusForbidden {
		return l.forbidden(refusal)
	}
	l.mu.Lock()
	l.refused = strings.TrimPrefix(sent.Header.Get("Authorization"), "Bearer ")
	l.mu.Unlock()
	if token, err := l.Token(); err != nil || token != nil {
		return err
	}
	return loginNeeded{l.server.Name, "it needs a login"}
}

// forbidden notes the scopes that the server misses, for the next login to ask for.
func (l *login) forbidden(refusal *http.Response) error {
	challenges, _ := oauthex.ParseWWWAuthenticate(refusal.Header.Values("WWW-Authenticate"))
	i := slices.IndexFunc(challenges, func(c oauthex.Challenge) bool { return c.Params["error"] == "insufficient_scope" })
	if i < 0 {
		return errors.New("it answers 403 Forbidden; check its headers and your account's rights")
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	g, err := l.load()
	if err == nil {
		l.token, g.Scopes = nil, union(g.Scopes, strings.Fields(challenges[i].Params["scope"]))
		err = l.save(g)
	}
	return errors.Join(loginNeeded{l.server.Name, "it needs a login with more rights"}, err)
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
