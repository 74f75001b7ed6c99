package page

import "strings"

var markup = strings.NewReplacer(`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "<", `\<`, "&", `\&`, "|", `\|`, "~", `\~`, "#", `\#`)

// Plain returns a text as one line of Markdown that holds no link, image, heading or HTML.
func Plain(text string) string { return markup.Replace(strings.Join(strings.Fields(text), " ")) }

// Fenced returns a text as a Markdown code block that it cannot close.
func Fenced(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence = strings.Repeat("`", len(fence)+1)
	}
	return fence + "\n" + strings.TrimRight(text, "\n") + "\n" + fence
}

// Row returns texts as a line of a Markdown table.
func Row(cells ...string) string {
	plain := make([]string, len(cells))
	for i, cell := range cells {
		plain[i] = Plain(cell)
	}
	return "| " + strings.Join(plain, " | ") + " |\n"
}
