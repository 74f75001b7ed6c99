package workspace

import "golang.org/x/sys/unix"

// birthOf returns when a file was made, or failing that last changed, in Unix nanoseconds.
func birthOf(name string) int64 {
	var st unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, name, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME, &st) != nil || st.Mask&unix.STATX_BTIME == 0 {
		return stampOf(name).changed
	}
	return st.Btime.Sec*1e9 + int64(st.Btime.Nsec)
}
