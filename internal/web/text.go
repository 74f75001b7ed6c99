package web

import (
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"tenon/internal/tui/styled"
	"tenon/internal/tui/syntax"
)

func html(node g.Node) string {
	var out strings.Builder
	if node != nil {
		_ = node.Render(&out) // a builder takes everything
	}
	return out.String()
}

// text also spells out the characters that could hide or reorder what the user is to approve.
func text(s string) g.Node { return g.Text(styled.Escape(strings.ReplaceAll(s, "\r\n", "\n"))) }

func span(class, s string) g.Node { return h.Span(h.Class(class), text(s)) }

func pre(s string) g.Node {
	return g.If(strings.TrimSpace(s) != "", h.Pre(text(strings.TrimRight(s, "\n"))))
}

func coloured(lexer *syntax.Lexer, line string) g.Node {
	return g.Map(lexer.Line(line), func(s styled.Span) g.Node {
		if class, ok := tokenClasses[s.Style]; ok {
			return span(class, s.Text)
		}
		return text(s.Text)
	})
}

var tokenClasses = map[styled.Style]string{styled.Dim: "comment", styled.String: "string", styled.Number: "number", styled.Keyword: "keyword", styled.Code: "function"}

func code(language, source string) g.Node {
	var lines g.Group
	lexer := syntax.For(language)
	for line := range strings.Lines(source) {
		lines = append(lines, coloured(&lexer, strings.TrimRight(line, "\r\n")), g.Text("\n"))
	}
	return h.Div(h.Class("code"), h.Pre(lines), h.Button(h.Data("copy", source), g.Text("Copy")))
}

func diff(patch string) g.Node {
	var lines g.Group
	inHunk := false
	for line := range strings.Lines(patch) {
		class := map[byte]string{'+': "added", '-': "removed", ' ': "same"}[line[0]]
		if class == "" || !inHunk {
			class, inHunk = "comment", line[0] == '@' || line[0] == '\\'
		}
		lines = append(lines, span(class, line))
	}
	return h.Pre(h.Class("diff"), lines)
}
