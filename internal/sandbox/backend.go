package sandbox

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"tenon/internal/places"
	"tenon/internal/sandbox/jail"
)

// A Backend is a means of the system to confine commands.
type Backend = jail.Backend

// Detect returns the best back end that works here, or says why there is none. It
// tries bubblewrap out, which takes some milliseconds.
func Detect(ctx context.Context, getenv func(string) string) (Backend, error) {
	return hostOf(placesHere(getenv)).Detect(ctx)
}

// Available reports why there is no back end, or nil if there is one. Where the kernel
// has Landlock, it starts nothing.
func Available(getenv func(string) string) error {
	return hostOf(placesHere(getenv)).Available(context.Background())
}

func hostOf(m places.Map) jail.Host {
	return jail.Host{Getenv: m.Env, Writable: slices.Concat([]string{m.Root}, m.GitDirs, m.Temp())}
}

// placesHere takes the repository around the working folder for the project.
func placesHere(getenv func(string) string) places.Map {
	dir, _ := os.Getwd()
	dir, _ = filepath.EvalSymlinks(dir)
	for root := dir; root != filepath.Dir(root); root = filepath.Dir(root) {
		if _, err := os.Lstat(filepath.Join(root, ".git")); err == nil {
			return places.Map{Root: root, Dir: dir, Getenv: getenv}
		}
	}
	return places.Map{Root: dir, Dir: dir, Getenv: getenv}
}
