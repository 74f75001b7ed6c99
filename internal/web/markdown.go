package web

import (
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	gmhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// markdown turns a model's words into HTML that loads nothing. HTML in them stays text.
func markdown(source string) g.Node {
	var out strings.Builder
	_ = converter().Convert([]byte(source), &out) // a builder takes everything
	return h.Div(h.Class("prose"), g.Raw(out.String()))
}

var converter = sync.OnceValue(func() goldmark.Markdown {
	blocks := slices.DeleteFunc(parser.DefaultBlockParsers(), func(p util.PrioritizedValue) bool { return p.Value == parser.NewHTMLBlockParser() })
	inline := slices.DeleteFunc(parser.DefaultInlineParsers(), func(p util.PrioritizedValue) bool { return p.Value == parser.NewRawHTMLParser() })
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(parser.WithBlockParsers(blocks...), parser.WithInlineParsers(inline...), parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...))),
		goldmark.WithExtensions(extension.Strikethrough, extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))),
		goldmark.WithRendererOptions(gmhtml.WithHardWraps(), renderer.WithNodeRenderers(util.Prioritized(ownNodes{}, 0))))
})

// ownNodes draws code in colour, and an image as a link to it.
type ownNodes struct{}

func (ownNodes) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	whole := func(kind ast.NodeKind, draw func(source []byte, n ast.Node) g.Node) {
		r.Register(kind, func(w util.BufWriter, source []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
			if !entering {
				return ast.WalkContinue, nil
			}
			return ast.WalkSkipChildren, draw(source, n).Render(w)
		})
	}
	whole(ast.KindFencedCodeBlock, func(source []byte, n ast.Node) g.Node {
		return code(string(n.(*ast.FencedCodeBlock).Language(source)), string(n.Lines().Value(source)))
	})
	whole(ast.KindAutoLink, func(source []byte, n ast.Node) g.Node {
		return link(string(n.(*ast.AutoLink).URL(source)), string(n.(*ast.AutoLink).Label(source)))
	})
	whole(ast.KindLink, func(source []byte, n ast.Node) g.Node {
		return link(string(n.(*ast.Link).Destination), words(source, n))
	})
	whole(ast.KindImage, func(source []byte, n ast.Node) g.Node {
		return link(string(n.(*ast.Image).Destination), strings.TrimSpace("[image] "+words(source, n)))
	})
}

func words(source []byte, n ast.Node) string {
	var all []byte
	_ = ast.Walk(n, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if t, ok := n.(*ast.Text); ok && entering {
			all = append(all, t.Value(source)...)
		}
		return ast.WalkContinue, nil
	})
	return string(all)
}

// link is one only if it leads to the web.
func link(target, label string) g.Node {
	if to, err := url.Parse(target); err != nil || to.Scheme != "http" && to.Scheme != "https" || to.Host == "" {
		return h.Span(h.Title(target), text(label))
	}
	return h.A(h.Href(target), h.Title(target), h.Target("_blank"), h.Rel("noreferrer"), text(label))
}
