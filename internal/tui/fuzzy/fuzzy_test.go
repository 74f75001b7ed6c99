package fuzzy

import (
	"slices"
	"testing"
)

func TestPaths(t *testing.T) {
	paths := []string{".github/main.yml", "docs/domain.md", "cmd/tenon/main.go", "internal/cart/total_test.go", "internal/cart/total.go", "README.md", "문서/안내.md"}
	x := New(paths)
	for _, c := range [][2]string{
		{"", "README.md"}, {"main.g", "cmd/tenon/main.go"}, {"tot", "internal/cart/total.go"}, {"totte", "internal/cart/total_test.go"},
		{"readme", "README.md"}, {"ictot", "internal/cart/total.go"}, {"docs/", "docs/domain.md"}, {"안내", "문서/안내.md"},
	} {
		if got := x.Paths(c[0], 2); len(got) == 0 || len(got) > 2 || paths[got[0]] != c[1] {
			t.Errorf("%q finds %v, want %s first", c[0], got, c[1])
		}
	}
	if got := x.Paths("zz", 2); got != nil {
		t.Errorf("zz finds %v", got)
	}
}

func TestTextsKeepTheirOrder(t *testing.T) {
	got := New([]string{"find index", "a long fix", "other", "Fix"}).Texts("fix", 9)
	if !slices.Equal(got, []int{1, 3, 0}) {
		t.Errorf("got %v", got)
	}
}
