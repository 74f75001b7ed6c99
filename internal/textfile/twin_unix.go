//go:build linux || darwin

package textfile

import (
	"errors"
	"maps"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// imitate gives twin the owner and mode of original, and reports whether nothing but
// content then tells them apart.
func imitate(twin, original *os.File) bool {
	var want, got unix.Stat_t
	from, to := int(original.Fd()), int(twin.Fd())
	// The owner comes first, because changing it clears the set-id bits.
	if unix.Fstat(from, &want) != nil || want.Nlink > 1 ||
		unix.Fchown(to, int(want.Uid), int(want.Gid)) != nil ||
		unix.Fchmod(to, uint32(want.Mode&0o7777)) != nil || //nolint:unconvert // narrower on macOS
		unix.Fstat(to, &got) != nil || got.Mode != want.Mode {
		return false
	}
	// A new file may have attributes too: a security label, or its folder's ACL.
	wanted, ok := attributes(from)
	inherited, okToo := attributes(to)
	return ok && okToo && maps.Equal(wanted, inherited)
}

// attributes returns a file's extended attributes, if they are small and readable.
func attributes(fd int) (map[string]string, bool) {
	buf := make([]byte, 1024)
	n, err := unix.Flistxattr(fd, buf)
	if err != nil {
		return nil, errors.Is(err, unix.ENOTSUP)
	}
	values := map[string]string{}
	for name := range strings.FieldsFuncSeq(string(buf[:n]), func(r rune) bool { return r == 0 }) {
		if n, err = unix.Fgetxattr(fd, name, buf); err != nil {
			return nil, false
		}
		values[name] = string(buf[:n])
	}
	return values, true
}
