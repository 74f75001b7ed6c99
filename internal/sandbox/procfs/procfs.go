// Package procfs reads what Linux says of processes and sockets. Where there is no
// /proc, it finds nothing.
package procfs

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Present reports whether this system has a /proc like Linux's.
func Present() bool {
	_, err := os.Stat("/proc/self/stat")
	return err == nil
}

// Pids lists the processes of the proc file system at dir.
func Pids(dir string) []int {
	entries, _ := os.ReadDir(dir)
	var pids []int
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// Path returns the path of one of a process's files.
func Path(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// Member reports whether a process is in the group and has not ended.
func Member(pid, group int) bool {
	stat, _ := os.ReadFile(Path(pid, "stat"))
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]) // state, parent, group
	return len(fields) > 2 && string(fields[0]) != "Z" && string(fields[2]) == strconv.Itoa(group)
}

// An Inode identifies an open socket.
type Inode string

// UnixServers returns the paths of the Unix sockets that take connections or datagrams.
func UnixServers() map[Inode]string {
	const listening, datagram = "00010000", "0002"
	servers := map[Inode]string{}
	table, _ := os.ReadFile("/proc/net/unix")
	for line := range strings.Lines(string(table)) {
		head, path, named := strings.Cut(line, " /")
		if !named {
			continue
		}
		if row := strings.Fields(head); len(row) == 7 && (row[3] == listening || row[4] == datagram) {
			servers[Inode(row[6])] = filepath.Clean("/" + strings.TrimSuffix(path, "\n"))
		}
	}
	return servers
}

// TCPServers returns the ports on which something listens.
func TCPServers() map[Inode]int { return tcpServers("/proc/net") }

// PortsBeside returns the same for the networks of the processes that have mark in their environment.
func PortsBeside(mark string) (ports []int) {
	seen := map[string]bool{}
	for _, pid := range marked(mark) {
		if network, _ := os.Readlink(Path(pid, "ns/net")); !seen[network] {
			seen[network] = true
			ports = slices.AppendSeq(ports, maps.Values(tcpServers(Path(pid, "net"))))
		}
	}
	return ports
}

func tcpServers(dir string) map[Inode]int {
	const listening = "0A"
	servers := map[Inode]int{}
	for _, name := range []string{dir + "/tcp", dir + "/tcp6"} {
		table, _ := os.ReadFile(name)
		for line := range strings.Lines(string(table)) {
			if row := strings.Fields(line); len(row) > 9 && row[3] == listening {
				_, hex, _ := strings.Cut(row[1], ":")
				port, _ := strconv.ParseUint(hex, 16, 16)
				servers[Inode(row[9])] = int(port)
			}
		}
	}
	return servers
}

// SocketsOf returns the sockets of the processes that have mark in their environment.
func SocketsOf(mark string) []Inode {
	var sockets []Inode
	for _, pid := range marked(mark) {
		files, _ := filepath.Glob(Path(pid, "fd/*"))
		for _, file := range files {
			target, _ := os.Readlink(file)
			if inode, ok := strings.CutPrefix(target, "socket:["); ok {
				sockets = append(sockets, Inode(strings.TrimSuffix(inode, "]")))
			}
		}
	}
	return sockets
}

func marked(mark string) []int {
	return slices.DeleteFunc(Pids("/proc"), func(pid int) bool {
		env, _ := os.ReadFile(Path(pid, "environ"))
		return !bytes.Contains(env, []byte(mark))
	})
}
