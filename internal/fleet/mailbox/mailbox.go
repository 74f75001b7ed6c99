// Package mailbox reads mail from a Maildir or an IMAP folder, and leaves it as it is.
package mailbox

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"net/textproto"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/emersion/go-message"
	_ "github.com/emersion/go-message/charset" // for mail that is not UTF-8
	"golang.org/x/net/html"

	"tenon/internal/fleet"
)

// maxBytes is how much of a mail is read. What matters comes before its attachments.
const maxBytes = 512 << 10

// Open returns the mailbox at a folder's path, or at an address such as imaps://USER@HOST/FOLDER.
func Open(source, password string) fleet.Mailbox {
	if strings.Contains(source, "://") {
		return func(ctx context.Context, c *fleet.Cursor, take func(fleet.Mail)) error {
			return readIMAP(ctx, source, password, c, take)
		}
	}
	return func(ctx context.Context, c *fleet.Cursor, take func(fleet.Mail)) error {
		return readMaildir(ctx, source, c, take)
	}
}

// readMaildir looks at new before cur, so that a mail which a reader moves meanwhile is found.
func readMaildir(ctx context.Context, dir string, c *fleet.Cursor, take func(fleet.Mail)) (err error) {
	present, folders := map[string]bool{}, 0
	defer func() {
		if err != nil { // the mails that it did not get to stay seen
			for _, name := range c.Names {
				present[name] = true
			}
		}
		maps.DeleteFunc(present, func(_ string, read bool) bool { return !read })
		c.Names = slices.Sorted(maps.Keys(present))
	}()
	for _, folder := range []string{"new", "cur"} {
		entries, err := os.ReadDir(filepath.Join(dir, folder))
		if err == nil {
			folders++
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for _, e := range entries {
			name, _, _ := strings.Cut(e.Name(), ":") // the rest is its flags
			if _, seen := slices.BinarySearch(c.Names, name); seen {
				present[name] = true
			} else if !present[name] && name[0] != '.' && e.Type().IsRegular() {
				if present[name], err = readFile(filepath.Join(dir, folder, e.Name()), name, take); err != nil {
					return err
				}
			}
		}
	}
	if folders == 0 {
		return errors.New(dir + " is no Maildir, as it has neither new nor cur")
	}
	return ctx.Err()
}

func readFile(path, key string, take func(fleet.Mail)) (read bool, err error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer file.Close()
	take(parse(key, file))
	return true, nil
}

// parse makes what it can of a mail, as one that is broken must still be reported.
func parse(key string, raw io.Reader) fleet.Mail {
	m := fleet.Mail{Key: key, Subject: "(a mail that cannot be read)"}
	entity, _ := message.Read(fromHeaders(io.LimitReader(raw, maxBytes)))
	if entity == nil {
		return m
	}
	m.From, _ = entity.Header.Text("From")
	m.Subject, _ = entity.Header.Text("Subject")
	m.Header = textproto.MIMEHeader(entity.Header.Map())
	first := map[string]string{}
	_ = entity.Walk(func(_ []int, part *message.Entity, _ error) error {
		kind, _, _ := part.Header.ContentType()
		kind, _, _ = strings.Cut(strings.ToLower(kind), ";") // it is the whole field if a parameter is malformed
		if kind = strings.TrimSpace(kind); first[kind] == "" && (strings.HasPrefix(kind, "text/") || strings.HasSuffix(kind, "delivery-status")) {
			data, _ := io.ReadAll(part.Body)
			first[kind] = strings.ToValidUTF8(strings.ReplaceAll(string(data), "\r\n", "\n"), "?")
		}
		return nil
	})
	m.Text, m.Report = cmp.Or(first["text/plain"], words(first["text/html"])), first["message/delivery-status"]+first["message/global-delivery-status"]
	return m
}

// fromHeaders passes over what a saved mail may have before its headers: a byte order mark, and the first line of an mbox.
func fromHeaders(raw io.Reader) io.Reader {
	data, _ := io.ReadAll(raw)
	if data = bytes.TrimPrefix(data, []byte("\ufeff")); bytes.HasPrefix(data, []byte("From ")) && !bytes.HasPrefix(data, []byte("From :")) {
		_, data, _ = bytes.Cut(data, []byte("\n"))
	}
	return bytes.NewReader(data)
}

// words keeps of HTML its text, and marks a quote as plain mail does.
func words(page string) string {
	var text strings.Builder
	root, _ := html.Parse(strings.NewReader(page))
	if root == nil {
		return ""
	}
	for n := range root.Descendants() {
		switch {
		case n.Type == html.TextNode && n.Parent.Data != "style" && n.Parent.Data != "script":
			text.WriteString(n.Data)
		case n.Data == "blockquote":
			text.WriteString("\n> ")
		case n.Data == "p" || n.Data == "br" || n.Data == "div":
			text.WriteString("\n")
		}
	}
	return strings.TrimSpace(text.String())
}
