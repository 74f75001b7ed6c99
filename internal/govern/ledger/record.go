package ledger

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	fastjson "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	version = 1
	// A line is these three with the hash and the record between them.
	lineStart, lineMiddle, lineEnd = `{"hash":"`, `","record":`, `}`
)

// A Record is one line of a ledger.
type Record struct {
	Version int    `json:"version"`
	Ledger  string `json:"ledger"`
	// N is above that of every record that its writer saw, so the order needs no clock.
	N int `json:"n"`
	// Prev has the hashes of the records that nothing followed yet: several after a merge.
	Prev []string       `json:"prev"`
	Time time.Time      `json:"time"`
	Kind string         `json:"kind"`
	Data jsontext.Value `json:"data"`

	Hash string `json:"-"`
	File string `json:"-"`
	Line int    `json:"-"`
}

// Place names the record's file and line.
func (r Record) Place() string { return fmt.Sprintf("%s:%d", r.File, r.Line) }

// An Entry is a record with its data decoded.
type Entry[T any] struct {
	Record
	Value T
}

// Entries returns the records of a kind. One whose data is no T says nothing, and is left out.
func Entries[T any](records []Record, kind string) (entries []Entry[T]) {
	for _, r := range records {
		if e := (Entry[T]{Record: r}); r.Kind == kind && fastjson.Unmarshal(r.Data, &e.Value) == nil {
			entries = append(entries, e)
		}
	}
	return entries
}

// Digest returns the SHA-256 of a text, whatever its line ends.
func Digest(text []byte) string {
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

// seal fills in a record's data and hash, and returns its line.
func (r *Record) seal(data any) (line []byte, err error) {
	if r.Data, err = json.Marshal(data); err != nil { // which mends text that is not UTF-8
		return nil, err
	}
	body, err := fastjson.Marshal(r)
	r.Hash = Digest(body)
	return []byte(lineStart + r.Hash + lineMiddle + string(body) + lineEnd + "\n"), err
}

// parse returns the hash that a line states even if the line is bad.
func parse(line []byte) (r Record, err error) {
	rest, starts := bytes.CutPrefix(line, []byte(lineStart))
	hash, rest, _ := bytes.Cut(rest, []byte(lineMiddle))
	body, ends := bytes.CutSuffix(rest, []byte(lineEnd))
	switch r.Hash = string(hash); {
	case !starts || !ends:
		return r, errors.New("is no whole record")
	case Digest(body) != r.Hash:
		return r, errors.New("was edited: it does not have its hash")
	}
	if err = fastjson.Unmarshal(body, &r); r.Version > version {
		return r, fmt.Errorf("was written by a newer tenon (format %d); upgrade to read it", r.Version)
	} else if err != nil {
		return r, fmt.Errorf("cannot be read: %w", err)
	}
	return r, nil
}

// lines calls visit with each line that is not blank, and its number.
func lines(content []byte, visit func(number int, line []byte)) {
	number := 0
	for line := range bytes.Lines(bytes.TrimPrefix(content, []byte("\ufeff"))) {
		if number++; len(bytes.TrimSpace(line)) > 0 {
			visit(number, bytes.TrimSpace(line))
		}
	}
}
