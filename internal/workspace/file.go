package workspace

import (
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// BlobID returns the id that git gives to these exact bytes.
func BlobID(data []byte) string {
	h := blobHash(int64(len(data)))
	h.Write(data)
	return hex.EncodeToString(h.Sum(nil))
}

func blobHash(size int64) hash.Hash {
	h := sha1.New()
	fmt.Fprintf(h, "blob %d\x00", size)
	return h
}

// maxLinks is how many links Resolve follows, as Linux does.
const maxLinks = 40

// Resolve returns the absolute path that opening path from dir would reach, with
// every link followed. The end of the path, or a link's target, need not exist.
func Resolve(dir, path string) (string, error) {
	if dir != "" && !filepath.IsAbs(dir) && !filepath.IsAbs(path) {
		return "", fmt.Errorf("%s cannot be found from the relative folder %s", path, dir)
	}
	for range maxLinks {
		if !filepath.IsAbs(path) {
			// filepath.Join would drop "link/.." before the link is followed.
			path = dir + string(filepath.Separator) + path
		}
		resolved, err := filepath.EvalSymlinks(path)
		if !errors.Is(err, fs.ErrNotExist) {
			return resolved, err
		}
		parent, name := filepath.Split(strings.TrimRight(filepath.ToSlash(path), "/"))
		if name == "" {
			return "", err
		}
		if dir, err = Resolve(dir, parent); err != nil {
			return "", err
		}
		resolved = filepath.Join(dir, name)
		if path, err = os.Readlink(resolved); err != nil {
			return resolved, nil //nolint:nilerr // not a link, so this is where the path ends
		}
	}
	return "", fmt.Errorf("%s: too many levels of symbolic links", path)
}

// ExpandHome replaces a leading ~ of path with home, if there is a home.
func ExpandHome(home, path string) string {
	if home != "" && (path == "~" || strings.HasPrefix(path, "~/")) {
		return home + path[1:]
	}
	return path
}

// Within reports whether the resolved path is dir or lies below it.
func Within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && rel != ".." && !strings.HasPrefix(rel, ".."+string(filepath.Separator))
}

// Display spells a resolved path as short as it reads well from dir.
func Display(dir, path string) string {
	if !Within(dir, path) {
		return path
	}
	rel, _ := filepath.Rel(dir, path)
	return filepath.ToSlash(rel)
}
