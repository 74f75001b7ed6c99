//go:build unix

package guard

import (
	"os"
	"path/filepath"
	"syscall"
)

// giveToFolderOwner keeps a file that root restores in another user's project theirs.
func giveToFolderOwner(root *os.Root, name string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	info, err := root.Stat(filepath.Dir(name))
	if err != nil {
		return err
	}
	folder := info.Sys().(*syscall.Stat_t)
	return root.Lchown(name, int(folder.Uid), int(folder.Gid))
}
