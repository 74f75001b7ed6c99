package jail

import (
	"fmt"
	"slices"
	"strings"

	"tenon/internal/sandbox/plan"
)

// seatbeltBase is what every command may do. Of the system's services it gets only
// those that cannot act for the user: not the keychain, launchd or the pasteboard.
// Sysctls are listed because a blanket right would show other processes' environments.
const seatbeltBase = `(version 1)
(deny default)
(allow file-read*)
(allow process-exec process-fork)
(deny process-info*)
(allow process-info* (target same-sandbox))
(allow signal (target same-sandbox))
(allow sysctl-read
  (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name-prefix "kern.max") (sysctl-name-prefix "kern.ipc.") (sysctl-name-prefix "net.routetable.")
  (sysctl-name-prefix "sysctl.") (sysctl-name-prefix "vm.")
  (sysctl-name "kern.argmax" "kern.boottime" "kern.hostname" "kern.ngroups" "kern.secure_kernel" "kern.usrstack64" "kern.version"))
(allow ipc-posix-sem ipc-posix-shm pseudo-tty user-preference-read)
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow mach-lookup
  (global-name "com.apple.bsd.dirhelper") (global-name "com.apple.logd") (global-name "com.apple.system.logger")
  (global-name "com.apple.system.notification_center") (global-name "com.apple.PowerManagement.control")
  (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.system.opendirectoryd.membership"))
(allow file-write-data file-ioctl
  (literal "/dev/null") (literal "/dev/zero") (literal "/dev/dtracehelper") (literal "/dev/ptmx")
  (subpath "/dev/fd") (regex #"^/dev/ttys[0-9]+$"))
(allow system-socket (socket-domain AF_UNIX))
`

const seatbeltLoopback = `(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))
`

// seatbeltNetwork includes the resolver, and the services that check certificates.
const seatbeltNetwork = `(allow network-bind network-inbound (local ip))
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow system-socket (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))
(allow mach-lookup
  (global-name "com.apple.trustd.agent") (global-name "com.apple.networkd")
  (global-name "com.apple.SystemConfiguration.configd") (global-name "com.apple.SystemConfiguration.DNSConfiguration"))
`

// seatbeltHostSockets are where launchd, tmux and X11 keep their sockets.
const seatbeltHostSockets = `(deny network-outbound (remote unix-socket (path-regex #"^/private/tmp/(com[.]apple[.]launchd[.]|tmux-|[.]X11-unix/)")))
`

// SeatbeltProfile translates a plan into Seatbelt's language, in which the last rule
// that matches counts.
func SeatbeltProfile(p plan.Plan) string {
	var profile strings.Builder
	// rule writes the format, with the path as a string, on a line.
	rule := func(format, path string) {
		fmt.Fprintf(&profile, format+"\n", `"`+strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(path)+`"`)
	}
	profile.WriteString(seatbeltBase)
	if p.Offline {
		profile.WriteString(seatbeltLoopback)
	} else {
		profile.WriteString(seatbeltNetwork)
	}
	for _, path := range p.Rules.Paths() {
		read, write := "allow", "allow"
		if p.Rules[path] < plan.Read {
			read = "deny"
		}
		if p.Rules[path] < plan.Write {
			write = "deny"
		}
		rule("("+read+" file-read-data (subpath %s))", path)
		rule("("+write+" file-write* file-write-data (subpath %s))", path)
		rule("("+write+" network-bind network-inbound (local unix-socket (subpath %s)))", path)
		rule("("+write+" network-outbound (remote unix-socket (subpath %s)))", path)
	}
	for _, path := range p.Protected {
		rule("(deny file-write* file-write-data (subpath %s))", path)
	}
	for _, path := range p.Rules.Pins(slices.Concat(p.Rules.Paths(), p.Protected)) {
		rule("(deny file-write-unlink (literal %s))", path)
	}
	profile.WriteString(seatbeltHostSockets)
	for _, path := range p.Agents {
		rule("(deny network-outbound (remote unix-socket (path-literal %s)))", path)
	}
	for _, path := range p.Sockets {
		rule("(allow network-outbound (remote unix-socket (subpath %s)))", path)
	}
	return profile.String()
}
