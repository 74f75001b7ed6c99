package secret

import (
	"net/url"
	"slices"
	"strings"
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

// secretsIn returns what is secret in a variable: a long value under a secret's
// name, or the password in a URL.
func secretsIn(name, value string) []known {
	if user, password, ok := urlPassword(value); ok {
		if isPlaceholder(password) || password == user {
			return nil
		}
		// However short the password is, in its place it is unmistakable.
		found := []known{{":" + password + "@", ":" + mark(name) + "@", name}}
		decoded, _ := url.PathUnescape(password)
		for _, text := range []string{password, decoded} {
			if looksRandom(text) {
				found = append(found, known{text, mark(name), name})
			}
		}
		return found
	}
	if isSecretName(name) && looksRandom(value) {
		return []known{{value, mark(name), name}}
	}
	return nil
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

// urlPassword is more liberal than url.Parse, as passwords are often left unescaped.
func urlPassword(value string) (user, password string, ok bool) {
	_, rest, isURL := strings.Cut(value, "://")
	at := strings.LastIndexByte(rest, '@')
	if !isURL || at < 0 {
		return "", "", false
	}
	user, password, _ = strings.Cut(rest[:at], ":")
	return user, password, password != "" && !strings.Contains(user, "/")
}
