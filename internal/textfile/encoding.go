// Package textfile changes the bytes that an edit is aimed at, and nothing else
// about a file.
//
// A model sees a file with LF for every line end and U+FFFD for every byte that
// is not UTF-8, and quotes even that imperfectly. So its quotation only locates a
// span (match.go); the replacement is built from the file's own bytes wherever the
// model asked for no change (merge.go), and saved under the file's old identity
// (save.go).
package textfile

import (
	"bytes"
	"errors"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// ErrBinary reports content with a NUL near its start, which is git's test too.
var ErrBinary = errors.New("is a binary file")

const sniffBytes = 8000

// Decode returns the text of a file without its byte order mark. Line ends, and
// bytes that are not UTF-8, stay as they are.
func Decode(data []byte) (string, error) {
	text, err := decode(data)
	return string(text), err
}

func decode(data []byte) ([]byte, error) {
	decoded, err := encodingOf(data).decode(data)
	if err != nil {
		return nil, err
	}
	if bytes.IndexByte(decoded[:min(len(decoded), sniffBytes)], 0) >= 0 {
		return nil, ErrBinary
	}
	return decoded, nil
}

// Transform applies change to the text of data and encodes the result as data was.
func Transform(data []byte, change func(text string) (string, error)) ([]byte, error) {
	text, err := Decode(data)
	if err != nil {
		return nil, err
	}
	c := encodingOf(data)
	if c.utf16 != nil {
		if again, err := c.encode(text); err != nil || !bytes.Equal(again, data) {
			return nil, errors.New("holds malformed UTF-16, which saving would alter")
		}
	}
	if text, err = change(text); err != nil {
		return nil, err
	}
	return c.encode(text)
}

// A codec is an encoding that a byte order mark declares. Without one, bytes are
// taken as they come.
type codec struct {
	mark  string
	utf16 encoding.Encoding
}

const byteOrderMark = "\uFEFF"

func encodingOf(data []byte) codec {
	switch start := string(data[:min(len(data), len(byteOrderMark))]); {
	case start == byteOrderMark:
		return codec{mark: byteOrderMark}
	case strings.HasPrefix(start, "\xff\xfe"):
		return codec{"\xff\xfe", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)}
	case strings.HasPrefix(start, "\xfe\xff"):
		return codec{"\xfe\xff", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)}
	}
	return codec{}
}

func (c codec) decode(data []byte) ([]byte, error) {
	if c.utf16 == nil {
		return data[len(c.mark):], nil
	}
	return c.utf16.NewDecoder().Bytes(data[len(c.mark):])
}

func (c codec) encode(text string) (data []byte, err error) {
	if c.utf16 != nil {
		text, err = c.utf16.NewEncoder().String(text)
	}
	return []byte(c.mark + text), err
}
