package script

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/policy/argv"
	"tenon/internal/workspace"
)

// Join returns a path as seen from dir. It keeps "..", which may follow a link.
func Join(dir, path string) string {
	if filepath.IsAbs(path) || strings.HasPrefix(path, "/") {
		return path
	}
	return strings.TrimSuffix(dir, "/") + "/" + path
}

// Resolve follows the links of an absolute path. It looks only at the part below
// dir, which has none, if it can. A path from an unknown folder stays as it is.
func Resolve(dir, full string) string {
	if strings.HasPrefix(full, argv.Unknown) {
		return full
	}
	if rest, ok := strings.CutPrefix(full, dir+"/"); ok && !strings.Contains(rest, "..") {
		path, link := dir, false
		for part := range strings.SplitSeq(rest, "/") {
			path = filepath.Join(path, part)
			info, err := os.Lstat(path)
			if link = err == nil && info.Mode()&(os.ModeSymlink|os.ModeIrregular) != 0; err != nil || link {
				break
			}
		}
		if !link {
			return filepath.Clean(full)
		}
	}
	if resolved, err := workspace.Resolve(dir, full); err == nil {
		return resolved
	}
	return filepath.Clean(full)
}

// LeavesFolder reports whether a path may lead out of the folder that it starts from.
func LeavesFolder(path string) bool {
	return !argv.Bounded(path) || filepath.IsAbs(path) || slices.Contains(strings.Split(path, "/"), "..")
}

// IsStream reports whether a path names an open descriptor or a connection, not a stored file.
func IsStream(path string) bool {
	return argv.List("- /dev/stdin /dev/fd/* /proc/self/fd/* /dev/tcp/* /dev/udp/*").Matches(path)
}
