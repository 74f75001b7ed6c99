//go:build linux

package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"

	"golang.org/x/sys/unix"

	"tenon/internal/places"
)

// greeting is what the suite's servers answer.
const greeting = "hello from the server"

// probe is the program with which commands try what a shell cannot.
func probe(verb string, args []string) error {
	switch verb {
	case "dial":
		return dial(args[0], args[1])
	case "send":
		return send(args[0], args[1])
	case "serve":
		return serve(args[0], args[1], args[2])
	case "hold":
		return hold(args[0])
	case "truncate":
		return os.Truncate(args[0], 0)
	case "rename":
		return os.Rename(args[0], args[1])
	case "session":
		return session(args[0], args[1])
	}
	return fmt.Errorf("no such probe: %s", verb)
}

// dial prints a server's answer.
func dial(network, address string) error {
	conn, err := net.Dial(network, address)
	if err != nil {
		return err
	}
	_, err = io.Copy(os.Stdout, conn)
	return err
}

// send sends one UDP datagram.
func send(address, text string) error {
	conn, err := net.Dial("udp", address)
	if err != nil {
		return err
	}
	_, err = io.WriteString(conn, text)
	return err
}

// serve greets for good, once it has written its address to the named pipe.
func serve(network, address, pipe string) error {
	listener, err := net.Listen(network, address)
	if err != nil {
		return errors.Join(err, os.WriteFile(pipe, nil, 0))
	}
	if err := os.WriteFile(pipe, []byte(listener.Addr().String()), 0); err != nil {
		return err
	}
	return greet(listener)
}

func greet(listener net.Listener) error {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return err
		}
		_, _ = io.WriteString(conn, greeting)
		_ = conn.Close()
	}
}

// hold writes a line to the named pipe, and keeps it open for as long as anyone reads it.
// It ignores the polite signals.
func hold(pipe string) error {
	signal.Ignore(unix.SIGTERM, unix.SIGHUP)
	file, err := os.OpenFile(pipe, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(file); err != nil {
		return err
	}
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		_, err = unix.Poll([]unix.PollFd{{Fd: int32(file.Fd())}}, -1)
	}
	return errors.Join(err, file.Close())
}

// session stands for Tenon: it starts a command, and waits for the end of its own input.
func session(root, command string) error {
	runner := New(Options{Places: places.Map{Root: root, Dir: root, Getenv: os.Getenv}, Env: os.Environ()})
	if _, err := runner.Start(context.Background(), command); err != nil {
		return err
	}
	_, err := io.Copy(io.Discard, os.Stdin)
	return errors.Join(err, runner.Close())
}
