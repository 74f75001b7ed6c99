package jail

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"tenon/internal/sandbox/procfs"
)

// A namespace is an open file of /proc/PID/ns, or, with the kind cwd, the working
// folder as the mount namespace has it.
type namespace struct {
	kind string
	file *os.File
}

// namespaces are joined in one of two ways. Root's thread can enter them. A plain
// user must first join their user namespace, which a process with threads may not,
// so each command goes through nsenter.
type namespaces []namespace

func openNamespaces(pid int, kinds ...string) (namespaces, error) {
	var all namespaces
	for _, kind := range kinds {
		name := "ns/" + kind
		if kind == "cwd" {
			name = kind
		}
		file, err := os.Open(procfs.Path(pid, name))
		if err != nil {
			all.close()
			return nil, err
		}
		all = append(all, namespace{kind, file})
	}
	return all, nil
}

func (all namespaces) file(kind string) *os.File {
	for _, n := range all {
		if n.kind == kind {
			return n.file
		}
	}
	return nil
}

func (all namespaces) close() {
	for _, n := range all {
		_ = n.file.Close()
	}
}

// enter moves the calling thread into the namespaces, if it is root's.
func (all namespaces) enter() error {
	if !isRoot() {
		return nil
	}
	if err := unix.Unshare(unix.CLONE_FS); err != nil {
		return fmt.Errorf("cannot give a thread its own root folder: %w", err)
	}
	for _, n := range all {
		if n.kind == "cwd" {
			continue
		}
		if err := unix.Setns(int(n.file.Fd()), 0); err != nil {
			return fmt.Errorf("cannot enter the %s namespace: %w", n.kind, err)
		}
	}
	return nil
}

// wrap makes a plain user's cmd run through nsenter. The command inherits the files,
// which name only the namespaces that it is in.
func (all namespaces) wrap(cmd *exec.Cmd, nsenter string) {
	if isRoot() {
		return
	}
	options := strings.NewReplacer("mnt", "mount", "cwd", "wd")
	args := []string{nsenter, "--preserve-credentials"}
	for _, n := range all {
		args = append(args, fmt.Sprintf("--%s=/proc/self/fd/%d", options.Replace(n.kind), 3+len(cmd.ExtraFiles)))
		cmd.ExtraFiles = append(cmd.ExtraFiles, n.file)
	}
	args = append(args, "--")
	// nsenter starts unconfined, and must load no library that a command could have written.
	if late := slices.DeleteFunc(slices.Clone(cmd.Env), func(entry string) bool { return !loadsCode(entry) }); len(late) > 0 {
		args = slices.Concat(args, []string{"/usr/bin/env"}, late)
		cmd.Env = slices.DeleteFunc(cmd.Env, loadsCode)
	}
	cmd.Path, cmd.Args = nsenter, slices.Concat(args, []string{cmd.Path}, cmd.Args[1:])
}

func loadsCode(variable string) bool {
	return slices.ContainsFunc([]string{"LD_", "GCONV_PATH=", "LOCPATH=", "NLSPATH="}, func(prefix string) bool {
		return strings.HasPrefix(variable, prefix)
	})
}
