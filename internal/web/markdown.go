package web

import (
	"io"
	"net/url"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer"
	gmhtml "github.com/yuin/goldmark/v2/renderer/html"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// markdown turns a model's words into HTML that loads nothing.
func markdown(words string) g.Node {
	if hasHugeTable(words) {
		return h.Div(h.Class("prose"), h.Pre(text(words)))
	}
	p, r := converter()
	return h.Div(h.Class("prose"), g.NodeFunc(func(w io.Writer) error {
		source := []byte(words)
		return r.Render(w, source, p.Parse(source))
	}))
}

// hasHugeTable matters because the parser fills each row up to the width of the rule
// below the heading, so that a few kilobytes could make millions of cells.
func hasHugeTable(words string) bool {
	const maxColumns = 100
	for line := range strings.Lines(words) {
		if strings.Count(line, "|") > maxColumns+1 && strings.Trim(line, "|-:> \t\r\n") == "" {
			return true
		}
	}
	return false
}

// converter draws code in colour, HTML as text, and an image as a link to it.
var converter = sync.OnceValues(func() (parser.Parser, gmhtml.Renderer) {
	return parser.New(parser.WithExtensions(extension.NewStrikethroughParser(), extension.NewTableParser())), gmhtml.New(gmhtml.WithHardWraps(),
		gmhtml.WithExtensions(extension.NewStrikethroughHTMLRenderer(), extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))),
		draw(ast.KindCodeBlock, func(source []byte, n *ast.CodeBlock) g.Node {
			language, _ := n.Language(source)
			return code(language, n.Value.Str(source))
		}),
		draw(ast.KindRawHTML, func(source []byte, n *ast.RawHTML) g.Node { return text(n.Value.Str(source)) }),
		draw(ast.KindHTMLBlock, func(source []byte, n *ast.HTMLBlock) g.Node { return h.Pre(text(n.Value.Str(source))) }),
		draw(ast.KindAutoLink, func(source []byte, n *ast.AutoLink) g.Node {
			return link(n.Destination.Value(source), n.Label.Value(source))
		}),
		draw(ast.KindLink, func(source []byte, n *ast.Link) g.Node { return link(n.Destination.Value(source), label(source, n)) }),
		draw(ast.KindImage, func(source []byte, n *ast.Image) g.Node {
			return link(n.Destination.Value(source), strings.TrimSpace("[image] "+label(source, n)))
		}))
})

// draw replaces the drawing of a kind of node, its children included.
func draw[N ast.Node](kind ast.NodeKind, as func(source []byte, n N) g.Node) gmhtml.Option {
	return gmhtml.WithNodeRendererDecorator(kind, func(gmhtml.NodeRenderer) gmhtml.NodeRenderer {
		return gmhtml.NodeRendererFunc(func(w io.Writer, source []byte, n ast.Node, entering bool, _ renderer.Context) (ast.WalkStatus, error) {
			if !entering {
				return ast.WalkContinue, nil
			}
			return ast.WalkSkipChildren, as(source, n.(N)).Render(w)
		})
	})
}

func label(source []byte, n ast.Node) string {
	switch n := n.(type) {
	case *ast.Text:
		return n.Value.Value(source)
	case *ast.CodeSpan:
		return n.Value.Value(source)
	}
	var all strings.Builder
	for child := range n.Children() {
		all.WriteString(label(source, child))
	}
	return all.String()
}

// link is one only if it leads to the web.
func link(target, label string) g.Node {
	if to, err := url.Parse(target); err != nil || to.Scheme != "http" && to.Scheme != "https" || to.Host == "" {
		return h.Span(h.Title(target), text(label))
	}
	return h.A(h.Href(target), h.Title(target), h.Target("_blank"), h.Rel("noreferrer"), text(label))
}
