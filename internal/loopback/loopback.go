// Package loopback serves pages to the user's own browser, and to nobody else.
package loopback

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// policy lets a page use the server's own scripts, styles and socket, and nothing else.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; " +
	"base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

// A Server answers only requests that have its token. That is in each address, and not in a
// cookie, which a browser would also give to servers on other ports.
type Server struct {
	listener net.Listener
	token    string
	http     *http.Server
}

// Listen takes a port of 127.0.0.1, or any that is free for 0.
func Listen(port int) (*Server, error) {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another port", err)
	}
	return &Server{listener: listener, token: rand.Text(), http: &http.Server{ReadHeaderTimeout: 10 * time.Second}}, nil
}

// Address is what the user opens. It stands for the path /.
func (s *Server) Address() string {
	return fmt.Sprintf("http://%s/?token=%s", s.listener.Addr(), s.token)
}

// Base is what a page puts before each path that it names.
func (s *Server) Base() string { return "/" + s.token }

// Serve passes requests on, without Base, in the background. Their contexts derive from ctx.
func (s *Server) Serve(ctx context.Context, next http.Handler) {
	s.http.BaseContext = func(net.Listener) context.Context { return ctx }
	s.http.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy": policy, "X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin",
			"Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Resource-Policy": "same-origin", "Cache-Control": "no-store",
		} {
			w.Header().Set(name, value)
		}
		if why := s.refusal(r); why != "" {
			http.Error(w, why, http.StatusForbidden)
		} else if r.URL.Path == "/" {
			next.ServeHTTP(w, r)
		} else {
			http.StripPrefix(s.Base(), next).ServeHTTP(w, r)
		}
	})
	go func() { _ = s.http.Serve(s.listener) }() // it ends only when it is closed
}

// refusal takes any port in Host, as a tunnel may have another.
func (s *Server) refusal(r *http.Request) string {
	token, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	if r.URL.Path == "/" {
		token = r.URL.Query().Get("token")
	}
	switch origin := r.Header.Get("Origin"); {
	case !slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, (&url.URL{Host: r.Host}).Hostname()):
		return "This server answers only as 127.0.0.1 or localhost."
	case origin != "" && origin != "http://"+r.Host:
		return "This server does not answer other sites."
	case subtle.ConstantTimeCompare([]byte(token), []byte(s.token)) != 1:
		return "Open the whole address that tenon printed. Its token is new at each start."
	}
	return ""
}

// Close lets the requests in hand finish, for a moment.
func (s *Server) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_, _, _ = s.http.Shutdown(ctx), s.http.Close(), s.listener.Close()
}
