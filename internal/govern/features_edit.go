package govern

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"tenon/internal/textfile"
)

// EmptyList is a list without features.
const EmptyList = "{\n  \"version\": 1,\n  \"features\": []\n}\n"

// evidenceMark starts the one entry of a feature's evidence that Tenon keeps up.
const evidenceMark = "tenon: "

// AddFeature puts a feature at the end of the list.
func (p *Project) AddFeature(f Feature) error {
	return p.editList(func(text string, features []Feature) (string, error) {
		if Index(features, f.ID) >= 0 {
			return "", fmt.Errorf("%s has a feature %s already; choose another --id", ListFile, f.ID)
		}
		if f.Priority == 0 {
			f.Priority = len(features) + 1
		}
		list := gjson.Get(text, "features")
		head := strings.TrimRight(text[:list.Index+len(list.Raw)-1], " \t\r\n")
		if len(features) > 0 {
			head += ","
		}
		return head + "\n    " + indented(JSON(f), "    ") + "\n  ]" + text[list.Index+len(list.Raw):], nil
	})
}

// Claim sets a feature's status in the list and, unless it is "", the evidence that Tenon keeps there.
func (p *Project) Claim(id, status, evidence string) error {
	return p.editList(func(text string, features []Feature) (string, error) {
		if _, err := Find(features, id); err != nil {
			return "", err
		}
		entry := gjson.Get(text, fmt.Sprint("features.", Index(features, id)))
		fields := map[string]any{spelled(entry, "status"): status}
		if evidence != "" {
			var kept []any
			key := spelled(entry, "evidence")
			for _, item := range entry.Get(key).Array() {
				if !strings.HasPrefix(item.Str, evidenceMark) {
					kept = append(kept, json.RawMessage(item.Raw))
				}
			}
			fields[key] = append(kept, evidenceMark+evidence)
		}
		changed, err := SetFields(entry.Raw, fields)
		line := text[strings.LastIndexByte(text[:entry.Index], '\n')+1:]
		margin := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		return text[:entry.Index] + indented(changed, margin) + text[entry.Index+len(entry.Raw):], err
	})
}

// spelled returns a key in the letter case that an entry has it in.
func spelled(entry gjson.Result, key string) string {
	for name := range entry.ForEach {
		if strings.EqualFold(name.Str, key) {
			key = name.Str
		}
	}
	return key
}

// SetFields sets fields of a JSON object, and keeps the others in their order.
func SetFields(object string, fields map[string]any) (string, error) {
	value, err := hujson.Parse([]byte(object))
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if err == nil {
			err = value.Patch([]byte(JSON([]any{map[string]any{"op": "add", "path": "/" + name, "value": fields[name]}})))
		}
	}
	value.Standardize()
	return indented(value.String(), ""), err
}

func indented(object, margin string) string {
	var out bytes.Buffer
	_ = json.Indent(&out, []byte(strings.TrimSpace(object)), margin, "  ") // it has been parsed before
	return out.String()
}

// editList keeps the list's encoding and line ends, and all that the edit does not touch.
func (p *Project) editList(edit func(text string, features []Feature) (string, error)) error {
	return p.Update(ListFile, func(old []byte) ([]byte, error) {
		if len(bytes.TrimSpace(old)) == 0 {
			old = []byte(EmptyList)
		}
		features, err := ParseFeatures(old)
		if err != nil {
			return nil, err
		}
		return textfile.Transform(old, func(text string) (string, error) {
			edited, err := edit(strings.ReplaceAll(text, "\r\n", "\n"), features)
			if err != nil {
				return "", err
			}
			return textfile.Rewrite(text, edited)
		})
	})
}
