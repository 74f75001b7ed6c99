package digest

import (
	"strings"

	"tenon/internal/memory"
	"tenon/internal/page"
)

// Markdown returns the digest as one document, in which all that a record says is plain text.
func (d Digest) Markdown() string {
	blocks := []string{"# Memory of " + page.Plain(d.Project), memory.Tally(d.Records) + ". " + d.Coverage.Summary() + ". " + caveat}
	for _, s := range d.sections() {
		blocks = append(blocks, "## "+s.title)
		for _, r := range s.records {
			blocks = append(blocks, d.recordBlocks(r)...)
		}
	}
	return strings.Join(blocks, "\n\n")
}

func (d Digest) recordBlocks(r memory.Checked) []string {
	blocks := []string{"### " + page.Plain(r.Name+" ("+r.Label()+")"), page.Plain(r.Text)}
	if area := d.area(r.Name); r.Kind == "subsystem" {
		blocks = append(blocks, area.Progress()+".")
	}
	for _, fact := range r.Facts() {
		blocks = append(blocks, page.Plain(fact))
	}
	for _, s := range r.Spans {
		blocks = append(blocks, page.Plain(s.String())+":", page.Fenced(string(s.Text)))
	}
	for _, change := range r.Changes {
		blocks = append(blocks, "Stale:", page.Fenced(change))
	}
	return blocks
}
