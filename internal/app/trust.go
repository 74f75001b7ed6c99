package app

import (
	"fmt"

	"tenon/internal/config"
)

// Claims returns all that the project asks to be trusted with, a line each.
func (s *Site) Claims() (claims []string, err error) {
	for _, source := range []func() ([]string, error){
		func() ([]string, error) { return config.Claims(s.ProjectFile()) },
		s.hookClaims, s.pluginClaims, s.bundleClaims,
		s.serverClaims,
	} {
		more, err := source()
		if err != nil {
			return nil, err
		}
		claims = append(claims, more...)
	}
	return claims, nil
}

// trusts reports whether the user trusts some of the Claims, and else warns that what they stand for is ignored.
func (s *Site) trusts(what string, claims []string) bool {
	if len(claims) > 0 && !s.trusted(claims) {
		if s.profile != nil {
			s.warn("ignored " + what + ", as a job takes none from its repository")
			return false
		}
		s.warn(fmt.Sprintf("ignored %s, as the project is not trusted with that; see it and allow it with: tenon policy trust", what))
		return false
	}
	return true
}

// trusted is never so for a job of the fleet, which a repository must not widen.
func (s *Site) trusted(claims []string) bool {
	given, _ := s.Consent.Read() // what cannot be read trusts nothing
	return s.profile == nil && (s.TrustProject || given.Trusts(claims))
}
