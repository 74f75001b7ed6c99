package journal

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"tenon/event"
	"tenon/model"
)

// Blobs is a folder that keeps large things, each once, under its hash.
type Blobs string

func blobsOf(session string) Blobs { return Blobs(filepath.Join(session, "blobs")) }

// Put stores data and returns its name, which is its SHA-256.
func (b Blobs) Put(data []byte) (name string, err error) {
	sum := sha256.Sum256(data)
	name = hex.EncodeToString(sum[:])
	return name, b.PutAs(name, data)
}

// PutAs stores data under a name that the caller derived from it.
func (b Blobs) PutAs(name string, data []byte) error {
	if now := time.Now(); os.Chtimes(b.Path(name), now, now) == nil {
		return nil // it is there, and now marked as still wanted
	}
	if err := os.MkdirAll(string(b), 0o700); err != nil {
		return err
	}
	f, err := os.CreateTemp(string(b), "new-")
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(f.Name(), b.Path(name))
	}
	if err != nil {
		_ = os.Remove(f.Name())
	}
	return err
}

// Path returns the file that holds a blob.
func (b Blobs) Path(name string) string {
	return filepath.Join(string(b), filepath.Base(name))
}

// withImages returns an event whose pictures, and the text beside them, have been through change.
func withImages(body event.Body, change func(text *string, images []model.Image) []model.Image) event.Body {
	switch b := body.(type) {
	case event.CallResult:
		if len(b.Images) > 0 {
			b.Images = change(&b.Text, slices.Clone(b.Images))
			return b
		}
	case event.Prompt:
		if len(b.Images) > 0 {
			b.Images = change(&b.Text, slices.Clone(b.Images))
			return b
		}
	case event.Steer:
		return event.Steer{Prompt: withImages(b.Prompt, change).(event.Prompt)}
	}
	return body
}

// storeImages moves an event's pictures into blobs and names them in the event.
func (b Blobs) storeImages(body event.Body) (event.Body, error) {
	var errs []error
	body = withImages(body, func(_ *string, images []model.Image) []model.Image {
		for i, image := range images {
			hash, err := b.Put(image.Data)
			images[i].Hash, errs = hash, append(errs, err)
		}
		return images
	})
	return body, errors.Join(errs...)
}

// LoadImages reads an event's pictures back. A note replaces one that is gone.
func (b Blobs) LoadImages(body event.Body) event.Body {
	return withImages(body, func(text *string, images []model.Image) (found []model.Image) {
		for _, image := range images {
			var err error
			if image.Data, err = os.ReadFile(b.Path(image.Hash)); err != nil {
				*text += "\n[An image is missing from the saved session.]"
				continue
			}
			found = append(found, image)
		}
		return found
	})
}
