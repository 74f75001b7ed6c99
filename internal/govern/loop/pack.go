// Package loop runs recurring work under a contract, once for each approval. It schedules nothing.
package loop

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"tenon/internal/govern"
	"tenon/internal/govern/ledger"
	packs "tenon/workflow-packs"
)

// Folder holds a project's packs.
const Folder = "workflow-packs"

const packSuffix = ".pack.json"

// A Contract says what a loop is for, what it runs, and where it must stop.
type Contract struct {
	ID   string `json:"id"`
	Goal string `json:"goal"`
	// HardStops are words for the reviewer, who holds the command against them.
	HardStops []string `json:"hardStops"`
	Budget    struct {
		MaxSeconds    int `json:"maxSeconds"`
		MaxRunsPerDay int `json:"maxRunsPerDay,omitempty"`
	} `json:"budget"`
	Governed struct {
		Command string `json:"command"`
		// Writes are the paths that the command may change.
		Writes []string `json:"writes"`
	} `json:"governed"`

	File string `json:"file"`
	// Digest covers each field of the contract, unknown ones too, and not its layout.
	Digest string `json:"digest"`
}

// Lines spells the contract for a person.
func (c Contract) Lines() []string {
	return []string{
		fmt.Sprintf("%s (%.12s): %s", c.ID, c.Digest, c.Goal), "command: " + c.Governed.Command,
		"hard stops: " + strings.Join(c.HardStops, "; "), "may change: " + cmp.Or(strings.Join(c.Governed.Writes, ", "), "nothing"),
		fmt.Sprintf("time limit: %d s", c.Budget.MaxSeconds),
	}
}

// Read returns the contracts of a pack. One that comes with Tenon stands in for a missing file of its name in Folder.
func Read(p *govern.Project, file string) (contracts []Contract, err error) {
	contents, err := ledger.Disk("").Read(p.Path(file))
	if err != nil {
		return nil, err
	}
	data := contents[0]
	if data == nil {
		if data, err = packs.Files.ReadFile(strings.TrimPrefix(file, Folder+"/")); err != nil {
			return nil, fmt.Errorf("there is no pack %s; tenon gov loop recommend lists them", file)
		}
	}
	var pack struct{ Contracts []json.RawMessage }
	if err := govern.Decode(file, data, &pack); err != nil {
		return nil, err
	} else if len(pack.Contracts) == 0 {
		return nil, fmt.Errorf(`%s must be of the form {"contracts": [...]}`, file)
	}
	for i, raw := range pack.Contracts {
		c, err := parse(file, raw)
		if err == nil && slices.ContainsFunc(contracts, func(other Contract) bool { return strings.EqualFold(other.ID, c.ID) }) {
			err = errors.New("has the id of an earlier one")
		}
		if err != nil {
			return nil, fmt.Errorf("%s: contract number %d %w", file, i+1, err)
		}
		contracts = append(contracts, c)
	}
	return contracts, nil
}

func parse(file string, raw json.RawMessage) (c Contract, err error) {
	var whole any
	if err := errors.Join(govern.Decode("is wrong", raw, &c), json.Unmarshal(raw, &whole)); err != nil {
		return c, err
	}
	// The known fields are hashed too, as they are read in any letter case and order.
	c.File, c.Digest = "", ""
	c.File, c.Digest = file, ledger.Digest([]byte(govern.JSON([]any{whole, c})))
	const week = 7 * 24 * 60 * 60
	switch {
	case c.ID == "" || strings.TrimSpace(c.Goal) == "":
		err = errors.New("needs an id and a goal")
	case len(c.HardStops) == 0:
		err = errors.New("needs hardStops: a list of what it must never do")
	case c.Budget.MaxSeconds <= 0 || c.Budget.MaxSeconds > week || c.Budget.MaxRunsPerDay < 0:
		err = errors.New("needs a budget with maxSeconds, of up to a week")
	case strings.TrimSpace(c.Governed.Command) == "":
		err = errors.New("needs governed.command")
	}
	return c, err
}

// Find returns a contract of a pack. The id may be "" if there is only one.
func Find(p *govern.Project, file, id string) (Contract, error) {
	contracts, err := Read(p, file)
	if err != nil {
		return Contract{}, err
	}
	var ids []string
	for _, c := range contracts {
		if ids = append(ids, c.ID); c.ID == id || id == "" && len(contracts) == 1 {
			return c, nil
		}
	}
	return Contract{}, fmt.Errorf("name one of the contracts of %s with --contract: %s", file, strings.Join(ids, ", "))
}

// A Match is a contract with how well it fits a goal.
type Match struct {
	Contract
	// Score is the share of the goal's words that the contract has.
	Score float64 `json:"score"`
}

// Recommend ranks the project's contracts and Tenon's own. It passes over the packs that it cannot read, and says why.
func Recommend(p *govern.Project, goal string) (matches []Match, unread []error) {
	own, err := p.Files.Names(Folder)
	if err != nil {
		unread = append(unread, err)
	}
	shipped, _ := fs.Glob(packs.Files, "*") // the pattern is good
	wanted := stems(goal)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(append(own, shipped...)))) {
		if !strings.HasSuffix(name, packSuffix) {
			continue
		}
		contracts, err := Read(p, path.Join(Folder, name))
		if err != nil {
			unread = append(unread, err)
		}
		for _, c := range contracts {
			has := stems(c.ID + " " + c.Goal)
			lacks := slices.DeleteFunc(slices.Clone(wanted), func(word string) bool { return slices.Contains(has, word) })
			matches = append(matches, Match{c, float64(len(wanted)-len(lacks)) / float64(max(1, len(wanted)))})
		}
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(b.Score, a.Score) })
	return matches, unread
}

// stems takes words to be the same if their first five letters are, less a plural's s.
func stems(text string) (found []string) {
	for _, word := range strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if !slices.Contains(strings.Fields("a an and each for in of on our the to with"), word) {
			found = append(found, fmt.Sprintf("%.5s", strings.TrimSuffix(word, "s")))
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}
