package secret

import (
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// shortestSecret is the length below which a value occurs in ordinary text by chance.
const shortestSecret = 8

// secretWords mark a variable as a secret when its name holds one, and plainWords
// say that it only describes one when its name ends so.
var (
	secretWords = []string{"SECRET", "TOKEN", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "APIKEY", "PRIVATEKEY"}
	secretParts = []string{"KEY", "KEYS", "PASS", "PW", "AUTH", "SALT", "PAT", "PEPPER", "COOKIE"}
	plainWords  = []string{"FILE", "PATH", "DIR", "SOCK", "URL", "URI", "HOST", "DOMAIN", "NAME", "USER", "TYPE", "MODE", "METHOD", "PROVIDER", "HEADER", "PREFIX", "ALGORITHM", "TTL", "EXPIRY", "KEYSTORE"}
)

// parameter matches a setting in a URL's query or in a connection string.
var parameter = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[?&;] ?([\w.-]+)=([^&;\s]+)`) })

// secretsIn returns what is secret in a variable: a long value under a secret's
// name, or the passwords in URLs and connection strings.
func secretsIn(name, value string) (found []known) {
	whole := func(text string) {
		if looksRandom(text) {
			found = append(found, known{text, mark(name), name})
		}
	}
	escaped := func(text string) {
		decoded, _ := url.PathUnescape(text)
		whole(text)
		whole(decoded)
	}
	logins := urlLogins(value)
	for _, login := range logins {
		switch user, password, _ := strings.Cut(login, ":"); {
		case password == "" && len(user) >= shortestToken && strings.ContainsFunc(user, unicode.IsDigit):
			escaped(user) // a token in the place of a name
		case password != "" && password != user && !isPlaceholder(password):
			// However short the password is, in its place it is unmistakable.
			found = append(found, known{":" + password + "@", ":" + mark(name) + "@", name})
			escaped(password)
		}
	}
	if strings.Contains(value, "=") && strings.ContainsAny(value, "?;") {
		for _, match := range parameter().FindAllStringSubmatch(";"+value, -1) {
			if holdsSecret(match[1], match[2]) {
				escaped(match[2])
			}
		}
	}
	if len(logins) == 0 && holdsSecret(name, value) {
		whole(value)
		for line := range strings.Lines(value) { // which a tool may print with numbers between them
			if line = strings.TrimSpace(line); !strings.HasPrefix(line, "-----") && !strings.HasSuffix(line, ",") {
				whole(line)
			}
		}
	}
	return found
}

// holdsSecret goes by the name. PWD is a password, unless it is the working folder.
func holdsSecret(name, value string) bool {
	return isSecretName(name) || strings.HasSuffix(strings.ToUpper(name), "PWD") && !filepath.IsAbs(value) && !strings.HasPrefix(value, "/")
}

func isSecretName(name string) bool {
	name = strings.ToUpper(name)
	parts := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	if len(parts) == 0 || slices.Contains(plainWords, parts[len(parts)-1]) || slices.Contains(parts, "PUBLIC") {
		return false
	}
	return slices.ContainsFunc(secretWords, func(word string) bool { return strings.Contains(name, word) }) ||
		slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(secretParts, part) })
}

// looksRandom reports whether a value can be replaced wherever it occurs. A word
// such as "postgres" or a number cannot: code is full of them.
func looksRandom(value string) bool {
	const longestWord = 11
	has := func(class func(rune) bool) bool { return strings.ContainsFunc(value, class) }
	switch {
	case len(value) < shortestSecret || isPlaceholder(value) || isPath(value):
		return false
	case len(value) > longestWord:
		return true
	}
	return has(unicode.IsLetter) && has(func(r rune) bool { return !unicode.IsLetter(r) && r != '_' && r != '-' })
}

func isPlaceholder(value string) bool {
	return strings.HasPrefix(value, "${") || slices.Contains([]string{
		"postgres", "postgresql", "mysql", "redis", "root", "admin", "guest", "pass", "password", "secret", "changeme", "test", "example", "development",
	}, strings.ToLower(value))
}

// isPath tells a file's name from base64, which can also start with a slash.
func isPath(value string) bool {
	return strings.HasPrefix(value, "./") || strings.HasPrefix(value, "~/") ||
		strings.HasPrefix(value, "/") && (strings.ContainsAny(value, "._-") || value == strings.ToLower(value))
}

// urlLogins returns what stands before the host in each URL of a value. It is more
// liberal than url.Parse, as passwords are often left unescaped.
func urlLogins(value string) (logins []string) {
	for _, rest := range strings.Split(value, "://")[1:] {
		authority := rest
		if end := strings.IndexAny(rest, "/?#"); end >= 0 && strings.Contains(rest[:end], "@") {
			authority = rest[:end]
		}
		for _, text := range slices.Compact([]string{authority, rest}) {
			at := strings.LastIndexByte(text, '@')
			if user, _, _ := strings.Cut(text[:max(at, 0)], ":"); at > 0 && !strings.Contains(user, "/") {
				logins = append(logins, text[:at])
			}
		}
	}
	return logins
}
