package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// CheckProvider describes the model that a session of a configured site would use. It sends that no prompt.
func (s *Site) CheckProvider(ctx context.Context) (string, error) {
	a, site := newAssembly(), *s
	a.Site = &site
	if err := a.connect(ctx); err != nil {
		return "", err
	}
	c := a.Connection
	return fmt.Sprintf("%s on %s (%s), window %d", c.ModelID, c.Host, c.BaseURL, c.Window), nil
}

// CheckState says why no session could be stored, and leaves nothing behind.
func (s *Site) CheckState() error {
	for dir := s.Folders.Sessions(); ; dir = filepath.Dir(dir) {
		trial, err := os.CreateTemp(dir, ".trial")
		if err == nil {
			if _, err = trial.WriteString("\n"); err != nil { // a full disk still takes an empty file
				err = fmt.Errorf("%s cannot be written (%w); make room, or set TENON_HOME to another folder", dir, errors.Unwrap(err))
			}
			return errors.Join(err, trial.Close(), os.Remove(trial.Name()))
		} else if !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
			return fmt.Errorf("%s cannot be written (%w); set TENON_HOME to a folder that can", dir, errors.Unwrap(err))
		}
	}
}
