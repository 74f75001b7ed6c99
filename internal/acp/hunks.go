package acp

import (
	"cmp"
	"strconv"
	"strings"
)

// A hunk is one changed stretch of a file, with the lines around it. The protocol has no unified
// diffs, and whole files would bring back the secrets that the journal leaves out.
type hunk struct {
	name, before, after string
	created             bool
	// line is where it starts in the new file.
	line int64
}

// hunks reads a unified diff of any number of files.
func hunks(diff string) (all []hunk) {
	var from, to string
	for diff != "" {
		var line string
		line, diff, _ = strings.Cut(diff, "\n")
		switch fields := strings.Fields(line); {
		case strings.HasPrefix(line, "--- "):
			from = side(line, "--- a/")
		case strings.HasPrefix(line, "+++ "):
			to = side(line, "+++ b/")
		case len(fields) >= 4 && fields[0] == "@@":
			_, before := span(fields[1])
			start, after := span(fields[2])
			h := hunk{name: cmp.Or(to, from), created: from == "", line: max(1, start)}
			h.before, h.after, diff = body(diff, before, after)
			all = append(all, h)
		}
	}
	return all
}

// side returns the name in a header, or "" for /dev/null.
func side(line, prefix string) string {
	if name, ok := strings.CutPrefix(line, prefix); ok {
		return name
	}
	return ""
}

// span reads a range such as -3,7 or +1.
func span(text string) (start, count int64) {
	first, length, _ := strings.Cut(text[1:], ",")
	start, _ = strconv.ParseInt(first, 10, 64)
	count, _ = strconv.ParseInt(cmp.Or(length, "1"), 10, 64)
	return start, count
}

// body goes by the counts, since a changed line can look like a header.
func body(diff string, before, after int64) (was, now, rest string) {
	var old, changed strings.Builder
	for diff != "" && (before > 0 || after > 0) {
		var line string
		line, diff, _ = strings.Cut(diff, "\n")
		if line = cmp.Or(line, " "); strings.HasPrefix(diff, `\`) { // no newline at the end of the file
			_, diff, _ = strings.Cut(diff, "\n")
		} else {
			line += "\n"
		}
		if line[0] != '+' {
			old.WriteString(line[1:])
			before--
		}
		if line[0] != '-' {
			changed.WriteString(line[1:])
			after--
		}
	}
	return old.String(), changed.String(), diff
}
