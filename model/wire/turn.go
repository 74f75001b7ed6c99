package wire

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tenon/model"
)

// A Turn is a message made fit for any strict server. It holds no reasoning or
// native data of another origin, no blank text without an image, and at least
// one part that is not reasoning. The arguments of its calls are JSON objects.
type Turn struct {
	model.Message
	// Breakpoint says that a prefix worth caching ends with this turn.
	Breakpoint bool
}

func newTurn(key turnKey, own bool) Turn {
	t := Turn{Message: model.Message{Role: key.message.Role}, Breakpoint: key.breakpoint}
	for _, p := range key.message.Parts {
		if !own {
			p.Native = nil
		}
		p.Images = slices.DeleteFunc(slices.Clone(p.Images), func(i model.Image) bool { return len(i.Data) == 0 })
		blank := strings.TrimSpace(p.Text) == ""
		switch {
		case p.Kind == model.Reasoning && !own, p.Kind == model.Text && blank && len(p.Images) == 0:
			continue
		case p.Kind == model.Text && blank:
			p.Text = ""
		case p.Kind == model.Result && blank:
			p.Text = "(no text)"
		case p.Kind == model.Call && (!gjson.Valid(p.Args) || !gjson.Parse(p.Args).IsObject()):
			p.Args = "{}"
		}
		t.Parts = append(t.Parts, p)
	}
	// Reasoning that led to nothing is refused as the end of a turn.
	for len(t.Parts) > 0 && t.Parts[len(t.Parts)-1].Kind == model.Reasoning {
		t.Parts = t.Parts[:len(t.Parts)-1]
	}
	// Leaving the turn out would break templates that insist on alternating roles.
	if len(t.Parts) == 0 {
		t.Parts = []model.Part{{Kind: model.Text, Text: "(nothing)"}}
	}
	return t
}

// Of returns the turn's parts of one kind.
func (t Turn) Of(kind model.Kind) []model.Part {
	return slices.DeleteFunc(slices.Clone(t.Parts), func(p model.Part) bool { return p.Kind != kind })
}

// Loose returns the turn's text and all its images, for formats whose tool
// results cannot hold images and send them in a user message afterwards.
func (t Turn) Loose() model.Part {
	loose := model.Part{Kind: model.Text}
	var texts []string
	for _, p := range t.Parts {
		if p.Kind == model.Result && len(p.Images) > 0 {
			texts = append(texts, "The image from "+p.Name+" is attached.")
		} else if p.Kind == model.Text && p.Text != "" {
			texts = append(texts, p.Text)
		}
		loose.Images = append(loose.Images, p.Images...)
	}
	loose.Text = strings.Join(texts, "\n\n")
	return loose
}

// StandIn returns an id that every provider takes, for one that some provider
// does not. The same id always gets the same stand-in. Mistral is the strictest:
// it takes nine letters and digits.
func StandIn(id string) string {
	sum := sha256.Sum256([]byte(id))
	return base32.StdEncoding.EncodeToString(sum[:])[:9]
}

// DataURL returns the image as a URL.
func DataURL(image model.Image) string {
	return "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
}

// Function describes a tool, with its schema under the given key.
func Function(t model.ToolSpec, schemaKey string) Object {
	if len(t.Schema) == 0 {
		t.Schema = json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return Object{"name": t.Name, "description": t.Description, schemaKey: t.Schema}
}

// Functions describes tools as Chat Completions and Ollama do.
func Functions(tools []model.ToolSpec) []Object {
	list := make([]Object, len(tools))
	for i, t := range tools {
		list[i] = Object{"type": "function", "function": Function(t, "parameters")}
	}
	return list
}

// SystemMessage is the Protocol.System of formats with a system role.
func SystemMessage(prompt string, _ *Options) Object {
	return Object{"role": "system", "content": prompt}
}
