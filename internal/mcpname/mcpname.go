// Package mcpname spells the names of MCP tools in a way that every provider takes. A name
// depends on nothing but its server's and its own, so a rule keeps its meaning when others change.
package mcpname

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// Prefix starts the name of every server and tool.
const Prefix = "mcp__"

const (
	longest, longestServer = 64, 32
	// A name that had to be changed ends in this mark and some digits of the original's hash.
	hashMark   = "--"
	hashDigits = 8
	hashLength = len(hashMark) + hashDigits
)

// Server returns mcp__SERVER, which stands for all the tools of a server.
func Server(name string) string {
	plain := safe(name)
	for strings.Contains(plain, "__") {
		plain = strings.ReplaceAll(plain, "__", "_")
	}
	if plain = strings.Trim(plain, "_"); plain == "" || len(plain) > longestServer {
		plain = hashed(plain, name, longestServer)
	}
	return Prefix + plain
}

// Tool returns mcp__SERVER__TOOL, or an alias if that is too long or has other characters
// than letters, digits, _ and -.
func Tool(server, tool string) string {
	name := Server(server) + "__" + safe(tool)
	if tool != safe(tool) || len(name) > longest || Stem(name) != name {
		return hashed(name, tool, longest)
	}
	return name
}

// Split returns the two parts of a name. The tool is "" in that of a server.
func Split(name string) (server, tool string, ok bool) {
	if len(name) <= len(Prefix) || !strings.EqualFold(name[:len(Prefix)], Prefix) {
		return "", "", false
	}
	server, tool, _ = strings.Cut(name[len(Prefix):], "__")
	return server, tool, true
}

// Stem returns an alias without its hash, and any other name as it is.
func Stem(name string) string {
	if at := len(name) - hashLength; at > 0 && strings.HasPrefix(name[at:], hashMark) && strings.Trim(name[at+len(hashMark):], "0123456789abcdef") == "" {
		return name[:at]
	}
	return name
}

// Respell turns a name as its server has it into Tenon's. A star in it stays.
func Respell(name string) string {
	server, tool, ok := Split(name)
	head, tail, wild := strings.Cut(tool, "*")
	switch {
	case !ok || strings.Contains(server, "*"):
		return name
	case tool == "":
		return Server(server)
	case wild:
		return Server(server) + "__" + safe(head) + "*" + safe(tail)
	case Stem(name) != name:
		return name
	}
	return Tool(server, tool)
}

func safe(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			return r
		}
		return '_'
	}, name)
}

func hashed(stem, original string, limit int) string {
	sum := sha256.Sum256([]byte(original))
	return fmt.Sprintf("%s%s%x", stem[:min(len(stem), limit-hashLength)], hashMark, sum[:hashDigits/2])
}
