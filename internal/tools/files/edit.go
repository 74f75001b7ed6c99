package files

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"tenon/internal/textfile"
	"tenon/tool"
)

const editDescription = "Replace old with new in a file. Copy old exactly, with just enough around it to match once. " +
	"For several changes give edits instead: they apply in order, all or none."

type editArgs struct {
	Path  string        `json:"path"`
	Old   string        `json:"old,omitempty"`
	New   *string       `json:"new,omitempty"` // a forgotten new must not delete old
	All   bool          `json:"all,omitempty" jsonschema:"replace every match"`
	Edits []replacement `json:"edits,omitempty"`
}

type replacement struct {
	Old string `json:"old"`
	New string `json:"new"`
}

// Edit returns the tool that replaces parts of a file.
func Edit(o Options) tool.Tool {
	return tool.New("edit", editDescription, func(a editArgs) (tool.Action, error) {
		edits, err := a.edits()
		if err != nil {
			return tool.Action{}, err
		}
		path, err := o.resolveFile(a.Path)
		if err != nil {
			return tool.Action{}, err
		}
		return o.action([]string{path}, func(_ context.Context, p *plan) (string, error) {
			matches, err := p.edit(path, edits)
			if err != nil {
				return "", about(o.display(path), err)
			}
			return "Edited " + o.display(path) + " " + describe(matches), nil
		}), nil
	})
}

func (a editArgs) edits() ([]textfile.Edit, error) {
	list := a.Edits
	switch {
	case len(list) > 0 && a.Old != "" && (a.New == nil || list[0] != replacement{a.Old, *a.New}): // small models fill in both alike
		return nil, errors.New("give either old and new, or edits, not both")
	case len(list) == 0 && a.New == nil:
		return nil, errors.New(`give old and new, or edits; to delete old, set new to ""`)
	case len(list) == 0:
		list = []replacement{{a.Old, *a.New}}
	}
	edits := make([]textfile.Edit, len(list))
	for i, r := range list {
		if r.Old == "" {
			return nil, errors.New("old is empty; to insert, quote a line nearby in both old and new; to create a file, use write")
		}
		edits[i] = textfile.Edit{Old: r.Old, New: r.New, All: a.All}
	}
	return edits, nil
}

// edit plans the edits of one file, and says where each applies.
func (p *plan) edit(path string, edits []textfile.Edit) ([]textfile.Match, error) {
	matches := make([]textfile.Match, len(edits))
	changed, err := p.transform(path, func(text string, loosest textfile.Tier) (_ string, err error) {
		for i, e := range edits {
			if text, matches[i], err = textfile.Replace(text, e, loosest); err != nil {
				if len(edits) > 1 {
					err = fmt.Errorf("edit %d of %d failed, so none was made: %w", i+1, len(edits), err)
				}
				return "", err
			}
		}
		return text, nil
	})
	if err == nil && !changed {
		err = errors.New("this would change nothing: new is what the file has already")
	}
	return matches, err
}

// describe says where edits applied, and how loosely, so that a model can tell
// whether it needs to look.
func describe(matches []textfile.Match) string {
	places, first, tier := 0, matches[0].Line, textfile.Exact
	for _, m := range matches {
		places, first, tier = places+m.Count, min(first, m.Line), max(tier, m.Tier)
	}
	var text strings.Builder
	if places == 1 {
		fmt.Fprintf(&text, "at line %d", first)
	} else {
		fmt.Fprintf(&text, "in %d places, from line %d", places, first)
	}
	switch tier {
	case textfile.Typography:
		text.WriteString(" (old differed in quotes, dashes or blanks; the file's were kept)")
	case textfile.Indentation:
		text.WriteString(" (old differed in indentation; new was indented like the file)")
	}
	return text.String()
}
