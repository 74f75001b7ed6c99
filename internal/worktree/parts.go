package worktree

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"tenon/internal/jsonfile"
	"tenon/internal/textfile"
)

const (
	partsShape = `write a list such as [{"name": "api", "task": "add the endpoint"}]`
	// maxSlug is the most letters of a name that go into that of a file or a branch.
	maxSlug = 40
)

// A Part is one of several tasks that are done side by side.
type Part struct {
	Name string `json:"name"`
	Task string `json:"task"`
}

// ReadParts reads a file of parts. Its errors name the place and the remedy.
func ReadParts(path string) ([]Part, error) {
	data, err := textfile.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the parts: %w", err)
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; save it as UTF-8 text", path, err)
	}
	var entries []json.RawMessage
	if err := jsonfile.Check(text); err != nil {
		return nil, fmt.Errorf("%s: %w; %s", path, err, partsShape)
	} else if json.Unmarshal([]byte(text), &entries) != nil || len(entries) == 0 {
		return nil, fmt.Errorf("%s lists no parts; %s", path, partsShape)
	}
	parts := make([]Part, len(entries))
	for i, entry := range entries {
		if parts[i], err = parsePart(entry, parts[:i]); err != nil {
			return nil, fmt.Errorf("%s: part %d %w", path, i+1, err)
		}
	}
	return parts, nil
}

func parsePart(entry json.RawMessage, earlier []Part) (p Part, err error) {
	decoder := json.NewDecoder(bytes.NewReader(entry))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&p)
	p.Name, p.Task = strings.TrimSpace(p.Name), strings.TrimSpace(p.Task)
	twin := slices.IndexFunc(earlier, func(other Part) bool { return strings.EqualFold(other.Name, p.Name) })
	switch _, wrongType := errors.AsType[*json.UnmarshalTypeError](err); {
	case wrongType:
		return p, errors.New("is not a name and a task, both in quotes; " + partsShape)
	case err != nil:
		return p, fmt.Errorf("has an %s; give only a name and a task", strings.TrimPrefix(err.Error(), "json: "))
	case p.Name == "":
		return p, errors.New(`has no name; give it one, such as "name": "api"`)
	case strings.ContainsFunc(p.Name, unicode.IsControl):
		return p, fmt.Errorf("has the name %q; keep it to one line of text", p.Name)
	case twin >= 0:
		return p, fmt.Errorf("has the name %q, as part %d does; rename one", p.Name, twin+1)
	case p.Task == "":
		return p, fmt.Errorf(`(%s) has no task; say what to do under "task"`, p.Name)
	}
	return p, nil
}

// slug makes any name fit for that of a file or a branch.
func slug(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	letters := []rune(strings.Join(words, "-"))
	return cmp.Or(string(letters[:min(len(letters), maxSlug)]), "work")
}
