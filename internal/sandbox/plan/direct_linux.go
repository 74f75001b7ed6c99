package plan

import "golang.org/x/sys/unix"

// direct asks the kernel, in one call, whether a file can be reached through no link.
// It also returns false if the kernel cannot tell.
func direct(path string) bool {
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	return err == nil && unix.Close(fd) == nil
}
