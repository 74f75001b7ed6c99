package bundle

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/workspace"
)

//go:embed shipped
var shipped embed.FS

// Shipped returns the names of the bundles that are built in.
func Shipped() (names []string) {
	entries, _ := shipped.ReadDir("shipped")
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

// Fetch reads a shipped name, a git URL with an optional #REF, or a folder or archive, whose path starts at dir.
func Fetch(ctx context.Context, w *workspace.Workspace, dir, source string) (b *Bundle, err error) {
	var found Files
	switch {
	case slices.Contains(Shipped(), source):
		tree, _ := fs.Sub(shipped, "shipped/"+source) // the path is valid
		found, err = readTree(tree)
	case isRemote(source):
		found, err = readRemote(ctx, w, source)
		source = withoutLogin(source)
	default:
		if !filepath.IsAbs(source) {
			source = filepath.Join(dir, source)
		}
		found, err = readPath(source)
	}
	if err == nil {
		b, err = assemble(found)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	b.Source = source
	return b, nil
}

// isRemote takes user@host:path too.
func isRemote(source string) bool {
	host, _, hasColon := strings.Cut(source, ":")
	return strings.Contains(source, "://") || hasColon && strings.Contains(host, "@") && !strings.Contains(host, "/")
}

// withoutLogin keeps a token out of messages, and out of a record that is committed.
func withoutLogin(source string) string {
	if u, err := url.Parse(source); err == nil && u.User != nil && strings.HasPrefix(u.Scheme, "http") {
		u.User = nil
		return u.String()
	}
	return source
}

func readRemote(ctx context.Context, w *workspace.Workspace, source string) (found Files, err error) {
	address, ref, _ := strings.Cut(source, "#")
	if slices.Contains([]string{".zip", ".gz", ".tgz", ".tar"}, filepath.Ext(address)) {
		return nil, errors.New("an address must be a git repository's; download the archive, and name the file")
	}
	err = w.ReadRemote(ctx, address, ref, func(archive io.Reader) (err error) {
		found, err = readTar(archive)
		return err
	})
	return found, err
}

func readPath(path string) (Files, error) {
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no such folder or file; the shipped bundles are %s", strings.Join(Shipped(), ", "))
	case err != nil:
		return nil, err
	case info.IsDir():
		return readTree(os.DirFS(path))
	case info.Mode().IsRegular():
		return readArchive(path, info.Size())
	}
	return nil, errors.New("it is neither a folder nor a file")
}

// readTree reads only the parts, and follows no link.
func readTree(tree fs.FS) (Files, error) {
	c := collector{files: Files{}}
	return c.files, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if part, _, _ := strings.Cut(name, "/"); isHidden(name) || !slices.Contains(parts(), part) && name != manifestName {
			if c.files[name] = (File{odd: true}); entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		return c.add(name, info, func() (io.ReadCloser, error) { return tree.Open(name) })
	})
}
