package files_test

import (
	"fmt"
	"strings"
	"testing"
)

func source(from, to int, indent string) string {
	var text strings.Builder
	for i := from; i < to; i++ {
		fmt.Fprintf(&text, "%svalue%06d := compute(input, options, 12345678)\n", indent, i)
	}
	return text.String()
}

var sizes = []struct {
	name  string
	lines int
}{{"4kB", 80}, {"5MB", 100_000}}

func BenchmarkRead(b *testing.B) {
	for _, size := range sizes {
		b.Run(size.name, func(b *testing.B) {
			s := newSession(b, one(source(0, size.lines, "\t")))
			for b.Loop() {
				s.ok("read", args{"path": "f"})
			}
		})
	}
}

func BenchmarkEdit(b *testing.B) {
	for _, size := range sizes {
		b.Run(size.name, func(b *testing.B) { toggle(b, size.lines, "value000040") })
	}
	b.Run("5MB with 2000 lines reindented", func(b *testing.B) { toggle(b, 100_000, source(50_000, 52_000, "    ")) })
}

func toggle(b *testing.B, lines int, old string) {
	s, other := newSession(b, one(source(0, lines, "\t"))), strings.ReplaceAll(old, "value", "other")
	for b.Loop() {
		s.ok("edit", args{"path": "f", "old": old, "new": other})
		old, other = other, old
	}
}
