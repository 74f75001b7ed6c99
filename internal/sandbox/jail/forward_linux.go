package jail

import (
	"io"
	"net"
	"strconv"
	"sync"
)

// A forwarder makes ports of the host's loopback appear on the private one.
type forwarder struct {
	network namespaces
	nsenter string

	mu    sync.Mutex
	ports map[int]*forward
}

// A forward lasts while any command that was granted its port does.
type forward struct {
	users int
	stop  func()
}

// open forwards the ports until done is called.
func (f *forwarder) open(ports []int) (done func(), err error) {
	if len(ports) == 0 {
		return func() {}, nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for i, port := range ports {
		if f.ports[port] == nil {
			listeners, err := listenIn(f.network, f.nsenter, port)
			if err != nil {
				f.release(ports[:i])
				return nil, err
			}
			f.ports[port] = &forward{stop: serve(listeners, port)}
		}
		f.ports[port].users++
	}
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.release(ports)
	}, nil
}

func (f *forwarder) release(ports []int) {
	for _, port := range ports {
		if f.ports[port].users--; f.ports[port].users == 0 {
			f.ports[port].stop()
			delete(f.ports, port)
		}
	}
}

// serve relays connections to the host's port. Those that are open at stop may finish.
func serve(listeners []net.Listener, port int) (stop func()) {
	for _, listener := range listeners {
		go func() {
			for {
				inside, err := listener.Accept()
				if err != nil {
					return
				}
				go relay(inside, port)
			}
		}()
	}
	return func() {
		for _, listener := range listeners {
			_ = listener.Close()
		}
	}
}

func loopbacks(port int) []string {
	return []string{net.JoinHostPort("127.0.0.1", strconv.Itoa(port)), net.JoinHostPort("::1", strconv.Itoa(port))}
}

func relay(inside net.Conn, port int) {
	defer inside.Close()
	for _, address := range loopbacks(port) {
		outside, err := net.Dial("tcp", address)
		if err != nil {
			continue
		}
		var both sync.WaitGroup
		both.Go(func() { pour(outside, inside) })
		pour(inside, outside)
		both.Wait()
		_ = outside.Close()
		return
	}
}

func pour(to, from net.Conn) {
	_, _ = io.Copy(to, from)
	_ = to.(*net.TCPConn).CloseWrite()
}
