//go:build !windows

package atomicfile

import (
	"io/fs"

	"github.com/google/renameio/v2"
)

func write(path string, data []byte, perm fs.FileMode) error {
	return renameio.WriteFile(path, data, perm)
}
