package script

import (
	"fmt"
	"strings"
	"testing"
)

func TestEndlessNestingIsAnError(t *testing.T) {
	for _, opening := range []string{"( ", "$(", "{ ", "if ", "$((", "${a:-"} {
		if _, err := parse(strings.Repeat(opening, 1_000_000)); !strings.Contains(fmt.Sprint(err), "nests too deeply") {
			t.Errorf("%q gives %v", opening, err)
		}
	}
	for _, step := range []string{"a && ", "a | ", "a\n"} {
		if _, err := parse(strings.Repeat(step, 20_000) + "a"); err != nil {
			t.Errorf("%q gives %v", step, err)
		}
	}
}
