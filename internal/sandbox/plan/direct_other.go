//go:build !linux

package plan

// direct is a shortcut that only Linux has.
func direct(string) bool { return false }
