package mcpclient

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"tenon/internal/clip"
)

// loginLimit is how long the user has in the browser.
const loginLimit = 10 * time.Minute

// A flow is one login: OAuth's authorization code flow, with a redirect to loopback.
type flow struct {
	*login
	show     func(address string)
	redirect string
	// grant fills as the flow goes on.
	grant grant
	// answers has the queries that the browser comes back with.
	answers chan url.Values
}

func (h *Hub) withLogin(name string) (*server, error) {
	s := h.find(name)
	switch {
	case s == nil:
		return nil, fmt.Errorf("no MCP server %q is in use; see: tenon mcp list", name)
	case s.fault != nil:
		return nil, fmt.Errorf("%s: %w", name, s.fault)
	case s.Type != "http":
		return nil, fmt.Errorf("only a server of the type http has a login; give %s its key under env or headers", name)
	}
	return s, nil
}

// Login has the user allow access to a server, at an address that show is given, and stores the token.
func (h *Hub) Login(ctx context.Context, name string, show func(address string)) error {
	s, err := h.withLogin(name)
	if err != nil {
		return err
	}
	earlier, err := s.login.load()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", s.OAuth.CallbackPort))
	if err != nil {
		return fmt.Errorf("%w; choose another oauth.callbackPort", err)
	}
	f := &flow{login: s.login, show: show, redirect: fmt.Sprintf("http://%s/callback", listener.Addr()), answers: make(chan url.Values, 8)}
	if f.grant.Scopes = earlier.Scopes; s.OAuth.CallbackPort != 0 { // as clients that are registered by hand usually have it
		f.redirect = fmt.Sprintf("http://localhost:%d/callback", s.OAuth.CallbackPort)
	}
	callback := &http.Server{Handler: f, ReadHeaderTimeout: startupLimit}
	go func() { _ = callback.Serve(listener) }() // it ends only when it is closed
	defer callback.Close()
	ctx, cancel := context.WithTimeoutCause(ctx, loginLimit, fmt.Errorf("no login came within %v", loginLimit))
	defer cancel()
	if err := f.run(ctx); err != nil {
		return fmt.Errorf("cannot log in to %s: %s", name, clip.Line(h.Secrets.Redact(plainly(err).Error()), 500))
	}
	return nil
}

func (f *flow) run(ctx context.Context) error {
	handler, err := auth.NewAuthorizationCodeHandler(f.config())
	if err != nil {
		return err
	}
	l, err := f.server.dial(ctx, handler)
	if err == nil {
		_, _ = l.ListTools(ctx, nil) // which may be the first to need a token
		l.close(0)
	}
	if f.grant.Token == nil && err == nil { // it may want a token only for some calls
		request, _ := http.NewRequestWithContext(ctx, http.MethodPost, f.server.URL, nil)
		if err = handler.Authorize(ctx, request, &http.Response{StatusCode: http.StatusUnauthorized, Body: http.NoBody}); err != nil {
			return fmt.Errorf("it lists its tools without a login, and may have none: %w", err)
		}
	}
	if f.grant.Token != nil {
		return errors.Join(f.save(f.grant), err)
	}
	return err
}

func (f *flow) config() *auth.AuthorizationCodeHandlerConfig {
	c := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: f.redirect, AuthorizationCodeFetcher: f.fetchCode, RequestRefreshToken: true, AcceptUnadvertisedIss: true,
		ScopeFilter: func(discovered []string) []string { return union(discovered, f.grant.Scopes) },
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "Tenon", RedirectURIs: []string{f.redirect}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}},
		NewTokenSource: func(_ context.Context, c *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			f.grant = grant{
				Token: token, TokenURL: c.Endpoint.TokenURL, AuthStyle: c.Endpoint.AuthStyle,
				ClientID: c.ClientID, ClientSecret: c.ClientSecret, Resource: f.grant.Resource, Scopes: c.Scopes,
			}
			return oauth2.StaticTokenSource(token), nil
		},
	}
	switch given := f.server.OAuth; {
	case strings.HasPrefix(given.ClientID, "https://") && given.ClientSecret == "":
		c.ClientIDMetadataDocumentConfig = &auth.ClientIDMetadataDocumentConfig{URL: given.ClientID}
	case given.ClientSecret != "":
		c.PreregisteredClient = &oauthex.ClientCredentials{ClientID: given.ClientID, ClientSecretAuth: &oauthex.ClientSecretAuth{ClientSecret: given.ClientSecret}}
	case given.ClientID != "":
		c.PreregisteredClient = &oauthex.ClientCredentials{ClientID: given.ClientID}
	}
	return c
}

func (f *flow) fetchCode(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
	if !isWeb(args.URL) {
		return nil, errors.New("the server's login is not at a web address")
	}
	address, _ := url.Parse(args.URL)
	f.grant.Resource = address.Query().Get("resource")
	f.show(args.URL)
	for {
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case answer := <-f.answers:
			if answer.Get("state") != address.Query().Get("state") {
				continue // any page can send the browser here
			} else if answer.Has("error") {
				return nil, fmt.Errorf("the login was refused: %s", strings.TrimSpace(answer.Get("error")+" "+answer.Get("error_description")))
			}
			return &auth.AuthorizationResult{Code: answer.Get("code"), State: answer.Get("state"), Iss: answer.Get("iss")}, nil
		}
	}
}

// ServeHTTP takes the browser back.
func (f *flow) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	const page = "You can close this page. The terminal says how the login went.\n"
	w.Header().Set("Content-Length", fmt.Sprint(len(page)))
	fmt.Fprint(w, page)
	_ = http.NewResponseController(w).Flush()
	select {
	case f.answers <- r.URL.Query():
	default:
	}
}

// Logout forgets a server's token.
func (h *Hub) Logout(name string) error {
	s, err := h.withLogin(name)
	if err != nil {
		return err
	}
	if stored, err := h.Keys.List(); err == nil && stored[s.login.key()] == "" {
		return fmt.Errorf("there is no login to %s", name)
	}
	return h.Keys.Delete(s.login.key())
}
