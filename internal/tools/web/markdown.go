package web

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
)

// read returns a response as text, and HTML as Markdown.
func read(response *http.Response) (string, error) {
	data, err := io.ReadAll(io.LimitReader(response.Body, maxBytes+1))
	if err != nil {
		return "", err
	}
	var note string
	if len(data) > maxBytes {
		data, note = data[:maxBytes], fmt.Sprintf("\n[only the first %d MiB were read]", maxBytes>>20)
	}
	sniffed := http.DetectContentType(data)
	kind := strings.ToLower(cmp.Or(response.Header.Get("Content-Type"), sniffed))
	if !strings.HasPrefix(sniffed, "text/") && !strings.HasPrefix(kind, "text/") {
		return "", fmt.Errorf("this is not text but %s; download it with sh if you need it", sniffed)
	}
	isHTML := strings.Contains(kind, "html")
	if !isHTML && !strings.Contains(kind, "charset") {
		kind += "; charset=utf-8"
	}
	encoding, name, certain := charset.DetermineEncoding(data, kind)
	if !certain && name == "windows-1252" && utf8.Valid(data) { // the library guesses from the first 1,024 bytes alone
		encoding, _ = charset.Lookup("utf-8")
	}
	if data, err = encoding.NewDecoder().Bytes(data); err == nil && isHTML {
		data, err = convert(data, response.Request.URL.String())
	}
	return cmp.Or(strings.Trim(string(data), "\ufeff\r\n"), "[the page has no text; it may need JavaScript]") + note, err
}

func convert(page []byte, address string) ([]byte, error) {
	doc, err := html.Parse(bytes.NewReader(page))
	if err != nil {
		return nil, fmt.Errorf("the page cannot be read (%w); download it with sh if you need it", err)
	}
	simplify(doc, 0, maxCells)
	return markdown().ConvertNode(doc, converter.WithDomain(address))
}

func markdown() *converter.Converter {
	c := converter.NewConverter(
		converter.WithPlugins(base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(), table.NewTablePlugin(table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal))),
		converter.WithEscapeMode(converter.EscapeModeDisabled),
	)
	for _, tag := range []string{"nav", "footer", "img", "svg", "button", "select", "template"} {
		c.Register.TagType(tag, converter.TagTypeRemove, converter.PriorityEarly)
	}
	return c
}
