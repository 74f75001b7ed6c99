// Package page has what Tenon's pages and reports share: one look, and text that stays text.
package page

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"net/http"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// BaseStyle has the colours, for light and dark, and the plain elements.
//
//go:embed base.css
var BaseStyle string

// A Page is one file that loads nothing, and runs no script but its own.
type Page struct {
	Title, Generator string
	// Style and Script must be the program's own.
	Style, Script string
	Body          g.Group
}

// policy lets a form post only to where the page came from.
func (p Page) policy() string {
	return "default-src 'none'; style-src " + hash(BaseStyle+p.Style) + "; script-src " + hash(p.Script) + "; base-uri 'none'; form-action 'self'"
}

func (p Page) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Security-Policy", p.policy()+"; frame-ancestors 'none'")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = w.Write(p.Render()) // it fails only if the browser has left
}

// Render returns the whole document.
func (p Page) Render() []byte {
	var out bytes.Buffer
	_ = h.Doctype(h.HTML(h.Lang("en"), // a buffer takes everything
		h.Head(h.Meta(h.Charset("utf-8")), h.Meta(g.Attr("http-equiv", "Content-Security-Policy"), h.Content(p.policy())),
			h.Meta(h.Name("viewport"), h.Content("width=device-width, initial-scale=1")), h.Meta(h.Name("generator"), h.Content(p.Generator)),
			h.TitleEl(g.Text(p.Title)), h.StyleEl(g.Raw(BaseStyle+p.Style))),
		h.Body(p.Body, g.If(p.Script != "", h.Script(h.Type("module"), g.Raw(p.Script)))))).Render(&out)
	return out.Bytes()
}

// hash takes line ends as a browser's parser leaves them.
func hash(source string) string {
	sum := sha256.Sum256([]byte(strings.ReplaceAll(source, "\r\n", "\n")))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// Badge shows a status, coloured by its name. It is nothing for "".
func Badge(word string) g.Node {
	return g.If(word != "", h.Span(h.Class("badge"), h.Data("is", word), g.Text(word)))
}

// Shape is an SVG element whose attributes, which have spaces between their names, are numbers.
func Shape(element, class, attributes string, values ...float64) g.Node {
	return g.El(element, h.Class(class), numbers(attributes, values...))
}

// Label is a text in an SVG.
func Label(class string, x, y float64, text string) g.Node {
	return g.El("text", h.Class(class), numbers("x y", x, y), g.Text(text))
}

func numbers(attributes string, values ...float64) (nodes g.Group) {
	for i, name := range strings.Fields(attributes) {
		nodes = append(nodes, g.Attr(name, strconv.FormatFloat(values[i], 'f', 1, 64)))
	}
	return nodes
}
