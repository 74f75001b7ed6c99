package files

import (
	"context"
	"errors"
	"fmt"

	"tenon/internal/clip"
	"tenon/internal/textfile"
	"tenon/tool"
)

const writeDescription = "Create a file, with its folders, or replace all of one that you have read. " +
	"To change a part, use edit."

type writeArgs struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

// Write returns the tool that creates or replaces a file.
func Write(o Options) tool.Tool {
	return tool.New("write", writeDescription, func(a writeArgs) (tool.Action, error) {
		path, err := o.resolveFile(a.Path)
		if err != nil {
			return tool.Action{}, err
		}
		return o.action([]string{path}, func(ctx context.Context, p *plan) (string, error) {
			text, err := p.write(ctx, path, a.Content)
			return text, about(o.display(path), err)
		}), nil
	})
}

// write plans to make content the whole of a file, and says what that does.
func (p *plan) write(ctx context.Context, path, content string) (string, error) {
	f, err := p.open(path)
	if err != nil {
		return "", err
	}
	if f.now.Link {
		return "", errRelinked
	}
	verb, data := "Created", []byte(content)
	if f.now.Exists {
		if err := p.checkReplaceable(ctx, f); err != nil {
			return "", err
		}
		verb = "Replaced"
		data, err = textfile.Transform(f.now.Data, func(text string) (string, error) {
			return textfile.Rewrite(text, content)
		})
		if errors.Is(err, textfile.ErrBinary) {
			data = []byte(content)
		} else if err != nil {
			return "", err
		}
	}
	if !p.put(f, data) {
		verb = "Nothing to change in"
	}
	f.knowledge = known
	return fmt.Sprintf("%s %s (%s)", verb, p.display(path), clip.Count(countLines(content), "line")), nil
}

// checkReplaceable refuses to discard content that neither the model nor git has.
func (p *plan) checkReplaceable(ctx context.Context, f *file) error {
	switch {
	case len(f.now.Data) == 0 || f.knowledge == known:
		return nil
	case f.knowledge == stale:
		return errStale
	case f.knowledge == unseen && p.Committed(ctx, f.path, f.now.id):
		return nil
	}
	return errors.New("already has content that you have not seen; read all of it first, or change a part of it")
}
