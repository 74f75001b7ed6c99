package jail

import (
	"cmp"
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

// An abi is the version of the kernel's Landlock, or 0 if it has none.
type abi int

// The versions that brought something which is used here.
const (
	abiRefer    abi = 2
	abiTruncate abi = 3
	abiTCP      abi = 4
	abiScopes   abi = 6
	abiUnix     abi = 9
)

func (h Host) landlockABI() (abi, error) {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0, fmt.Errorf("the kernel does not offer it (%w)", errno)
	}
	if h.LandlockLimit != nil {
		return min(abi(version), abi(*h.LandlockLimit)), nil
	}
	return abi(version), nil
}

// since returns the rights if the kernel has the version that brought them.
func (v abi) since(version abi, rights uint64) uint64 {
	if v < version {
		return 0
	}
	return rights
}

// fileRights are those that a rule may give on something that is not a folder.
const fileRights = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_WRITE_FILE |
	unix.LANDLOCK_ACCESS_FS_TRUNCATE | unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX

// A ruleset denies the rights that it handles, except where it is told to allow
// them. It keeps its first error for enforce.
type ruleset struct {
	fd      uintptr
	handled unix.LandlockRulesetAttr
	err     error
}

func newRuleset(handled unix.LandlockRulesetAttr) *ruleset {
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	r := &ruleset{fd: fd, handled: handled}
	r.note(errno)
	return r
}

func (r *ruleset) note(errno unix.Errno) {
	if errno != 0 {
		r.err = cmp.Or(r.err, error(errno))
	}
}

// allowPath gives rights at and below a path. A link, or a path that is gone, gets none.
func (r *ruleset) allowPath(path string, rights uint64) {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) != nil || stat.Mode&unix.S_IFMT == unix.S_IFLNK {
		return
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= fileRights
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights & r.handled.Handled_access_fs, Parent_fd: int32(fd)}
	if rule.Allowed_access != 0 {
		r.add(unix.LANDLOCK_RULE_PATH_BENEATH, unsafe.Pointer(&rule))
	}
}

// allowPort lets TCP connect to a port, at any address.
func (r *ruleset) allowPort(port int) {
	const ruleNetPort = 2
	rule := struct{ rights, port uint64 }{unix.LANDLOCK_ACCESS_NET_CONNECT_TCP, uint64(port)}
	r.add(ruleNetPort, unsafe.Pointer(&rule))
}

func (r *ruleset) add(kind uintptr, rule unsafe.Pointer) {
	_, _, errno := unix.RawSyscall6(unix.SYS_LANDLOCK_ADD_RULE, r.fd, kind, uintptr(rule), 0, 0, 0)
	if errno != unix.EBADFD { // a file of the kernel's own, which takes no rule
		r.note(errno)
	}
}

// enforce puts the calling thread, and no other, under the ruleset.
func (r *ruleset) enforce() error {
	if r.err == nil {
		_, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, r.fd, 0, 0)
		r.note(errno)
	}
	_ = unix.Close(int(r.fd))
	if r.err != nil {
		return fmt.Errorf("cannot apply Landlock rules: %w", r.err)
	}
	return nil
}
