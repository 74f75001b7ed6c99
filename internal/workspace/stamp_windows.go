package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

func stampOf(name string) stamp {
	info, err := os.Lstat(name)
	if err != nil || info.Mode().Type()&^fs.ModeSymlink != 0 {
		return stamp{}
	}
	modified := info.ModTime().UnixNano()
	return stamp{size: info.Size(), modified: modified, changed: modified, mode: info.Mode()}
}

func changeTime(name string) int64 {
	if info, err := os.Stat(name); err == nil {
		return info.ModTime().UnixNano()
	}
	return 0
}

func birthOf(name string) int64 {
	if info, err := os.Lstat(name); err == nil {
		return info.Sys().(*syscall.Win32FileAttributeData).CreationTime.Nanoseconds()
	}
	return 0
}

type folderCache struct{ root string }

func (c *folderCache) stamp(name string) stamp { return stampOf(filepath.Join(c.root, name)) }

func (c *folderCache) close() {}
