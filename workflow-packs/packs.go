// Package packs holds the workflow packs that come with Tenon.
package packs

import "embed"

// Files has them by name.
//
//go:embed *.pack.json
var Files embed.FS
