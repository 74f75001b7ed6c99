package govern

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tenon/internal/govern/fault"
	"tenon/internal/jsonfile"
	"tenon/internal/textfile"
)

// ListFile lists the features.
const ListFile = "feature_list.json"

// The statuses of a feature.
const (
	NotStarted = "not_started"
	InProgress = "in_progress"
	Blocked    = "blocked"
	Passing    = "passing"
	Accepted   = "accepted"
)

// A Feature is an entry of the list. Its Status is only a claim.
type Feature struct {
	ID           string   `json:"id"`
	Priority     int      `json:"priority"`
	Area         string   `json:"area"`
	Title        string   `json:"title"`
	Behavior     string   `json:"user_visible_behavior"`
	Status       string   `json:"status"`
	Verification []string `json:"verification"`
	Evidence     []string `json:"evidence"`
	Notes        []string `json:"notes"`
	Route        string   `json:"route,omitempty"`
	Paths        []string `json:"paths,omitempty"`
}

// Command returns one shell command that passes if all of the verification does, or "".
func (f Feature) Command() string {
	if len(f.Verification) < 2 {
		return strings.Join(f.Verification, "")
	}
	parts := make([]string, len(f.Verification))
	for i, command := range f.Verification {
		if parts[i] = "( " + command + " )"; strings.ContainsAny(command, "#\n") { // a comment or a here-document ends with its line
			parts[i] = "( " + command + "\n)"
		}
	}
	return strings.Join(parts, " && ")
}

// RouteName returns the route that is named, or else the usual one.
func (f Feature) RouteName() string { return cmp.Or(f.Route, "feature") }

// Features reads the list, which is empty if there is none.
func (p *Project) Features() ([]Feature, error) {
	content, err := p.Read(ListFile)
	if err != nil {
		return nil, err
	}
	return ParseFeatures(content)
}

// ParseFeatures reads a list. It is lenient about types, as other tools write these lists too.
func ParseFeatures(data []byte) (features []Feature, err error) {
	bad := func(format string, args ...any) error { return fault.BadList.New(Edit(ListFile), format, args...) }
	text, err := textfile.Decode(data)
	switch {
	case err != nil:
		return nil, bad("%s %v", ListFile, err)
	case strings.TrimSpace(text) == "":
		return nil, nil
	}
	if err := jsonfile.Check(text); err != nil {
		return nil, bad("%s: %v", ListFile, err)
	}
	list := gjson.Get(text, "features")
	if !list.IsArray() {
		return nil, bad(`%s must be of the form {"features": [...]}`, ListFile)
	}
	entries := list.Array()
	features, seen := make([]Feature, 0, len(entries)), make(map[string]bool, len(entries))
	for i, entry := range entries {
		f := parseFeature(entry)
		if f.ID == "" {
			return nil, bad("%s: feature number %d has no id", ListFile, i+1)
		} else if seen[strings.ToLower(f.ID)] {
			return nil, bad("%s: the id %s is used twice", ListFile, f.ID)
		}
		features, seen[strings.ToLower(f.ID)] = append(features, f), true
	}
	return features, nil
}

func parseFeature(entry gjson.Result) Feature {
	f := Feature{Status: NotStarted, Verification: []string{}, Evidence: []string{}, Notes: []string{}}
	entry.ForEach(func(key, value gjson.Result) bool {
		switch strings.ToLower(key.Str) {
		case "id":
			f.ID = strings.TrimSpace(value.String())
		case "priority":
			f.Priority = int(value.Int())
		case "area":
			f.Area = value.String()
		case "title":
			f.Title = value.String()
		case "user_visible_behavior":
			f.Behavior = value.String()
		case "status":
			f.Status = cmp.Or(strings.ToLower(strings.TrimSpace(value.String())), NotStarted)
		case "route":
			f.Route = value.String()
		case "verification":
			f.Verification = texts(value)
		case "evidence":
			f.Evidence = texts(value)
		case "notes":
			f.Notes = texts(value)
		case "paths":
			f.Paths = texts(value)
		}
		return true
	})
	return f
}

func texts(list gjson.Result) []string {
	all := []string{}
	for _, item := range list.Array() {
		if text := strings.TrimSpace(item.String()); text != "" {
			all = append(all, text)
		}
	}
	return all
}

// Index returns the place of an id, in any case, or -1.
func Index(features []Feature, id string) int {
	return slices.IndexFunc(features, func(f Feature) bool { return strings.EqualFold(f.ID, strings.TrimSpace(id)) })
}

// Find returns the feature with an id.
func Find(features []Feature, id string) (Feature, error) {
	if i := Index(features, id); i >= 0 {
		return features[i], nil
	}
	return Feature{}, fmt.Errorf("%s has no feature %q; tenon gov feature list shows them", ListFile, id)
}
