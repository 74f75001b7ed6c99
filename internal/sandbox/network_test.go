//go:build linux

package sandbox

import (
	"net"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

const anyPort = "127.0.0.1:0"

func portNeed(address string) string {
	_, port, _ := net.SplitHostPort(address)
	return "port:" + port
}

// serve starts a server in the sandbox, and returns its address.
func (w *world) serve(level Level, network, address string) string {
	w.Helper()
	pipe := w.path("address")
	w.check(syscall.Mkfifo(pipe, 0o600))
	defer os.Remove(pipe)
	return string(w.sh(level, "probe serve "+network+" "+address+" address & cat address").works().Output)
}

func TestHostPorts(t *testing.T) {
	on(t, all, func(w *world) {
		database, other := w.listen("tcp", anyPort), w.listen("tcp", anyPort)
		dial := "probe dial tcp " + database
		w.sh(Workspace, dial).prints(greeting)
		w.sh(Strict, dial, "network").prints(greeting)
		if w.admits("cannot limit TCP at all") {
			w.sh(Strict, dial).prints(greeting)
			return
		}
		w.sh(Strict, dial).fails().asksFor(portNeed(database))
		w.sh(Strict, "probe dial tcp "+w.listen("tcp", anyPort)).worksIf(w.admits("no private loopback"))
		w.sh(Strict, dial+" && probe dial tcp "+other, portNeed(database)).prints(greeting).fails().asksFor(portNeed(other))
		w.sh(Strict, dial).fails()
		w.verify(Strict, dial, portNeed(database)).prints(greeting)
	})
}

func TestStrictSendsNoDatagram(t *testing.T) {
	on(t, all, func(w *world) {
		server, err := net.ListenPacket("udp", anyPort)
		w.check(err)
		defer server.Close()
		w.sh(Strict, "probe send "+server.LocalAddr().String()+" strict").worksIf(!w.admits("blocks UDP"))
		if w.sh(Workspace, "probe send "+server.LocalAddr().String()+" workspace").works(); w.Failed() {
			return
		}
		first := make([]byte, 64)
		if n, _, err := server.ReadFrom(first); string(first[:n]) != "workspace" {
			w.Errorf("the first datagram is %q, %v", first[:n], err)
		}
	})
}

func TestOwnServerIsReachedByLaterCommands(t *testing.T) {
	on(t, all, func(w *world) {
		dial := "probe dial tcp " + w.serve(Strict, "tcp", anyPort)
		w.sh(Strict, dial).prints(greeting)
		w.verify(Strict, dial).prints(greeting)
		w.sh(Strict, dial, "path:~/data").prints(greeting)
		if r := w.sh(Workspace, dial).worksIf(w.admits("no private loopback")); r.Exit != 0 {
			r.notes("private loopback")
		}
	})
}

func TestOwnSocketIsReachedByLaterCommands(t *testing.T) {
	alone(t, all, func(w *world) {
		dial := "probe dial unix " + w.serve(Workspace, "unix", w.path("own.sock"))
		w.sh(Workspace, dial).prints(greeting)
		w.write("~/.netrc", secret) // the sandbox is made anew
		w.sh(Workspace, dial, w.sh(Workspace, dial).needs()...).prints(greeting)
	})
}

func TestAgentSockets(t *testing.T) {
	alone(t, all, func(w *world) {
		ssh := w.listen("unix", filepath.Join(w.home, "../ssh.sock")) // in a folder that commands write
		docker := w.listen("unix", w.path("~/docker.sock"))
		w.env["SSH_AUTH_SOCK"], w.env["DOCKER_HOST"] = ssh, "unix://"+docker
		open := w.admits("such as Docker's")
		for _, socket := range []string{ssh, docker} {
			w.sh(Strict, "probe dial unix "+socket).fails().asksFor("socket:" + socket)
			w.sh(Workspace, "probe dial unix "+socket).worksIf(open)
		}
		for _, level := range []Level{Strict, Workspace} {
			w.sh(level, "probe dial unix "+docker, "socket:"+docker).prints(greeting)
			w.sh(level, "probe dial unix "+ssh, "socket:"+docker).worksIf(open)
		}
		w.sh(Strict, "probe dial unix "+docker).fails()
	})
}

func TestGrantedSocketSurvivesARestart(t *testing.T) {
	alone(t, all, func(w *world) {
		w.write("~/.gnupg/key", secret)
		socket := w.path("~/.gnupg/S.gpg-agent")
		for range 2 {
			w.listen("unix", socket)
			w.sh(Workspace, "cat ~/.gnupg/key; probe dial unix "+socket, "socket:"+socket).prints(greeting).withholds(secret)
			w.check(os.Remove(socket))
		}
	})
}

func TestOtherHostSockets(t *testing.T) {
	alone(t, all, func(w *world) {
		w.write("~/.state/tenon/keys", secret)
		abstract := w.listen("unix", "@"+w.home)
		w.sh(Workspace, "probe dial unix "+abstract).worksIf(w.admits("abstract Unix sockets"))
		for _, name := range []string{"~/editor.sock", "~/.state/tenon/control.sock"} {
			w.sh(Workspace, "probe dial unix "+w.listen("unix", w.path(name))).worksIf(w.admits("such as Docker's"))
		}
	})
}
