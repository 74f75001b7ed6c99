// Package fuzz only has tests. They give every parser of outside text what a fuzzer makes of
// its samples: go test ./internal/fuzz -fuzz Parsers
package fuzz
