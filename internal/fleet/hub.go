package fleet

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"tenon/internal/atomicfile"
)

const hubPatience = 5 * time.Second

// An outbox holds a hub's events, one file each, until the hub has taken them. One may arrive twice, under one Idempotency-Key.
type outbox struct{ dir, address string }

func (r *Runner) outbox() outbox {
	address := strings.TrimSuffix(strings.TrimSuffix(r.Config.Hub, "/"), "/progress") + "/progress/"
	return outbox{filepath.Join(r.State, "outbox", Digest(address)), address}
}

// add takes a key that sorts by time.
func (o outbox) add(key string, r Record) error {
	data, err := json.Marshal(map[string]any{"summary": r.Line(), "event_type": "executor_run", "author": "agent-" + r.Agent, "detail": r})
	if err = errors.Join(err, os.MkdirAll(o.dir, 0o700)); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(o.dir, key+".v1.json"), data, 0o600)
}

// flush posts in order, and stops at the first that could be taken later. It leaves the work to another that is at it.
func (o outbox) flush(ctx context.Context, token func() string) error {
	lock := flock.New(filepath.Join(o.dir, "lock"))
	waiting := func() []string { return filesIn(o.dir, "[0-9]*.v1.json") }
	var refused error
	for len(waiting()) > 0 { // looked at after the lock is let go, so that none is left behind
		if mine, err := lock.TryLock(); !mine {
			return errors.Join(refused, err)
		}
		files, token := waiting(), token()
		for i, file := range files {
			if final, err := o.post(ctx, file, token); final {
				refused = errors.Join(refused, err, os.Rename(file, filepath.Join(o.dir, "refused-"+filepath.Base(file))))
			} else if err != nil {
				return errors.Join(refused, fmt.Errorf("%w; %d event(s) wait in %s", err, len(files)-i, o.dir), lock.Close())
			}
		}
		_ = lock.Close()
	}
	return refused
}

// filesIn returns the paths of a folder's files that fit a pattern, in order. The folder's own name is no pattern.
func filesIn(dir, pattern string) []string {
	names, _ := fs.Glob(os.DirFS(dir), pattern)
	for i, name := range names {
		names[i] = filepath.Join(dir, name)
	}
	return names
}

// post reports whether a failure is the event's own, so that it must not hold up the others.
func (o outbox) post(ctx context.Context, file, token string) (final bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, hubPatience)
	defer cancel()
	data, err := os.ReadFile(file)
	if err != nil {
		return false, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, o.address, bytes.NewReader(data))
	if err != nil {
		return false, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Idempotency-Key", strings.TrimSuffix(filepath.Base(file), ".v1.json"))
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	// A redirect would turn the post into a get, which may well succeed.
	response, err := (&http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}).Do(request)
	if err != nil {
		return false, fmt.Errorf("the hub cannot be reached: %w", err)
	}
	defer response.Body.Close()
	switch code := response.StatusCode; {
	case code/100 == 2 || code == http.StatusConflict:
		return false, os.Remove(file)
	case slices.Contains([]int{http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity}, code):
		return true, fmt.Errorf("the hub has refused an event with %s; it is kept in %s", response.Status, o.dir)
	}
	return false, fmt.Errorf("the hub answers %s", response.Status)
}
