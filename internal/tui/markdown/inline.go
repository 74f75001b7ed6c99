package markdown

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"tenon/internal/tui/styled"
)

// reach is how many bytes a mark looks ahead for its partner, so that a line full of
// lone marks takes linear time.
const reach = 1000

// inline styles the emphasis, code and links of one line. Marks without a partner are text.
func inline(s string, style styled.Style) (text styled.Text) {
	start := 0
	for at := 0; at < len(s); {
		marked, size := markup(s[:at], s[at:min(len(s), at+reach)], style)
		if marked != nil {
			text = append(append(text, styled.Span{Text: s[start:at], Style: style}), marked...)
			start = at + size
		}
		at += size
	}
	return append(text, styled.Span{Text: s[start:], Style: style})
}

// markup reads what s starts with. It returns nil for size bytes that are only text.
func markup(before, s string, style styled.Style) (text styled.Text, size int) {
	switch s[0] {
	case '\\':
		if len(s) > 1 && strings.IndexByte("`*_[]#|~<>", s[1]) >= 0 {
			return style.Text(s[1:2]), 2
		}
	case '`':
		code, size := codeSpan(s)
		if code == "" {
			return nil, size
		}
		return style.With(styled.Code).Text(code), size
	case '*', '_', '~':
		return emphasis(before, s, style)
	case '[':
		return link(before, s, style)
	}
	return nil, 1
}

func codeSpan(s string) (code string, size int) {
	marks := run(s, '`')
	for at := marks; at < len(s); at++ {
		n := run(s[at:], '`')
		if n == marks {
			if code = s[marks:at]; len(code) > 2 && code[0] == ' ' && code[len(code)-1] == ' ' {
				code = code[1 : len(code)-1]
			}
			return code, at + n
		}
		at += n
	}
	return "", marks
}

func emphasis(before, s string, style styled.Style) (text styled.Text, size int) {
	mark, marks := s[0], run(s, s[0])
	// Stricter than CommonMark, for the sake of a*b*c, snake_case, __init__ and src/**/*.go.
	inWord := endsInWord(before) && (mark == '_' || marks == 1)
	if marks > 3 || marks == len(s) || strings.IndexByte(" /", s[marks]) >= 0 || inWord || strings.HasSuffix(before, "/") ||
		mark == '~' && marks != 2 || mark == '_' && marks != 1 {
		return nil, marks
	}
	added := [...]styled.Style{styled.Italic, styled.Bold, styled.Bold | styled.Italic}[marks-1]
	if mark == '~' {
		added = styled.Strike
	}
	end := partner(s, marks)
	if end < 0 {
		return nil, marks
	}
	return inline(s[marks:end], style|added), end + marks
}

// partner returns the offset of the marks that close those at the start of s, or -1.
func partner(s string, marks int) int {
	for at := marks; at < len(s); {
		n := run(s[at:], s[0])
		if s[at] == '`' {
			_, n = codeSpan(s[at:])
		} else if next, _ := utf8.DecodeRuneInString(s[at+n:]); (n == marks || n == 3) && s[at-1] != ' ' && s[at-1] != '\\' && (marks > 1 || !isWord(next)) {
			return at + n - marks
		}
		at += max(1, n)
	}
	return -1
}

// link shows the address beside the label, so that a label cannot disguise it.
func link(before, s string, style styled.Style) (text styled.Text, size int) {
	label, rest, _ := strings.Cut(s[1:], "](")
	address, _, closed := strings.Cut(rest, ")")
	if !closed || label == "" || address == "" || strings.ContainsAny(label, "[]") || strings.Contains(address, " ") || endsInWord(before) {
		return nil, 1
	}
	if text = inline(label, style|styled.Underline); text.String() != address {
		text = text.Add(styled.Dim, " ("+address+")")
	}
	return text, len(label) + len(address) + len("[]()")
}

func endsInWord(s string) bool {
	r, _ := utf8.DecodeLastRuneInString(s)
	return isWord(r)
}

func isWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
