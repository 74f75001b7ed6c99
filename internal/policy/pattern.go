package policy

import (
	"cmp"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"mvdan.cc/sh/v3/syntax"

	"tenon/internal/policy/argv"
	"tenon/internal/workspace"
)

// A wildcard is the texts between the stars of a pattern.
type wildcard []string

// In the text of a command or its pattern, gap parts the arguments. In a pattern,
// homeMark stands for the home folder.
const (
	gap      = "\x00"
	homeMark = "\x00\x00~"
)

func (w wildcard) matches(text, home string) bool {
	for i, part := range w {
		part = strings.ReplaceAll(part, homeMark, home)
		at := strings.Index(text, part)
		switch {
		case i == len(w)-1:
			return text == part || i > 0 && strings.HasSuffix(text, part)
		case at < 0, i == 0 && at > 0:
			return false
		}
		text = text[at+len(part):]
	}
	return false
}

// parseCommand returns the patterns for the specifier of a sh rule. A star as the
// last word also matches no word, and Claude Code's "word:*" also means "word *".
func parseCommand(specifier string) ([]wildcard, error) {
	w := wildcard{""}
	first := true
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(specifier)) {
		if err != nil {
			return nil, errors.New("a rule matches one command, with no |, &&, ; or redirect; write one for each command, and close all quotes")
		}
		if !first {
			w[len(w)-1] += gap
		}
		if first = false; !w.addWord(word.Parts, false) {
			return nil, errors.New("rules match expanded arguments; write * in place of a variable or a substitution")
		}
	}
	if first {
		return nil, errors.New("name a command, as in sh(npm test *)")
	}
	all := []wildcard{w}
	if n := len(w); n > 1 && w[n-1] == "" {
		if stem := strings.TrimRight(w[n-2], ":"+gap); len(stem) == len(w[n-2])-1 {
			all = append(all, slices.Concat(w[:n-2], wildcard{stem}), slices.Concat(w[:n-2], wildcard{stem + gap, ""}))
		}
	}
	return all, nil
}

func (w *wildcard) addWord(parts []syntax.WordPart, quoted bool) bool {
	for i, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			text := p.Value
			if i == 0 && !quoted && (text == "~" || strings.HasPrefix(text, "~/")) {
				text = homeMark + text[1:]
			}
			w.add(text, true)
		case *syntax.SglQuoted:
			w.add(p.Value, false)
		case *syntax.DblQuoted:
			if !w.addWord(p.Parts, true) {
				return false
			}
		case *syntax.ParamExp:
			if p.Param == nil || p.Param.Value != "HOME" {
				return false
			}
			w.add(homeMark, false)
		default:
			return false
		}
	}
	return true
}

func (w *wildcard) add(text string, escapes bool) {
	for i := 0; i < len(text); i++ {
		if text[i] == '*' {
			*w = append(*w, "")
			continue
		}
		if escapes && text[i] == '\\' && i+1 < len(text) {
			i++
		}
		(*w)[len(*w)-1] += text[i : i+1]
	}
}

// A pathPattern matches a path, and all below it, as a line of .gitignore does.
type pathPattern struct {
	// anchor is where it starts: "//", "~/", "/", "./", or "" for any depth.
	anchor string
	// base is the folders before the first wildcard, and rest is what follows.
	base, rest string
}

const pathWildcards = `*?[]{}\`

func quotePath(text string) string {
	var b strings.Builder
	for i := range len(text) {
		if strings.IndexByte(pathWildcards, text[i]) >= 0 {
			b.WriteByte('\\')
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

func parsePath(specifier string) (pathPattern, error) {
	if !doublestar.ValidatePattern(specifier) || strings.HasPrefix(specifier, "!") || strings.HasPrefix(specifier, "$") {
		return pathPattern{}, errors.New("write a path pattern such as src/**, *.pem, ~/notes/** or //etc/hosts, with brackets closed and no ! or $")
	}
	if specifier == "~" || specifier == "." {
		specifier += "/"
	}
	var p pathPattern
	for _, anchor := range []string{"//", "~/", "/", "./"} {
		if rest, ok := strings.CutPrefix(specifier, anchor); ok {
			p.anchor, specifier = anchor, rest
			break
		}
	}
	specifier = path.Clean(specifier)
	if p.anchor == "" && (!strings.Contains(specifier, "/") || strings.HasPrefix(specifier, "**/")) {
		return pathPattern{rest: "**/" + specifier}, nil
	}
	p.anchor = cmp.Or(p.anchor, "./")
	parts := strings.Split(specifier, "/")
	n := slices.IndexFunc(parts, func(part string) bool { return strings.ContainsAny(part, pathWildcards) })
	if n < 0 {
		n = len(parts)
	}
	p.base, p.rest = path.Join(parts[:n]...), path.Join(parts[n:]...)
	return p, nil
}

// bases returns the folders at which a pattern starts, as seen from root. A rule that restricts
// is read widely: it follows links in the workspace, takes /a for an absolute path
// too, and looks for a bare name outside the workspace as well.
func (p *Policy) bases(root string, pattern pathPattern, wide bool) []string {
	inRoot := filepath.Join(root, pattern.base)
	absolute := filepath.FromSlash(pattern.base)
	if !filepath.IsAbs(absolute) {
		absolute = filepath.FromSlash("/" + pattern.base)
	}
	switch {
	case pattern.anchor == "//":
		return []string{p.follow(absolute)}
	case pattern.anchor == "~/" && p.Places.Home == "":
		return nil
	case pattern.anchor == "~/":
		return []string{p.follow(filepath.Join(p.Places.Home, pattern.base))}
	case !wide:
		return []string{inRoot}
	case pattern.anchor == "/" && pattern.base != "":
		return []string{inRoot, p.follow(inRoot), p.follow(absolute)}
	}
	return []string{inRoot, p.follow(inRoot)}
}

func (p *Policy) follow(path string) string {
	if resolved, ok := p.links.Load(path); ok {
		return resolved.(string)
	}
	resolved, err := workspace.Resolve("", path)
	if err != nil {
		resolved = path
	}
	p.links.Store(path, resolved)
	return resolved
}

// matchesPath reports whether a rule's pattern covers a path. A wide match ignores letter case.
func (p *Policy) matchesPath(r Rule, target string, wide bool) bool {
	if r.specifier == "" {
		return false
	}
	bases := p.bases(p.Places.Root, r.path, wide)
	if wide && r.path.anchor == "" && !within(p.Places.Root, target) {
		bases = []string{filepath.VolumeName(target) + string(filepath.Separator)}
	}
	return matchesBelow(bases, r.path.rest, target, wide)
}

// matchesBelow reports whether a glob that starts at one of the bases covers a path.
func matchesBelow(bases []string, pattern, target string, wide bool) bool {
	return slices.ContainsFunc(bases, func(base string) bool {
		if !within(base, target) || !wide && !strings.HasPrefix(target, base) {
			return false
		}
		rest := strings.TrimPrefix(filepath.ToSlash(target[len(base):]), "/")
		if wide {
			pattern, rest = strings.ToLower(pattern), strings.ToLower(rest)
		}
		return pattern == "" || doublestar.MatchUnvalidated(pattern, rest) || doublestar.MatchUnvalidated(pattern+"/**", rest)
	})
}

// text joins a command's words for matching.
func text(words ...[]string) string { return strings.Join(slices.Concat(words...), gap) }

func (p *Policy) matchesCommand(r Rule, command string) bool {
	return slices.ContainsFunc(r.commands, func(w wildcard) bool { return w.matches(command, p.Places.Home) })
}

// mayMatch reports whether a pattern could match once the unknown part of a command is known.
func (w wildcard) mayMatch(command string) bool {
	known, _, open := strings.Cut(command, argv.Unknown)
	return open && (strings.HasPrefix(w[0], known) || len(w) > 1 && w[0] != "" && strings.HasPrefix(known, w[0]))
}
