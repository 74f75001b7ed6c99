package files

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"tenon/event"
	"tenon/internal/clip"
	"tenon/internal/picture"
	"tenon/internal/textfile"
	"tenon/internal/workspace"
	"tenon/tool"
)

const readDescription = "Read a text file, look at an image, or list a folder. " +
	"Each line comes after its number and a |, which are not in the file. A long file comes in pages."

type readArgs struct {
	Path   string `json:"path"`
	Offset int    `json:"offset,omitempty" jsonschema:"first line, from 1"`
	Limit  int    `json:"limit,omitempty" jsonschema:"most lines"`
}

// Read returns the tool that shows a file, an image or a folder.
func Read(o Options) tool.Tool {
	r := &reader{Options: o}
	return tool.New("read", readDescription, func(a readArgs) (tool.Action, error) {
		if a.Offset < 0 || a.Limit < 0 {
			return tool.Action{}, errors.New("offset and limit must not be negative; the first line is 1")
		}
		path, err := o.resolve(a.Path)
		if err != nil {
			return tool.Action{}, err
		}
		return tool.Action{
			Title:  o.display(path),
			Access: tool.Access{Reads: []string{path}},
			Run: func(context.Context) (event.Output, error) {
				out, err := r.read(path, max(a.Offset, 1), a.Limit)
				return out, about(o.display(path), err)
			},
		}, nil
	})
}

type reader struct {
	Options
	shown coverage
}

func (r *reader) read(path string, offset, limit int) (event.Output, error) {
	state, err := load(path)
	if errors.Is(err, textfile.ErrFolder) {
		return r.list(path)
	}
	if err == nil {
		err = r.checkFile(path, state)
	}
	if err != nil {
		return event.Output{}, err
	}
	text, err := textfile.Decode(state.Data)
	if err != nil {
		return look(state.Data, err)
	}
	p, err := paginate(text, offset, limit, r.PageBytes)
	if err != nil {
		return event.Output{}, err
	}
	out := event.Output{Text: p.text}
	if id := workspace.BlobID(state.Data); r.shown.add(path, id, p) {
		out.Seen = map[string]string{path: id}
	} else if r.Seen(path) != id {
		out.Seen = map[string]string{path: partly + id}
	}
	return out, nil
}

// look shows data as an image, or else says why it is not text.
func look(data []byte, notText error) (event.Output, error) {
	p, err := picture.Fit(data)
	if errors.Is(err, picture.ErrFormat) {
		err = fmt.Errorf("%w of %s; inspect it with sh", notText, clip.Count(len(data), "byte"))
	}
	if err != nil {
		return event.Output{}, err
	}
	out := event.Output{Text: fmt.Sprintf("Image, %dx%d", p.Original.X, p.Original.Y)}
	if p.Size != p.Original {
		out.Text += fmt.Sprintf(", shown at %dx%d", p.Size.X, p.Size.Y)
	}
	out.Images = append(out.Images, p.Image)
	return out, nil
}

const maxEntries = 200

func (r *reader) list(dir string) (event.Output, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return event.Output{}, err
	}
	if len(entries) == 0 {
		return event.Output{Text: "[empty folder]"}, nil
	}
	var text strings.Builder
	text.WriteString("[folder]")
	for i, e := range entries {
		name := textfile.Visible(e.Name())
		if i == maxEntries || text.Len()+len(name) > r.PageBytes-footerBytes {
			fmt.Fprintf(&text, "\n[%d more; use glob]", len(entries)-i)
			break
		}
		text.WriteString("\n" + name)
		if e.IsDir() {
			text.WriteByte('/')
		}
	}
	return event.Output{Text: text.String()}, nil
}
