package acp

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"tenon/internal/clip"
	"tenon/internal/page"
	"tenon/internal/transcript"
)

// A row is a tool call as the editor has it.
type row struct {
	id sdk.ToolCallId
	transcript.Call
}

// showRows sends what has changed of a block's calls, and reports whether more can come.
func (v *view) showRows(b *transcript.Block) (changing bool) {
	if card := b.Card; b.Kind == transcript.Agent {
		v.showRow(b, transcript.Call{Name: "delegate", Title: card.Name + ": " + b.Text, Running: card.Running, Failed: !card.Finished, Output: card.Report})
		return card.Running
	}
	for _, c := range b.Calls {
		v.showRow(c, *c)
		changing = changing || c.Running
	}
	return changing || b.Kind == transcript.Looks && b == v.Blocks[len(v.Blocks)-1]
}

// showRow starts or updates the row that key stands for.
func (v *view) showRow(key any, c transcript.Call) sdk.ToolCallId {
	r, known := v.rows[key]
	if known && r.Call == c {
		return r.id
	}
	status := sdk.ToolCallStatusCompleted
	if c.Running {
		status = sdk.ToolCallStatusInProgress
	} else if c.Failed {
		status = sdk.ToolCallStatusFailed
	}
	content, locations := v.content(c)
	if known {
		r.Call = c
		v.send(sdk.UpdateToolCall(r.id, sdk.WithUpdateStatus(status), sdk.WithUpdateContent(content), sdk.WithUpdateLocations(locations)))
		return r.id
	}
	r = &row{sdk.ToolCallId(fmt.Sprint("call-", len(v.rows)+1)), c}
	v.rows[key], v.speaker = r, transcript.Action
	v.send(sdk.SessionUpdate{ToolCall: &sdk.SessionUpdateToolCall{
		ToolCallId: r.id, Title: title(c), Kind: kindOf(c.Name), Status: status, Content: content, Locations: locations,
	}})
	return r.id
}

func title(c transcript.Call) string {
	if c.Name == "sh" || c.Name == "!" {
		return cmp.Or(clip.Line(c.Title, 200), c.Name)
	}
	return clip.Line(c.Name+" "+c.Title, 200)
}

func kindOf(tool string) sdk.ToolKind {
	switch tool {
	case "read":
		return sdk.ToolKindRead
	case "write", "edit", "apply_patch":
		return sdk.ToolKindEdit
	case "grep", "glob", "recall":
		return sdk.ToolKindSearch
	case "sh", "job", "verify", "!":
		return sdk.ToolKindExecute
	case "fetch", "web_search":
		return sdk.ToolKindFetch
	case "delegate":
		return sdk.ToolKindThink
	}
	return sdk.ToolKindOther
}

// content returns what a call changed, or else its output, and the places that it touched.
func (v *view) content(c transcript.Call) (content []sdk.ToolCallContent, locations []sdk.ToolCallLocation) {
	for _, h := range hunks(c.Diff) {
		// A diff drops the slash of an absolute path, which the title keeps.
		if strings.Contains(", "+c.Title+", ", ", /"+h.name+", ") {
			h.name = "/" + h.name
		}
		diff := sdk.ToolDiffContent(v.absolute(h.name), h.after)
		if !h.created {
			diff.Diff.OldText = &h.before
		}
		content, locations = append(content, diff), append(locations, sdk.ToolCallLocation{Path: diff.Diff.Path, Line: &h.line})
	}
	if text := cmp.Or(c.Diff, c.Output); content == nil && strings.TrimSpace(text) != "" {
		content = append(content, sdk.ToolContent(sdk.TextBlock(page.Fenced(text))))
	}
	if locations == nil && c.Title != "" && slices.Contains([]string{"read", "write", "edit"}, c.Name) {
		locations = append(locations, sdk.ToolCallLocation{Path: v.absolute(c.Title)})
	}
	return content, locations
}

func (v *view) absolute(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(cmp.Or(v.Setup.Dir, v.dir), name)
}
