//go:build unix

package workspace

import (
	"io/fs"
	"path"
	"path/filepath"

	"golang.org/x/sys/unix"
)

func stampOf(name string) stamp { return stampAt(unix.AT_FDCWD, name) }

func stampAt(folder int, name string) stamp {
	var st unix.Stat_t
	if unix.Fstatat(folder, name, &st, unix.AT_SYMLINK_NOFOLLOW) != nil {
		return stamp{}
	}
	mode := fs.FileMode(st.Mode).Perm()
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	default:
		return stamp{}
	}
	return stamp{size: st.Size, modified: st.Mtim.Nano(), changed: st.Ctim.Nano(), inode: st.Ino, mode: mode}
}

// changeTime follows a link, and returns 0 if there is no such file.
func changeTime(name string) int64 {
	var st unix.Stat_t
	_ = unix.Stat(name, &st)
	return st.Ctim.Nano()
}

// A folderCache keeps the last folder open, so that the kernel need not walk the
// whole path for each of its files.
type folderCache struct {
	root, name string
	fd         int
	open       bool
}

func (c *folderCache) stamp(name string) stamp {
	folder, base := path.Split(name)
	if !c.open || folder != c.name {
		c.close()
		fd, err := unix.Open(filepath.Join(c.root, folder), unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		if err != nil {
			return stamp{}
		}
		c.name, c.fd, c.open = folder, fd, true
	}
	return stampAt(c.fd, base)
}

func (c *folderCache) close() {
	if c.open {
		_ = unix.Close(c.fd)
	}
	c.open = false
}
