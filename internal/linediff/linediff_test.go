package linediff

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
)

func TestManyChangesLeaveTheRestAlone(t *testing.T) {
	var before, after strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&before, "line %d\n}\n", i)
		fmt.Fprintf(&after, "line %d\n}\n", i)
		if i%10 == 0 {
			fmt.Fprintf(&after, "new %d\n}\n", i)
		}
	}
	diff := Unified("a", "b", before.String(), after.String())
	if removed, added := strings.Count(diff, "\n-"), strings.Count(diff, "\n+")-1; removed != 0 || added != 4000 {
		t.Errorf("%d lines are removed and %d added, want 0 and 4000", removed, added)
	}
}

func TestEditsLeadToTheNewText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		kinds := 1 + random.IntN(2000)
		line := func() string { return fmt.Sprint(random.IntN(kinds)) }
		a := make([]string, 1+random.IntN(600))
		for i := range a {
			a[i] = line()
		}
		b := slices.Clone(a)
		for range random.IntN(150) {
			i, j := random.IntN(len(b)), random.IntN(len(b))
			b[i], b[j] = b[j], b[i]
			b = slices.Replace(b, i, i+random.IntN(2), line())
		}
		before, after := strings.Join(a, "\n"), strings.Join(b, "\n")
		if got, err := udiff.Apply(before, Edits(before, after)); got != after || err != nil {
			t.Fatalf("from %q to %q gave %q, %v", before, after, got, err)
		}
	}
}
