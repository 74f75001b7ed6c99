package textfile

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// lockPatience is far more than a save needs. Another program may hold the lock for good.
const lockPatience = 2 * time.Second

// guarded runs change if path still holds s. It locks the folder, where that can be done,
// so that another session's save does not come between the two and get lost.
func guarded(path string, s State, change func() error) error {
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	lock := flock.New(filepath.Dir(path), flock.SetFlag(os.O_RDONLY))
	_, _ = lock.TryLockContext(ctx, time.Millisecond)
	defer lock.Close()
	if err := expect(path, s); err != nil {
		return err
	}
	return change()
}
