package desktop

import (
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode"
)

// longestDrop keeps a large paste from being searched for paths.
const longestDrop = 8 << 10

// Pictures returns the files that pasted text names, if it is nothing but the absolute
// paths of pictures. Terminals spell a dropped file plainly, quoted, escaped or as a URL.
func Pictures(text string) []string {
	if text = strings.TrimSpace(text); len(text) > longestDrop {
		return nil
	}
	if isPicture(text) {
		return []string{text}
	}
	paths := words(text)
	for i, path := range paths {
		if u, err := url.Parse(path); err == nil && u.Scheme == "file" {
			paths[i] = u.Path
		}
		if !isPicture(paths[i]) {
			return nil
		}
	}
	return paths
}

func isPicture(path string) bool {
	if !filepath.IsAbs(path) || !slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, strings.ToLower(filepath.Ext(path))) {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// words splits text as a shell does, without expanding anything.
func words(text string) (all []string) {
	var (
		word    []rune
		quote   rune
		escaped bool
	)
	for _, r := range text + " " {
		switch {
		case escaped:
			word, escaped = append(word, r), false
		case r == '\\' && quote != '\'' && runtime.GOOS != "windows":
			escaped = true
		case r == quote:
			quote = 0
		case quote == 0 && (r == '\'' || r == '"'):
			quote = r
		case quote != 0 || r > unicode.MaxASCII || !unicode.IsSpace(r):
			word = append(word, r)
		case word != nil:
			all, word = append(all, string(word)), nil
		}
	}
	if word != nil { // a quote is open
		return nil
	}
	return all
}
