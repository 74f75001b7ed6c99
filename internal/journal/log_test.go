package journal

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"tenon/event"
)

func create(t *testing.T) (Store, *Log) {
	t.Helper()
	store := Store(t.TempDir())
	l, err := store.Create("/project")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = l.Close() })
	return store, l
}

func TestEveryFollowerGetsEveryEventInOrder(t *testing.T) {
	_, l := create(t)
	const writers, each = 4, 100
	written := make(chan struct{})
	var followers, writing sync.WaitGroup
	for after := range 3 {
		followers.Go(func() {
			last := after
			for e := range l.Follow(t.Context(), after) {
				if after == 0 {
					<-written // this one stalls, which must not hold the writers up
				}
				if last++; e.Seq != last {
					t.Errorf("got event %d, want %d", e.Seq, last)
				}
			}
			if last != 1+writers*each {
				t.Errorf("a follower ended at event %d", last)
			}
		})
	}
	for range writers {
		writing.Go(func() {
			for range each {
				l.End(event.Warning{Message: "x"})
			}
		})
	}
	writing.Wait()
	close(written)
	_ = l.Close()
	followers.Wait()
}

func TestATurnEndsEvenIfNothingCanBeWritten(t *testing.T) {
	_, l := create(t)
	_ = l.file.Close()
	if l.Append(event.Prompt{Text: "lost"}) == nil {
		t.Fatal("a failed write went unnoticed")
	}
	l.End(event.Result{Finished: true})
	for e := range l.Follow(t.Context(), 1) {
		if failure, ok := e.Body.(event.Error); !ok || !strings.Contains(failure.Message, "cannot save the session") {
			t.Errorf("got %+v", e.Body)
		}
		break
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	store, l := create(t)
	_ = l.Close()
	if err := os.WriteFile(l.file.Name(), fmt.Appendf(nil, `{"kind":"session","version":%d}`, event.Version+1), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, _, err := store.Open(l.ID); err == nil || !strings.Contains(err.Error(), "newer tenon") {
		t.Errorf("got %v", err)
	}
}

func TestAnAmbiguousPrefixIsRefused(t *testing.T) {
	store := Store(t.TempDir())
	// There are 32 first letters, so two of 33 ids share one.
	seen := map[string]bool{}
	for {
		l, err := store.Create("/project")
		if err != nil {
			t.Fatal(err)
		}
		_ = l.Close()
		if prefix := l.ID[:1]; seen[prefix] {
			if _, _, err := store.Open(prefix); err == nil || !strings.Contains(err.Error(), l.ID) {
				t.Errorf("got %v", err)
			}
			return
		}
		seen[l.ID[:1]] = true
	}
}
