package mcpserver

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tenon/event"
	"tenon/internal/clip"
	"tenon/internal/memory"
	"tenon/internal/tools/files"
	"tenon/internal/tools/search"
	"tenon/tool"
)

// pageBytes bounds a result, below the size at which clients cut one.
const pageBytes = 24_000

// An effect is what a tool does besides answering. None deletes anything or leaves the machine.
type effect int

const (
	reads effect = iota
	// marks writes what is the same however often it is called.
	marks
	writes
)

// An offer is a tool as a client sees it.
type offer struct {
	name, title string
	effect      effect
	description string
	tool.Tool
}

func (p *project) offers() []offer {
	hides := func(path string) bool { return p.memory.Hides(path) || p.memory.InStore(path) }
	tree := search.Options{Workspace: p.memory.Workspace, Hides: hides, Redact: p.memory.Redact, PageBytes: pageBytes}
	notes := &memory.Tools{Memory: &p.memory, PageBytes: pageBytes}
	read := notes.OnRead(files.Read(files.Options{Dir: p.Root, PageBytes: pageBytes, Seen: p.seenID}))
	grep, glob := search.Grep(tree), search.Glob(tree)
	return []offer{
		{"get_project_info", "Show the binding", reads, "Say which repository this server is bound to, and where its records are kept.", answer(p.info)},
		{"get_overview", "Show the memory's index", reads, "Give a small index of the memory: standing notes, and the names of records.", answer(p.overview)},
		{"recall", "Recall records", reads, memory.RecallDescription, notes.RecallTool()},
		{"remember", "Write a record", writes, memory.RememberDescription, answer(p.remember)},
		{"list_records", "List records", reads, "List the records by name, with their status as it is now.", answer(p.list)},
		{"check_memory", "Find stale records", reads, "Check all evidence, and say which records are stale and what has changed. To renew one, read the code and remember it again under its name.", answer(p.checkMemory)},
		{"get_history", "Show a record's history", reads, "Give what a record said before it was replaced.", answer(p.history)},
		{"get_survey_method", "Show how to survey", reads, "Say how to map a codebase into records.", answer(method)},
		{"get_coverage", "Show a survey's progress", reads, "Say how much of each subsystem has been read with read_file, and which files are in none. A file that has changed since is unread.", answer(p.coverage)},
		{"read_file", "Read a file", marks, read.Spec().Description + " A file that is read whole counts in the coverage of its subsystem.", read},
		{"list_files", "List files", reads, glob.Spec().Description, glob},
		{"search_code", "Search the code", reads, grep.Spec().Description, grep},
	}
}

func (o offer) describe() *mcp.Tool {
	return &mcp.Tool{
		Name: o.name, Title: o.title, Description: o.description, InputSchema: o.Spec().Schema,
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: o.effect == reads, IdempotentHint: o.effect != writes, DestructiveHint: new(false), OpenWorldHint: new(false)},
	}
}

// answer makes a tool of a function whose arguments are the fields of A.
func answer[A any](run func(context.Context, A) (string, error)) tool.Tool {
	return tool.New("the tool", "", func(a A) (tool.Action, error) {
		return tool.Action{Run: func(ctx context.Context) (event.Output, error) {
			text, err := run(ctx, a)
			return event.Output{Text: clip.Output([]byte(text), pageBytes, false)}, err
		}}, nil
	})
}

func (p *project) info(context.Context, struct{}) (string, error) {
	info := struct {
		Binding
		Git      bool     `json:"git"`
		Head     string   `json:"head,omitempty"`
		Store    string   `json:"store,omitempty"`
		Version  string   `json:"version"`
		Warnings []string `json:"warnings,omitempty"`
	}{Binding: p.Binding, Git: p.site.Workspace.Repo, Head: p.site.Workspace.Head(), Version: p.options.Version, Warnings: p.site.Warnings}
	var err error
	if info.Store, err = p.site.MemoryStore(); err != nil {
		info.Warnings = append([]string{err.Error()}, info.Warnings...)
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(info)
	return text.String(), err
}
