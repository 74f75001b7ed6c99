// Package consent stores what the user has agreed to in a project: approvals of
// calls, and trust in the project's own settings.
package consent

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"tenon/internal/atomicfile"
)

// A Store holds the consent for one project, outside of it.
type Store struct {
	file    atomicfile.JSON[map[string]Consent]
	project string
}

// Open returns the store for a project, in a file that all projects share.
func Open(file, project string) Store {
	return Store{atomicfile.JSON[map[string]Consent]{Path: file, Version: 1}, project}
}

// Consent is all that the user has agreed to in one project.
type Consent struct {
	Approvals []Approval `json:"approvals,omitempty"`
	// Trusted are the project's claims as the user saw them.
	Trusted []string `json:"trusted,omitempty"`
	// Adopted says, of each detected test command that a chat has asked about, whether it may run.
	Adopted map[string]bool `json:"adopted,omitempty"`
}

// An Approval is a remembered yes.
type Approval struct {
	ID   string `json:"id"`
	Rule string `json:"rule"`
	// Session is "" if the approval holds in all of the project's sessions.
	Session string    `json:"session,omitempty"`
	Given   time.Time `json:"given"`
}

// Read returns the consent as it is now. Another process may revoke it at any time.
func (s Store) Read() (Consent, error) {
	all, err := s.file.Read()
	return all[s.project], err
}

// Trusts reports whether the user has seen and trusted each of the claims.
func (c Consent) Trusts(claims []string) bool {
	return !slices.ContainsFunc(claims, func(claim string) bool { return !slices.Contains(c.Trusted, claim) })
}

// Trust replaces the trusted claims.
func (s Store) Trust(claims []string) error {
	return s.update(func(c *Consent) error {
		c.Trusted = claims
		return nil
	})
}

// TrustAlso adds a claim to those that are trusted.
func (s Store) TrustAlso(claim string) error {
	return s.update(func(c *Consent) error {
		if !slices.Contains(c.Trusted, claim) {
			c.Trusted = append(c.Trusted, claim)
		}
		return nil
	})
}

// Adopt replaces the answers about test commands.
func (s Store) Adopt(answers map[string]bool) error {
	return s.update(func(c *Consent) error {
		c.Adopted = answers
		return nil
	})
}

// Approve remembers rules for one session, or for all if session is "".
func (s Store) Approve(session string, rules []string) error {
	return s.update(func(c *Consent) error {
		for _, rule := range rules {
			sum := sha256.Sum256([]byte(session + "\x00" + rule))
			id := hex.EncodeToString(sum[:4])
			if !slices.ContainsFunc(c.Approvals, func(a Approval) bool { return a.Rule == rule && a.Session == session }) {
				c.Approvals = append(c.Approvals, Approval{id, rule, session, time.Now().UTC().Truncate(time.Second)})
			}
		}
		return nil
	})
}

// Revoke forgets the approvals with these ids or rules, or else none of them.
func (s Store) Revoke(names ...string) error {
	return s.update(func(c *Consent) error {
		for _, name := range names {
			before := len(c.Approvals)
			c.Approvals = slices.DeleteFunc(c.Approvals, func(a Approval) bool { return strings.EqualFold(a.ID, name) || a.Rule == name })
			if len(c.Approvals) == before {
				return fmt.Errorf("this project has no approval %q; see tenon policy list", name)
			}
		}
		return nil
	})
}

// RevokeAll forgets the project's approvals and its trust.
func (s Store) RevokeAll() error {
	return s.update(func(c *Consent) error {
		*c = Consent{}
		return nil
	})
}

func (s Store) update(change func(*Consent) error) error {
	return s.file.Update(func(all *map[string]Consent) error {
		if *all == nil {
			*all = map[string]Consent{}
		}
		c := (*all)[s.project]
		err := change(&c)
		(*all)[s.project] = c
		return err
	})
}
