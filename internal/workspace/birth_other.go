//go:build unix && !linux

package workspace

// birthOf returns a time by which the file existed, in Unix nanoseconds. The
// birth time of macOS will not do: copying a file or setting its times moves it back.
func birthOf(name string) int64 { return stampOf(name).changed }
