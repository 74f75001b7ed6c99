package textfile

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func TestNoSaveIsLostToAnother(t *testing.T) {
	const savers, saves = 8, 200
	path := filepath.Join(t.TempDir(), "shared")
	var all sync.WaitGroup
	for range savers {
		all.Go(func() {
			for saved := 0; saved < saves; {
				before, err := Load(path)
				if err == nil {
					err = new(Tx).Write(path, before, append([]byte("x"), before.Data...))
				}
				if err == nil {
					saved++
				} else if !errors.Is(err, ErrChanged) {
					t.Error(err)
					return
				}
			}
		})
	}
	all.Wait()
	if data, _ := os.ReadFile(path); len(data) != savers*saves {
		t.Errorf("%d of %d saves are left", len(data), savers*saves)
	}
}
