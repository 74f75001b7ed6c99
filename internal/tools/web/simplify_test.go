package web

import (
	"strings"
	"testing"
)

func TestSmallPageStaysSmall(t *testing.T) {
	for name, page := range map[string]string{
		"wide cell":   `<table><tr><th>first<tr><td colspan="2147483647">last</table>`,
		"huge cell":   `<table><tr><th>first<tr><td colspan="30000" rowspan="30000">last</table>`,
		"ragged rows": "<table><tr><th>first" + strings.Repeat("<th>a", 5000) + strings.Repeat("<tr><td>last", 5000),
		"quotations":  "first" + strings.Repeat("<blockquote>", 500) + strings.Repeat("last<br>", 2000),
		"lists":       "first" + strings.Repeat("<ul><li>", 250) + strings.Repeat("last<br>", 2000),
	} {
		text, err := convert([]byte(page), "http://127.0.0.1")
		if got := string(text); err != nil || len(got) > 10*len(page) || !strings.Contains(got, "first") || strings.Count(got, "last") != strings.Count(page, "last") {
			t.Errorf("%s: %d bytes became %d, %.100q, %v", name, len(page), len(got), got, err)
		}
	}
}

func TestUsualSpansKeepTheirTable(t *testing.T) {
	text, err := convert([]byte(`<table><tr><th>a<th>b<tr><td rowspan="2">c<td>d<tr><td>e</table>`), "http://127.0.0.1")
	if want := "| a | b |\n|---|---|\n| c | d |\n|  | e |"; string(text) != want {
		t.Errorf("got %q, %v", text, err)
	}
}
