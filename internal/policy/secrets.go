package policy

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/policy/argv"
)

func (p *Policy) credentialPaths() []string {
	return p.secret.get(func() []string {
		return slices.Concat(slices.Collect(maps.Values(p.credentials.get(p.Places.Credentials)))...)
	})
}

func (p *Policy) isCredential(path string) bool { return withinAny(p.credentialPaths(), path) }

// isOwn reports whether a path is Tenon's. A workspace that Tenon keeps among its own files is not.
func (p *Policy) isOwn(path string) bool {
	return slices.ContainsFunc(p.Places.Own, func(own string) bool {
		return within(own, path) && (!within(p.Places.Root, path) || within(p.Places.Root, own))
	})
}

func (p *Policy) isReadable(path string) bool { return withinAny(p.Readable, path) }

// isSecret reports whether to read a file is to read secrets.
func (p *Policy) isSecret(f file) bool {
	if f.byTool && p.isReadable(f.path) {
		return false
	}
	return p.isCredential(f.path) || p.isOwn(f.path) || hasSecretName(f.path) || f.named != f.path && hasSecretName(f.named)
}

func hasSecretName(path string) bool {
	const (
		always   argv.List = ".env .env.* .envrc id_rsa id_dsa id_ecdsa id_ed25519 id_*_sk .netrc .git-credentials .pgpass"
		samples  argv.List = "*.example *.sample *.template *.dist *.defaults *.schema"
		ifExists argv.List = "*.env *.p12 *.pfx *.jks *.keystore *.ppk"
	)
	switch name := strings.ToLower(filepath.Base(path)); {
	case name == "environ":
		return strings.HasPrefix(path, "/proc/")
	case name == "shadow":
		return filepath.Dir(path) == "/etc"
	case name == ".env": // a folder of this name is a Python environment
		info, err := os.Stat(path)
		return err != nil || !info.IsDir()
	case strings.HasSuffix(name, ".pem"), strings.HasSuffix(name, ".key"):
		// Such a file may hold only a certificate, and such a name may be no file at all.
		return !argv.Known(path) || strings.Contains(head(path), "PRIVATE KEY") || strings.HasSuffix(name, ".key") && exists(path)
	case ifExists.Matches(name):
		return !argv.Known(path) || exists(path)
	default:
		return always.Matches(name) && !samples.Matches(name)
	}
}
