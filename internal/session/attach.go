package session

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"tenon/event"
	"tenon/internal/policy"
	"tenon/model"
)

const (
	// maxImages is the most pictures that one prompt can have.
	maxImages = 4
	// smallBytes is for all the files that are attached unasked.
	smallBytes = 8 << 10
)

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
		file.Text, file.Image, file.Seen = output.Text, len(output.Images) > 0, output.Seen
		p.Files, p.Images = append(p.Files, file), append(p.Images, output.Images...)
	}
	if len(p.Images) > maxImages {
		return p, fmt.Errorf("a message can have %d images, not %d", maxImages, len(p.Images))
	}
	return p, nil
}

// AttachSmall adds those of the paths that are small text files and wanted, which saves the model a step.
// As nobody asked for them, it passes over any that a rule, a hook or the user could have a word about.
func (b *Toolbox) AttachSmall(p event.Prompt, paths []string, wanted func(path string) bool) event.Prompt {
	room := int64(min(smallBytes, b.PageBytes))
	for _, path := range paths {
		read, info, err := b.planRead(path)
		if err != nil || !info.Mode().IsRegular() || info.Size() > room || b.Hooks.Wants(read.name) ||
			read.decision.Verdict != policy.Allow || read.decision.Class != policy.ReadOnly {
			continue
		}
		whole := read.action.Access.Reads[0]
		if slices.ContainsFunc(p.Files, func(f event.Attachment) bool { return f.Path == path || f.Seen[whole] != "" }) || !wanted(whole) {
			continue
		}
		if output, err := b.runRead(read); err == nil && output.Seen != nil && !output.Fetched {
			p.Files, room = append(p.Files, event.Attachment{Path: path, Text: output.Text, Seen: output.Seen}), room-info.Size()
		}
	}
	return p
}

// read goes by the policy, since a prompt may hold the words of a stranger, such as an issue's.
func (b *Toolbox) read(path string) (event.Output, error) {
	read, _, err := b.planRead(path)
	if err != nil {
		return event.Output{}, os.ErrNotExist
	} else if read.decision.Verdict != policy.Allow {
		return event.Output{}, fmt.Errorf("%s Leave out the @, or allow it with a rule", read.decision.Reason)
	}
	return b.runRead(read)
}

func (b *Toolbox) planRead(path string) (plan, fs.FileInfo, error) {
	args, _ := json.Marshal(map[string]string{"path": path}) // a string always encodes
	read, err := b.plan(model.Part{Name: "read", Args: string(args)})
	if err != nil || len(read.action.Access.Reads) == 0 {
		return read, nil, os.ErrNotExist
	}
	info, err := os.Lstat(read.action.Access.Reads[0])
	return read, info, err
}

func (b *Toolbox) runRead(read plan) (event.Output, error) {
	b.Secrets.Notice(read.action.Access.Reads...)
	defer b.Secrets.Refresh()
	return read.action.Run(context.Background())
}
