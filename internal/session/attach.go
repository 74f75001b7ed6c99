package session

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"tenon/event"
	"tenon/internal/policy"
	"tenon/model"
)

// maxImages is the most pictures that one prompt can have.
const maxImages = 4

// Attach reads the files that a prompt names, as the read tool would. It passes over a
// mention that is no file.
func (b *Toolbox) Attach(p event.Prompt) (event.Prompt, error) {
	named := p.Files
	p.Files = nil
	for _, file := range named {
		if file.Text != "" { // it has been read
			p.Files = append(p.Files, file)
			continue
		}
		output, err := b.read(file.Path)
		switch {
		case errors.Is(err, os.ErrNotExist) && !file.Image:
			continue
		case err != nil:
			return p, fmt.Errorf("cannot attach %s: %w", file.Path, err)
		case file.Image && len(output.Images) == 0:
			return p, fmt.Errorf("%s is no PNG, JPEG, GIF or WebP image; to attach a text, write @%[1]s in the task", file.Path)
		}
		file.Text, file.Image = output.Text, len(output.Images) > 0
		p.Files, p.Images = append(p.Files, file), append(p.Images, output.Images...)
	}
	if len(p.Images) > maxImages {
		return p, fmt.Errorf("a message can have %d images, not %d", maxImages, len(p.Images))
	}
	return p, nil
}

// read goes by the policy, since a prompt may hold the words of a stranger, such as an issue's.
func (b *Toolbox) read(path string) (event.Output, error) {
	args, _ := json.Marshal(map[string]string{"path": path}) // a string always encodes
	name, action, err := b.prepare(model.Part{Name: "read", Args: string(args)})
	if err != nil {
		return event.Output{}, os.ErrNotExist
	}
	if _, err := os.Lstat(action.Access.Reads[0]); err != nil {
		return event.Output{}, os.ErrNotExist
	}
	if d := b.Guard.Policy.Judge(name, action.Access); d.Verdict != policy.Allow {
		return event.Output{}, fmt.Errorf("%s Leave out the @, or allow it with a rule", d.Reason)
	}
	b.Secrets.Refresh()
	return action.Run(context.Background())
}
