package jail

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"

	"golang.org/x/sys/unix"
)

// listenArgument marks a copy of this program that is only there to open a port.
const listenArgument = "--tenon-sandbox-listen"

// The copy gets a socket for its answer, and is started through its own executable.
const (
	answerFile = 3
	selfPath   = "/proc/self/fd/4"
)

// Only a process inside a network namespace can make a socket there. The copy is
// caught here, so that this works in whatever program has Tenon linked in.
func init() {
	if len(os.Args) != 3 || os.Args[1] != listenArgument {
		return
	}
	if err := sendListeners(os.Args[2]); err != nil {
		fmt.Fprint(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// sendListeners listens on each loopback address that there is, and sends the sockets.
func sendListeners(portText string) error {
	port, err := strconv.Atoi(portText)
	if err != nil {
		return err
	}
	for i, address := range loopbacks(port) {
		listener, err := net.Listen("tcp", address)
		if err != nil && i > 0 {
			break // the machine has no IPv6
		} else if err != nil {
			return err
		}
		file, err := listener.(*net.TCPListener).File()
		if err != nil {
			return err
		}
		if err := errors.Join(unix.Sendmsg(answerFile, []byte{0}, unix.UnixRights(int(file.Fd())), nil, 0), file.Close()); err != nil {
			return err
		}
	}
	return nil
}

// listenIn returns listeners on a port of another network's loopback.
func listenIn(network namespaces, nsenter string, port int) ([]net.Listener, error) {
	self, err := os.Open("/proc/self/exe")
	if err != nil {
		return nil, err
	}
	defer self.Close()
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(pair[0])
	answer := os.NewFile(uintptr(pair[1]), "answer")
	defer answer.Close()

	var complaint bytes.Buffer
	cmd := exec.Command(selfPath, listenArgument, strconv.Itoa(port))
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.ExtraFiles = "/", []string{}, &complaint, []*os.File{answer, self}
	network.wrap(cmd, nsenter)
	t := newThread()
	defer close(t)
	if err := t.do(network.enter); err != nil {
		return nil, err
	}
	if err := t.do(cmd.Run); err != nil {
		return nil, fmt.Errorf("%s (%w)", &complaint, err)
	}
	return receiveListeners(pair[0]), nil
}

// receiveListeners takes the sockets that wait at fd.
func receiveListeners(fd int) []net.Listener {
	var listeners []net.Listener
	for control := make([]byte, unix.CmsgSpace(4)); ; {
		_, n, _, _, err := unix.Recvmsg(fd, make([]byte, 1), control, unix.MSG_DONTWAIT|unix.MSG_CMSG_CLOEXEC)
		messages, _ := unix.ParseSocketControlMessage(control[:n])
		if err != nil || len(messages) == 0 {
			return listeners
		}
		fds, _ := unix.ParseUnixRights(&messages[0])
		for _, fd := range fds {
			file := os.NewFile(uintptr(fd), "listener")
			if listener, err := net.FileListener(file); err == nil {
				listeners = append(listeners, listener)
			}
			_ = file.Close()
		}
	}
}
