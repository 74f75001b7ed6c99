//go:build !linux && !darwin

package textfile

import "os"

// imitate reports false: on these systems only writing in place is known to keep a
// file's access lists, streams and links.
func imitate(_, _ *os.File) bool { return false }
