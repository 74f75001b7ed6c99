// Package conformance holds the tests that every adapter must pass. They run each
// one inside model.Harden, against a strict server, through real HTTP.
package conformance
