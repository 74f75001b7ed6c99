package jail

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A refusal makes a system call fail when all of its tests hold.
type refusal struct {
	call  uint32
	tests []test
}

// A test holds if the low word of an argument, masked, is one of the values, or,
// with unless, is none of them.
type test struct {
	arg    uint32
	mask   uint32
	unless bool
	values []uint32
}

func is(arg uint32, values ...uint32) test    { return test{arg, ^uint32(0), false, values} }
func isNot(arg uint32, values ...uint32) test { return test{arg, ^uint32(0), true, values} }

// keyringCalls reach the kernel's store of secrets.
func keyringCalls() []refusal {
	return []refusal{{call: unix.SYS_KEYCTL}, {call: unix.SYS_ADD_KEY}, {call: unix.SYS_REQUEST_KEY}}
}

// socketsOf refuses sockets of the family. It refuses io_uring too, which can make them unseen.
func socketsOf(family uint32) []refusal {
	return []refusal{{unix.SYS_SOCKET, []test{is(0, family)}}, {call: unix.SYS_IO_URING_SETUP}}
}

// networkButTCP refuses every way to a network but the one that Landlock can limit.
func networkButTCP() []refusal {
	const typeBits = 0xf
	internet := is(0, unix.AF_INET, unix.AF_INET6)
	return []refusal{
		{unix.SYS_SOCKET, []test{isNot(0, unix.AF_UNIX, unix.AF_NETLINK, unix.AF_INET, unix.AF_INET6)}},
		{unix.SYS_SOCKET, []test{internet, {1, typeBits, true, []uint32{unix.SOCK_STREAM}}}},
		{unix.SYS_SOCKET, []test{internet, isNot(2, 0, unix.IPPROTO_TCP)}},
		{unix.SYS_SENDTO, []test{{3, unix.MSG_FASTOPEN, true, []uint32{0}}}},
		{unix.SYS_SENDMSG, []test{{2, unix.MSG_FASTOPEN, true, []uint32{0}}}},
		{unix.SYS_SENDMMSG, []test{{3, unix.MSG_FASTOPEN, true, []uint32{0}}}},
		{call: unix.SYS_IO_URING_SETUP},
	}
}

// signalsToSelf refuses signals to this process and to the calling thread, which is
// in the commands' Landlock domain. Go's own threads need SIGURG, which does no harm.
func signalsToSelf() []refusal {
	everyone := -1
	self := is(0, uint32(os.Getpid()), uint32(unix.Gettid()), uint32(-unix.Getpgrp()), uint32(everyone))
	refusals := []refusal{{unix.SYS_TGKILL, []test{self, isNot(2, uint32(unix.SIGURG))}}}
	for _, call := range []uint32{unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO, unix.SYS_PIDFD_OPEN} {
		refusals = append(refusals, refusal{call, []test{self}})
	}
	return refusals
}

// auditArch returns seccomp's name for this processor, or 0 if filters are not written for it.
func auditArch() uint32 {
	switch runtime.GOARCH {
	case "amd64":
		return unix.AUDIT_ARCH_X86_64
	case "arm64":
		return unix.AUDIT_ARCH_AARCH64
	case "riscv64":
		return unix.AUDIT_ARCH_RISCV64
	}
	return 0
}

// Offsets in struct seccomp_data, and the filter's verdicts.
const (
	callOffset, archOffset, argsOffset = 0, 4, 16

	allow  = unix.SECCOMP_RET_ALLOW
	refuse = unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)
)

// filter puts the refusals on the calling thread. The calls of 32-bit programs have
// other numbers, and all get the verdict foreign.
func filter(refusals []refusal, foreign uint32) error {
	if auditArch() == 0 {
		return nil
	}
	const x32Calls = 0x40000000
	program := []unix.SockFilter{
		load(archOffset), jump(unix.BPF_JEQ, auditArch(), 1, 0), verdict(foreign),
		load(callOffset), jump(unix.BPF_JGE, x32Calls, 0, 1), verdict(foreign),
	}
	for _, r := range refusals {
		program = append(program, r.compile()...)
	}
	program = append(program, verdict(allow))
	header := unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&header))); errno != 0 {
		return fmt.Errorf("cannot filter system calls: %w", errno)
	}
	return nil
}

// compile works from the verdict backwards, as a test that fails jumps over all that follows it.
func (r refusal) compile() []unix.SockFilter {
	rest := []unix.SockFilter{verdict(refuse)}
	for _, t := range r.tests {
		code := []unix.SockFilter{load(argsOffset + 8*t.arg), {Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: t.mask}}
		for i, value := range t.values {
			switch later := len(t.values) - 1 - i; {
			case t.unless:
				code = append(code, jump(unix.BPF_JEQ, value, later+len(rest), 0))
			case later > 0:
				code = append(code, jump(unix.BPF_JEQ, value, later, 0))
			default:
				code = append(code, jump(unix.BPF_JEQ, value, 0, len(rest)))
			}
		}
		rest = slices.Concat(code, rest)
	}
	return append([]unix.SockFilter{load(callOffset), jump(unix.BPF_JEQ, r.call, 0, len(rest))}, rest...)
}

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

func jump(comparison uint16, value uint32, ifTrue, ifFalse int) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_JMP | comparison | unix.BPF_K, K: value, Jt: uint8(ifTrue), Jf: uint8(ifFalse)}
}

func verdict(action uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action}
}
