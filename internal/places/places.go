// Package places says which parts of the machine are special to a session. Policy
// judges by this one map, and the sandbox enforces it.
package places

// A Map holds absolute paths with links resolved. They need not exist.
type Map struct {
	// Root is the workspace, and Dir the working folder in it.
	Root, Dir string
	// Home is "" if the user has none.
	Home string
	// GitDirs are the repository's git folders: none, one or, for a linked
	// worktree, its own and then the common one.
	GitDirs []string
	// Own are Tenon's settings and state. No call may write them, and no command read them.
	Own []string
	// ReadOnly are folders that commands may not write although they lie in a temp folder.
	ReadOnly []string
	// Getenv reads the user's environment, which moves some places.
	Getenv func(string) string
}
