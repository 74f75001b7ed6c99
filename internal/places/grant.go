package places

// A Grant opens one thing that the sandbox would keep from a command. Its text
// form is KIND:VALUE.
type Grant struct {
	Kind  Kind
	Value string
}

// Kind says what a grant opens.
type Kind string

// The kinds of grant, with what each value is.
const (
	Path       Kind = "path"       // a resolved file or folder, to write
	Port       Kind = "port"       // a TCP port on the machine's loopback
	Socket     Kind = "socket"     // the resolved path of a Unix socket
	Credential Kind = "credential" // the name of a credential, to read
	GitSetting Kind = "git"        // a key of the repository's git config, to set; * is a wildcard
)

func (g Grant) String() string { return string(g.Kind) + ":" + g.Value }
