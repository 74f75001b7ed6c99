package loopback

import (
	"errors"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// Open is Browse for the server's page.
func (s *Server) Open(dir string, env []string) (remove func(), err error) {
	return Browse(s.Address(), dir, env)
}

// Browse shows a page in the user's browser. Other users can read a command line, so the browser
// is given a private file in dir that leads to the address. The caller removes it when it is done.
// For an address with a token, dir must be one that the sandbox hides: no temp folder.
func Browse(address, dir string, env []string) (remove func(), err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return func() {}, err
	}
	file, err := os.CreateTemp(dir, "tenon-*.html")
	if err != nil {
		return func() {}, err
	}
	remove = func() { _ = os.Remove(file.Name()) }
	_, err = fmt.Fprintf(file, `<!doctype html><meta http-equiv="refresh" content="0;url=%s">`, html.EscapeString(address))
	if err = errors.Join(err, file.Close()); err != nil {
		return remove, err
	}
	opener := map[string]string{"darwin": "open", "windows": "explorer"}[runtime.GOOS]
	if opener == "" {
		opener = "xdg-open"
	}
	cmd := exec.Command(opener, filepath.Clean(file.Name()))
	cmd.Env = env
	if err := cmd.Start(); err != nil {
		return remove, fmt.Errorf("no browser could be opened: %w", err)
	}
	go func() { _ = cmd.Wait() }() // an opener may stay as long as the browser does
	return remove, nil
}
