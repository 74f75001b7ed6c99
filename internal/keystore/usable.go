package keystore

import (
	"errors"
	"fmt"

	"github.com/zalando/go-keyring"
)

// Prepare finds out, before a key is typed, whether it can be stored. Where the keyring cannot be
// used but a file can, it offers that, and returns a store with this place if the user agrees.
func (s Store) Prepare(variable string, agrees func(question string) bool) (Store, error) {
	err := s.probe()
	if err == nil {
		return s, s.refusal(variable)
	} else if !s.container && agrees(fmt.Sprintf("The key has no place: %v.\nKeep it unencrypted in %s, which only you can read?", err, s.index.Path)) {
		s.Place = File
		return s, nil
	}
	return s, fmt.Errorf("%w; %s", err, s.instead(variable))
}

// refusal says why s.Place takes no key, if that is so.
func (s Store) refusal(variable string) error {
	switch {
	case s.Place == None:
		return fmt.Errorf("TENON_KEYSTORE=none stores no keys; set %s or %[1]s_FILE instead", variable)
	case s.Place == File && s.container:
		return fmt.Errorf("a key in a container's files can end up in an image; %s", s.instead(variable))
	}
	return nil
}

// instead names the ways to do without a keyring.
func (s Store) instead(variable string) string {
	if s.container {
		return fmt.Sprintf("set %s or %[1]s_FILE instead, as a container may not use TENON_KEYSTORE=file", variable)
	}
	return fmt.Sprintf("set %s instead, or choose a file that only you can read with TENON_KEYSTORE=file", variable)
}

// probe says why the keyring cannot be used, if that is the place for a key.
func (s Store) probe() error {
	if s.Place != Keyring {
		return nil
	}
	_, err := s.keyring(func() (string, error) { return keyring.Get(service("none"), s.account) })
	if errors.Is(err, keyring.ErrNotFound) {
		return nil
	}
	return err
}

// Advice says why no key could be stored in the keyring, if that is the place for one.
func (s Store) Advice() []string {
	if err := s.probe(); err != nil {
		return []string{err.Error(), "Give keys in variables or, outside a container, set TENON_KEYSTORE=file to keep them in a file that only you can read."}
	}
	return nil
}
