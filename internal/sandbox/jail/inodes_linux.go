package jail

import (
	"os"

	"golang.org/x/sys/unix"
)

// inodes are the files on which a cell's limits were put. Mounts and Landlock rules
// stay with a file, not its path, so a cell is stale once one is replaced. Holding
// them open keeps their numbers from being reused.
type inodes map[string]*os.File

// add opens the paths, and stops at the first that is gone.
func (all inodes) add(paths ...string) error {
	for _, path := range paths {
		if all[path] != nil {
			continue
		}
		file, err := os.OpenFile(path, unix.O_PATH, 0)
		if err != nil {
			return err
		}
		all[path] = file
	}
	return nil
}

// inPlace reports whether each path still leads to its file.
func (all inodes) inPlace() bool {
	for path, file := range all {
		if !isAt(file, path) {
			return false
		}
	}
	return true
}

func (all inodes) close() {
	for _, file := range all {
		_ = file.Close()
	}
}

// isAt reports whether path still leads to the open file.
func isAt(file *os.File, path string) bool {
	then, err := file.Stat()
	if err != nil {
		return false
	}
	now, err := os.Stat(path)
	return err == nil && os.SameFile(then, now)
}
