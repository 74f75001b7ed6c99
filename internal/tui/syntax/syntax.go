// Package syntax colours code a line at a time. It tells only comments, strings, numbers,
// keywords and calls apart, which needs no grammar, costs nothing at start-up, and lets
// streaming code go on from the line before.
package syntax

import (
	"path"
	"strings"

	"tenon/internal/tui/styled"
)

// A Lexer is a place in a text. The zero Lexer colours nothing, and a copy goes on by itself.
type Lexer struct {
	language *language
	// until ends the comment or string that is open, which has the style inside.
	until  string
	inside styled.Style
}

// For returns a lexer for a language's name or a file's path.
func For(name string) Lexer {
	name = strings.ToLower(path.Base(name))
	name = name[strings.LastIndexByte(name, '.')+1:]
	for i := range languages {
		if hasWord(languages[i].names, name) {
			return Lexer{language: &languages[i]}
		}
	}
	return Lexer{}
}

// longestLine keeps minified code from being cut into very many spans.
const longestLine = 2000

// Line colours the next line.
func (l *Lexer) Line(line string) (text styled.Text) {
	if l.language == nil || len(line) > longestLine {
		return styled.Plain.Text(line)
	}
	for start, at := 0, 0; at < len(line); {
		size, style := l.token(line, at)
		if last := len(text) - 1; last >= 0 && text[last].Style == style {
			text[last].Text = line[start : at+size]
		} else {
			start, text = at, append(text, styled.Span{Text: line[at : at+size], Style: style})
		}
		at += size
	}
	return text
}

func (l *Lexer) token(line string, at int) (size int, style styled.Style) {
	rest, lang := line[at:], l.language
	switch {
	case l.until != "":
		return l.goOn(rest), l.inside
	case lang.block[0] != "" && strings.HasPrefix(rest, lang.block[0]):
		l.until, l.inside = lang.block[1], styled.Dim
		return len(lang.block[0]), l.inside
	case lang.comment != "" && strings.HasPrefix(rest, lang.comment) && (at == 0 || strings.IndexByte(" \t;,)", line[at-1]) >= 0):
		return len(rest), styled.Dim
	case isWord(rest[0]):
		return lang.word(rest)
	}
	for _, quote := range lang.long {
		if strings.HasPrefix(rest, quote) {
			l.until, l.inside = quote, styled.String
			return len(quote), l.inside
		}
	}
	if strings.IndexByte(lang.quotes, rest[0]) >= 0 {
		if end := closing(rest[1:], rest[0]); end >= 0 {
			return 1 + end, styled.String
		}
	}
	return 1, styled.Plain
}

func (l *Lexer) goOn(rest string) int {
	before, _, closed := strings.Cut(rest, l.until)
	if !closed {
		return len(rest)
	}
	size := len(before) + len(l.until)
	l.until = ""
	return size
}

// closing returns the offset after the first quote that no backslash escapes, or -1.
func closing(s string, quote byte) int {
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case quote:
			return i + 1
		}
	}
	return -1
}

func (lang *language) word(s string) (size int, style styled.Style) {
	for size < len(s) && isWord(s[size]) {
		size++
	}
	word := s[:size]
	if lang.anyCase {
		word = strings.ToLower(word)
	}
	switch {
	case '0' <= s[0] && s[0] <= '9', hasWord("true false nil null None True False undefined", word):
		return size, styled.Number
	case hasWord(lang.keywords, word):
		return size, styled.Keyword
	case size < len(s) && s[size] == lang.named && lang.named != 0:
		return size, styled.Code
	}
	return size, styled.Plain
}

func isWord(c byte) bool {
	return c == '_' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func hasWord(list, word string) bool {
	for candidate := range strings.SplitSeq(list, " ") {
		if candidate == word {
			return word != ""
		}
	}
	return false
}
