package workspace

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"time"
)

const fetchTimeout = 2 * time.Minute

// ReadRemote fetches one commit of another repository, by default its HEAD, and passes its files to read
// as a tar. Nothing is checked out, and of the repository's settings none applies.
func (w *Workspace) ReadRemote(ctx context.Context, url, ref string, read func(tar io.Reader) error) error {
	dir, err := os.MkdirTemp("", "tenon-remote-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	ctx, cancel := context.WithTimeoutCause(ctx, fetchTimeout, errors.New("git took over two minutes to fetch it; clone it yourself, and name the folder"))
	defer cancel()
	gitDir := "--git-dir=" + dir
	for _, args := range [][]string{{gitDir, "init", "-q", "--bare", "--template="}, {gitDir, "fetch", "-q", "--depth=1", "--no-tags", "--no-auto-gc", "--", url, cmp.Or(ref, "HEAD")}} {
		if _, err := reach(ctx, w.env, args...); err != nil {
			return err
		}
	}
	archive := remoteGit(ctx, w.env, gitDir, "-c", "core.autocrlf=false", "-c", "core.eol=lf", "archive", "--format=tar", "FETCH_HEAD")
	tar, err := archive.StdoutPipe()
	if err == nil {
		err = archive.Start()
	}
	if err != nil {
		return err
	}
	if err = read(tar); err != nil {
		cancel()
	}
	_, _ = io.Copy(io.Discard, tar) // its padding
	return cmp.Or(err, archive.Wait())
}
