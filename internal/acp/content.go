package acp

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"tenon/event"
	"tenon/internal/prompt"
	"tenon/internal/workspace"
)

// read turns the editor's blocks into one message. A resource is named where it stood in the text.
func (t *thread) read(content []sdk.ContentBlock) (p event.Prompt, err error) {
	var typed string
	for _, block := range content {
		if block.Text != nil {
			p.Text, typed = p.Text+block.Text.Text, typed+block.Text.Text+"\n"
			continue
		}
		name, file, err := t.attachment(block)
		if err != nil {
			return p, err
		}
		if p.Text != "" && name != "" && !strings.ContainsAny(p.Text[len(p.Text)-1:], " \t\n(") {
			p.Text += " "
		}
		if p.Text += name; file.Path != "" {
			p.Files = attach(p.Files, file)
		}
	}
	p.Text, p.Files = strings.TrimSpace(p.Text), attach(p.Files, prompt.Mentions(typed)...)
	return p, nil
}

func attach(files []event.Attachment, more ...event.Attachment) []event.Attachment {
	for _, file := range more {
		if !slices.ContainsFunc(files, func(f event.Attachment) bool { return f.Path == file.Path && (file.Text == "" || f.Text == file.Text) }) {
			files = append(files, file)
		}
	}
	return files
}

// attachment returns what stands for a block in the text, and its file, either of which may be empty.
func (t *thread) attachment(block sdk.ContentBlock) (name string, file event.Attachment, err error) {
	switch {
	case block.Image != nil:
		file, err = t.picture(block.Image.MimeType, block.Image.Data)
	case block.ResourceLink != nil:
		name, file.Path = t.locate(block.ResourceLink.Uri)
	case block.Resource != nil && block.Resource.Resource.TextResourceContents != nil:
		r := block.Resource.Resource.TextResourceContents // it may hold what is not saved yet
		name, _ = t.locate(r.Uri)
		file = event.Attachment{Path: strings.TrimPrefix(name, "@"), Text: cmp.Or(r.Text, "(empty)")}
	case block.Resource != nil && block.Resource.Resource.BlobResourceContents != nil:
		r := block.Resource.Resource.BlobResourceContents
		if r.MimeType == nil || !strings.HasPrefix(*r.MimeType, "image/") {
			return "", file, fmt.Errorf("%s is neither text nor a picture; name its path in the message instead", r.Uri)
		}
		file, err = t.picture(*r.MimeType, r.Blob)
	default:
		err = errors.New("a message can hold text, pictures and files, and nothing else")
	}
	return name, file, err
}

// locate returns a file's mention and path, or any other address as it is and no path.
func (t *thread) locate(uri string) (name, path string) {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" || u.Path == "" {
		return uri, ""
	}
	if runtime.GOOS == "windows" {
		u.Path = strings.TrimPrefix(u.Path, "/") // before the drive
	}
	path = workspace.Display(t.view.dir, filepath.FromSlash(u.Path))
	return strings.TrimSuffix("@"+prompt.Mention(path)+"#"+u.Fragment, "#"), path
}

func (t *thread) picture(mediaType, encoded string) (file event.Attachment, err error) {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return file, fmt.Errorf("a picture is not in base64: %w", err)
	}
	file.Image = true
	file.Path, err = t.chat.TempFile(strings.TrimPrefix(mediaType, "image/"), data)
	return file, err
}
