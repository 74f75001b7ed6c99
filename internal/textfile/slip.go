package textfile

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// UnseenSlip returns a clause to add to a syntax error, if its line, counted from 1, has a
// character that looks like a plain space or like nothing. Text from a page or a chat often does.
func UnseenSlip(text string, line int) string {
	lines := strings.Split(text, "\n")
	if line < 1 || line > len(lines) {
		return ""
	}
	for _, r := range lines[line-1] {
		switch {
		case r == '\u00a0' || r == '\u202f':
			return fmt.Sprintf("; the line has a no-break space (%U), so type its spaces anew", r)
		case r > unicode.MaxASCII && unicode.In(r, unicode.Z, unicode.Cf):
			return fmt.Sprintf("; the line has an invisible character (%U), so type it anew", r)
		}
	}
	return ""
}

// CheckUTF8 refuses a text whose letters a parser would turn into U+FFFD, as it would those of Windows-1252.
func CheckUTF8(text string) error {
	number := 0
	for line := range strings.Lines(text) {
		if number++; !utf8.ValidString(line) {
			return fmt.Errorf("line %d: it is not UTF-8; save the file in that encoding", number)
		}
	}
	return nil
}
