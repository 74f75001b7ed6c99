package worker

import (
	"bufio"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"tenon/event"
	"tenon/internal/atomicfile"
	"tenon/internal/session"
)

const (
	// longestSocket is the longest path that every system takes for a socket.
	longestSocket = 100
	shortFolder   = "tenon-socket-"
	maxRequest    = 16 << 20
	// lastWords is how long a client has to take what is left when the session closes.
	lastWords = 2 * time.Second
)

// A Server serves one session.
type Server struct {
	session  *session.Session
	file     string
	address  address
	listener net.Listener
	serving  sync.WaitGroup
	// closing is done once the session is closed.
	closing context.Context
	closed  context.CancelFunc

	mu        sync.Mutex
	followers int
	// stop is closed when a client wants the worker to end. It is nil unless Wait is watching.
	stop chan struct{}
	// stirred gets a value when a client comes or goes.
	stirred chan struct{}
}

// Serve makes a session reachable. Its caller holds the session's lock, so whatever is
// at its address was left by a process that is gone.
func (r Registry) Serve(s *session.Session) (*Server, error) {
	if err := os.MkdirAll(string(r), 0o700); err != nil {
		return nil, err
	}
	if stale, ok := r.read(s.ID()); ok {
		removeSocket(stale.Socket)
	}
	token := rand.Text()
	srv := &Server{session: s, file: r.file(s.ID()), stirred: make(chan struct{}, 1)}
	srv.address = address{Protocol: protocol, Build: build(), Token: token, PID: os.Getpid()}
	var err error
	if srv.address.Socket, err = r.socketPath(); err == nil {
		srv.listener, err = net.Listen("unix", srv.address.Socket)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot share the session: %w; use --no-shared", err)
	}
	data, _ := json.Marshal(srv.address) // strings and numbers always encode
	if err := errors.Join(os.Chmod(srv.address.Socket, 0o600), atomicfile.Write(srv.file, data, 0o600)); err != nil {
		return nil, errors.Join(err, srv.listener.Close())
	}
	srv.closing, srv.closed = context.WithCancel(context.Background())
	srv.serving.Go(srv.accept)
	return srv, nil
}

// socketPath takes a private temp folder where the registry's path is too long.
func (r Registry) socketPath() (string, error) {
	name := strings.ToLower(rand.Text()[:8]) + ".sock"
	if path := filepath.Join(string(r), name); len(path) <= longestSocket {
		return path, nil
	}
	temp := os.TempDir()
	if len(temp) > longestSocket/2 {
		temp = "/tmp"
	}
	dir, err := os.MkdirTemp(temp, shortFolder)
	return filepath.Join(dir, name), err
}

func removeSocket(path string) {
	if _ = os.Remove(path); strings.HasPrefix(filepath.Base(filepath.Dir(path)), shortFolder) {
		_ = os.Remove(filepath.Dir(path))
	}
}

// Close closes the session too. Followers get its last events first.
func (srv *Server) Close() error {
	_ = os.Remove(srv.file) // while the lock is held, so that it is not a successor's
	_ = srv.listener.Close()
	removeSocket(srv.address.Socket)
	err := srv.session.Close()
	srv.closed()
	srv.serving.Wait()
	return err
}

func (srv *Server) accept() {
	for {
		conn, err := srv.listener.Accept()
		if err != nil {
			return
		}
		srv.serving.Go(func() {
			defer conn.Close()
			defer context.AfterFunc(srv.closing, func() {
				_, _ = conn.SetReadDeadline(time.Now()), conn.SetWriteDeadline(time.Now().Add(lastWords))
			})()
			srv.serve(conn)
		})
	}
}

func (srv *Server) serve(conn net.Conn) {
	line, _ := bufio.NewReader(io.LimitReader(conn, maxRequest)).ReadBytes('\n')
	respond := func(r response) {
		r.Kind = "response"
		_ = json.NewEncoder(conn).Encode(r) // a client that has left needs no answer
	}
	var req request
	if err := json.Unmarshal(line, &req); err != nil {
		respond(response{Error: fmt.Sprintf("a request is one line of JSON, of up to %d MiB: %v", maxRequest>>20, err)})
		return
	}
	if subtle.ConstantTimeCompare([]byte(req.Token), []byte(srv.address.Token)) != 1 {
		respond(response{Error: "the token is wrong"})
		return
	}
	switch req.Kind {
	case "status":
		respond(response{Status: srv.status()})
	case "stop":
		stopping := srv.stopIf(req.When)
		if respond(response{Status: Status{Stopping: stopping}}); stopping {
			<-srv.closing.Done() // the end of the connection says that the lock is free
		}
	case "follow":
		respond(response{})
		srv.follow(conn, req.After)
	default:
		respond(srv.command(line))
	}
}

func (srv *Server) status() Status {
	busy, _ := srv.session.Busy()
	return Status{Busy: busy, Question: srv.session.Question()}
}

func (srv *Server) command(line []byte) (r response) {
	srv.stir(0)
	command, err := event.ParseCommand(line)
	if err == nil {
		r.Text, err = srv.session.Send(context.Background(), command)
	}
	if err != nil {
		r.Error, r.Closing = err.Error(), errors.Is(err, session.ErrClosed)
	}
	return r
}

// follow ends when the client closes its connection.
func (srv *Server) follow(conn net.Conn, after int) {
	srv.stir(1)
	defer srv.stir(-1)
	ctx, leave := context.WithCancel(context.Background())
	defer leave()
	go func() {
		if _, _ = io.Copy(io.Discard, conn); srv.closing.Err() == nil {
			leave()
		}
	}()
	out := bufio.NewWriterSize(conn, 32<<10)
	defer out.Flush()
	for e := range srv.session.Follow(ctx, after) {
		line, _ := e.MarshalJSON() // the journal has encoded it before
		_, err := out.Write(append(line, '\n'))
		if e.Seq == 0 { // a Live says that the follower has caught up
			err = out.Flush()
		}
		if err != nil {
			return
		}
	}
}
