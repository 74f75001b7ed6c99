package proof

import (
	"fmt"
	"strings"
	"testing"
)

func TestLongNewTestsOnBothSidesAlterNone(t *testing.T) {
	test := func(name string, checks int) string {
		var text strings.Builder
		for i := range checks {
			fmt.Fprintf(&text, "\tif %s(%d) {\n\t\tt.Fail()\n\t}\n", name, i)
		}
		return "func Test" + name + "(t *testing.T) {\n" + text.String() + "}\n\n"
	}
	before := "package a\n" + test("Old", 30)
	after := "package a\n" + test("First", 40) + test("Old", 30) + test("Last", 40)
	if got := judgeTests(before, after); got != "" {
		t.Errorf("new tests count as: %s", got)
	}
	if judgeTests(before, strings.Replace(after, "Old(7)", "false", 1)) == "" {
		t.Error("a change among them goes unnoticed")
	}
}
