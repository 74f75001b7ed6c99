package mcpclient

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tenon/internal/picture"
	"tenon/model"
)

// maxImages bounds the pictures of one result.
const maxImages = 8

// A reading is a server's content as a model can take it.
type reading struct {
	texts    []string
	images   []model.Image
	textOnly bool
}

func (r *reading) say(format string, args ...any) {
	r.texts = append(r.texts, fmt.Sprintf(format, args...))
}

func (r *reading) text() string { return strings.ToValidUTF8(strings.Join(r.texts, "\n"), "\ufffd") }

func (r *reading) add(content mcp.Content) {
	switch c := content.(type) {
	case *mcp.TextContent:
		r.say("%s", c.Text)
	case *mcp.ImageContent:
		r.addData("an image", c.MIMEType, c.Data)
	case *mcp.AudioContent:
		r.addData("audio", c.MIMEType, c.Data)
	case *mcp.ResourceLink:
		r.say("[a resource: %s]", strings.TrimSpace(c.URI+" "+c.Name+" "+c.Description))
	case *mcp.EmbeddedResource:
		r.addResource(c.Resource)
	}
}

func (r *reading) addResource(c *mcp.ResourceContents) {
	switch {
	case c == nil:
	case c.Blob == nil:
		r.say("[%s]\n%s", c.URI, c.Text)
	case utf8.Valid(c.Blob) && !strings.Contains(string(c.Blob), "\x00"):
		r.say("[%s]\n%s", c.URI, c.Blob)
	default:
		r.addData(c.URI, c.MIMEType, c.Blob)
	}
}

func (r *reading) addData(what, mediaType string, data []byte) {
	if len(r.images) < maxImages && !r.textOnly {
		if p, err := picture.Fit(data); err == nil {
			r.images = append(r.images, p.Image)
			r.say("[%s, %dx%d]", what, p.Size.X, p.Size.Y)
			return
		}
	}
	r.say("[%s, %d bytes of %s, which cannot be shown]", what, len(data), mediaType)
}

// readResult gives structured content only where there is no text, which else says the same.
func readResult(result *mcp.CallToolResult) (r reading) {
	hasText := false
	for _, content := range result.Content {
		text, isText := content.(*mcp.TextContent)
		hasText = hasText || isText && text.Text != ""
		r.add(content)
	}
	if result.StructuredContent != nil && !hasText {
		data, _ := json.Marshal(result.StructuredContent) // it has just been decoded
		r.say("%s", data)
	}
	return r
}
