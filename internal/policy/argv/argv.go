// Package argv reads the arguments of a command, parts of which may be known only when it runs.
package argv

import "strings"

// These marks stand in an argument for text that is decided at run time. Both are
// Unicode noncharacters.
const (
	// Unknown may be anything, and any number of arguments.
	Unknown = "\uFFFF"
	// Some is a number or a name. As a whole part of a path it is any files below that point.
	Some = "\uFFFE"
)

// Known reports whether no argument has a mark.
func Known(args ...string) bool { return Bounded(args...) && !contain(args, Some) }

// Bounded reports whether no argument has the mark Unknown.
func Bounded(args ...string) bool { return !contain(args, Unknown) }

func contain(args []string, mark string) bool {
	for _, arg := range args {
		if strings.Contains(arg, mark) {
			return true
		}
	}
	return false
}

// Program returns the name by which a command's first argument is known: without
// its folder, its letter case or Windows' suffix.
func Program(arg string) string {
	return strings.TrimSuffix(strings.ToLower(arg[strings.LastIndexAny(arg, `/\`)+1:]), ".exe")
}

// Join spells arguments so that a shell reads them back unchanged. A star gets a
// backslash, which makes it literal in a rule too.
func Join(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = arg
		if arg == "" || strings.ContainsAny(arg, " \t\r\n'\"`\\$&|;<>()[]{}?!#~") {
			words[i] = "'" + strings.NewReplacer(`'`, `'\''`, `*`, `'\*'`).Replace(arg) + "'"
		} else if strings.Contains(arg, "*") {
			words[i] = strings.ReplaceAll(arg, "*", `\*`)
		}
	}
	return strings.Join(words, " ")
}

// A List is a set of words, written with white space between them. As a constant
// it costs nothing at start-up.
type List string

// Has reports whether word is in the list.
func (l List) Has(word string) bool {
	if word == "" || strings.ContainsAny(word, " \t\n") {
		return false
	}
	for from := 0; ; {
		i := strings.Index(string(l[from:]), word)
		if i < 0 {
			return false
		}
		start, end := from+i, from+i+len(word)
		if (start == 0 || l[start-1] <= ' ') && (end == len(l) || l[end] <= ' ') {
			return true
		}
		from = start + 1
	}
}

// Matches is like Has, but an entry may have one * that stands for any text.
func (l List) Matches(word string) bool {
	for entry := range strings.FieldsSeq(string(l)) {
		head, tail, wild := strings.Cut(entry, "*")
		if entry == word || wild && strings.HasPrefix(word, head) && strings.HasSuffix(word[len(head):], tail) {
			return true
		}
	}
	return false
}

// Quote spells words so that a POSIX shell reads each as it is.
func Quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; word == "" || strings.Trim(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./:@%+,-") != "" {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
