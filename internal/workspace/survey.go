package workspace

import (
	"cmp"
	"context"
	"sync"
	"time"
)

// A survey is git's account of the working files. It holds for those that have not changed since it began.
type survey struct {
	began time.Time
	// safe is the call under which git reads the repository safely.
	safe      gitCall
	tracked   Listing
	differing []string
}

func (w *Workspace) survey(ctx context.Context) (s survey, err error) {
	s.began = time.Now()
	index := sync.OnceValues(func() (Listing, error) { return w.listing(ctx, gitCall{}) })
	go index() //nolint:errcheck // it is asked again once git has scanned the files
	if s.safe, err = w.withoutFilters(ctx); err == nil {
		s.differing, err = w.differing(ctx, s.safe)
	}
	tracked, indexErr := index()
	s.tracked = tracked
	return s, cmp.Or(err, indexErr)
}
