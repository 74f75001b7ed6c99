package provider

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"tenon/internal/config"
	"tenon/model"
)

// env returns a getenv that knows only the given NAME=value pairs.
func env(pairs ...string) func(string) string {
	return func(name string) string {
		for _, pair := range pairs {
			if value, ok := strings.CutPrefix(pair, name+"="); ok {
				return value
			}
		}
		return ""
	}
}

// connect is Connect with the local presets moved to servers of the test's own.
func connect(t *testing.T, s config.Settings, usual map[string]string, variables ...string) (*Connection, error) {
	c := connector{Settings: s, getenv: env(variables...), presets: presets()}
	for i, p := range c.presets {
		if address, ok := usual[p.name]; ok {
			c.presets[i].url = address
		} else if p.selfHosted() {
			c.presets[i].url = newSite(t, nil).URL
		}
	}
	return c.connect(t.Context())
}

// offline is Connect with no way to make a request.
func offline(t *testing.T, s config.Settings, variables ...string) (*Connection, error) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	return Connect(ctx, s, env(variables...))
}

// A site serves fixed documents by path, or by path and model, and notes what it is asked.
type site struct {
	*httptest.Server
	mu   sync.Mutex
	seen []string
}

func newSite(t *testing.T, docs map[string]string) *site {
	s := &site{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		s.seen = append(s.seen, fmt.Sprint(r.URL, r.Header, string(body)))
		s.mu.Unlock()
		for _, key := range []string{r.URL.Path + " " + gjson.GetBytes(body, "model").Str, r.URL.Path} {
			if doc, ok := docs[key]; ok {
				fmt.Fprint(w, doc)
				return
			}
		}
		http.NotFound(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *site) requests() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.seen, "\n")
}

func says(role model.Role, text string) *model.Message {
	return &model.Message{Role: role, Parts: []model.Part{{Kind: model.Text, Text: text}}}
}

func greet(t *testing.T, conn *Connection) error {
	_, err := conn.Model.Stream(t.Context(), model.Request{Messages: []*model.Message{says(model.User, "hi")}}, func(model.Delta) {})
	return err
}

func pixel(t *testing.T) model.Image {
	var data bytes.Buffer
	if err := png.Encode(&data, image.NewGray(image.Rect(0, 0, 1, 1))); err != nil {
		t.Fatal(err)
	}
	return model.Image{MediaType: "image/png", Data: data.Bytes()}
}
