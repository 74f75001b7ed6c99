// Package keystore keeps providers' keys in the system's keyring or, if the user
// chooses so, in a file that only they can read.
package keystore

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/zalando/go-keyring"

	"tenon/internal/atomicfile"
)

// The places for a key, which are the values of TENON_KEYSTORE.
const (
	Keyring = "keyring"
	File    = "file"
	None    = "none"
)

// keyringTimeout leaves time to unlock a keyring, but ends the wait where nobody can.
const keyringTimeout = 30 * time.Second

// itemBytes fits in one item of any keyring. Windows takes 2,560 bytes, and macOS about 3,000 with the item's names.
const itemBytes = 2048

// A Store holds keys under the names of their variables, such as OPENAI_API_KEY.
type Store struct {
	// Place is where a new key goes.
	Place string
	// index lists every stored key, so that a run with none never wakes the keyring.
	index atomicfile.JSON[map[string]entry]
	// account tells apart the keys of several Tenon homes in one keyring.
	account   string
	container bool
}

type entry struct {
	Place string `json:"place"`
	// Key is set only in the place File.
	Key string `json:"key,omitempty"`
	// Pieces names the keyring's items, in order, of a key that is too long for one.
	Pieces []string `json:"pieces,omitempty"`
}

// items returns the names under which the keyring has the key.
func (e entry) items(variable string) []string {
	if e.Place == Keyring && e.Pieces == nil {
		return []string{service(variable)}
	}
	return e.Pieces
}

// Open returns the store whose index is in a file.
func Open(file string, getenv func(string) string) (Store, error) {
	s := Store{
		Place:     cmp.Or(strings.ToLower(getenv("TENON_KEYSTORE")), Keyring),
		index:     atomicfile.JSON[map[string]entry]{Path: file, Version: 1},
		account:   filepath.Dir(file),
		container: getenv("container") != "" || getenv("KUBERNETES_SERVICE_HOST") != "" || exists("/.dockerenv") || exists("/run/.containerenv"),
	}
	if !slices.Contains([]string{Keyring, File, None}, s.Place) {
		return s, fmt.Errorf("TENON_KEYSTORE: %q is not one of keyring, file, none", s.Place)
	}
	return s, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// List returns, by variable, the place of each stored key.
func (s Store) List() (map[string]string, error) {
	places := map[string]string{}
	if s.Place == None {
		return places, nil
	}
	all, err := s.index.Read()
	for variable, e := range all {
		places[variable] = e.Place
	}
	return places, err
}

// Get returns the key for a variable that List names.
func (s Store) Get(variable string) (string, error) {
	all, err := s.index.Read()
	if err != nil || all[variable].Place != Keyring {
		return all[variable].Key, err
	}
	items := all[variable].items(variable)
	key, err := s.join(items)
	if errors.Is(err, keyring.ErrNotFound) {
		if now, _ := s.index.Read(); !slices.Equal(now[variable].items(variable), items) {
			return s.Get(variable) // another process has just replaced it
		}
	}
	return key, err
}

func (s Store) join(items []string) (string, error) {
	return s.keyring(func() (key string, err error) {
		for _, item := range items {
			piece, err := keyring.Get(item, s.account)
			if err != nil {
				return "", err
			}
			key += piece
		}
		return key, nil
	})
}

// Set stores a key in s.Place.
func (s Store) Set(variable, key string) error {
	e := entry{Place: s.Place}
	err := s.refusal(variable)
	if err != nil {
		return err
	} else if s.Place == File {
		e.Key = key
	} else if e.Pieces, err = s.put(variable, key); err != nil {
		return fmt.Errorf("%w; %s", err, s.instead(variable))
	}
	var old entry
	if err := s.index.Update(func(all *map[string]entry) error {
		updated := map[string]entry{}
		maps.Copy(updated, *all)
		old, updated[variable], *all = updated[variable], e, updated
		return nil
	}); err != nil {
		return errors.Join(err, s.remove(e.Pieces))
	}
	if items := old.items(variable); !slices.Equal(items, e.items(variable)) {
		// Nothing names them any more. But a keyring that fails is the usual reason to move.
		_ = s.remove(items)
	}
	return nil
}

// Delete removes a key from wherever it is.
func (s Store) Delete(variable string) error {
	return s.index.Update(func(all *map[string]entry) error {
		e, ok := (*all)[variable]
		if !ok {
			return fmt.Errorf("no key is stored for %s", variable)
		}
		delete(*all, variable)
		return s.remove(e.items(variable))
	})
}

// put writes a key to the keyring. Pieces get new names, so that nobody reads some of two keys.
func (s Store) put(variable, key string) (pieces []string, err error) {
	for piece := range slices.Chunk([]byte(key), itemBytes) {
		item := service(variable)
		if len(key) > itemBytes {
			item += " " + rand.Text()
			pieces = append(pieces, item)
		}
		if _, err := s.keyring(func() (string, error) { return "", keyring.Set(item, s.account, string(piece)) }); err != nil {
			return nil, err
		}
	}
	return pieces, nil
}

func (s Store) remove(items []string) error {
	for _, item := range items {
		if _, err := s.keyring(func() (string, error) { return "", keyring.Delete(item, s.account) }); err != nil && !errors.Is(err, keyring.ErrNotFound) {
			return err
		}
	}
	return nil
}

func service(variable string) string { return "tenon " + variable }

func (Store) keyring(call func() (string, error)) (string, error) {
	var key string
	done := make(chan error, 1)
	go func() {
		var err error
		key, err = call()
		done <- err
	}()
	select {
	case err := <-done:
		if err != nil {
			return "", fmt.Errorf("the system's keyring cannot be used: %w", err)
		}
		return key, nil
	case <-time.After(keyringTimeout):
		return "", errors.New("the system's keyring does not answer, and may be locked")
	}
}
