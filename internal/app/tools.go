package app

import (
	"slices"

	"tenon/internal/checkpoint"
	"tenon/internal/extend/skill"
	"tenon/internal/policy"
	"tenon/internal/review"
	"tenon/internal/sandbox"
	"tenon/internal/session"
	"tenon/internal/tools/control"
	"tenon/internal/tools/files"
	"tenon/internal/tools/search"
	"tenon/internal/tools/shell"
	"tenon/internal/tools/web"
	"tenon/internal/workspace"
	"tenon/tool"
)

// startRunner makes what runs commands and watches their work.
func (a *assembly) startRunner() {
	a.runner = sandbox.New(sandbox.Options{
		Places: a.policy.Places, Env: a.commandEnv(), Saved: a.log.Blobs.Path("displaced"),
		Redact: func(output string) string {
			a.secrets.Refresh()
			return a.secrets.Redact(output)
		},
	})
	a.shell = &shell.Shell{Runner: a.runner, Blobs: a.log.Blobs, PageBytes: func() int { return a.now().pageBytes() / 2 }}
	store := a.Checkpoints()
	a.tracker = &checkpoint.Tracker{Log: a.log, Store: store, Watcher: a.Workspace.Watch(store.Keep, a.policy.Places.Own...), Busy: a.runner.Busy}
	if len(a.policy.Protect) > 0 {
		a.tracker.Protects, a.tracker.Watcher.Also = a.policy.Protects, a.policy.ProtectedFiles
	}
}

// equip makes the toolbox.
func (a *assembly) equip() {
	a.policy.Readable = []string{a.Resolve(string(a.log.Blobs)), a.worktrees().PatchesOf(a.log.ID)}
	a.policy.Readable = append(a.policy.Readable, a.Resolve(a.Folders.Skills()), a.Resolve(a.Folders.Bundles()))
	a.policy.Fetched, a.policy.Approved = a.taint.Repeats, func() []policy.Rule { return a.Approved(a.root.log.ID) }
	guard := &session.Guard{Policy: a.policy, Consent: a.Consent, Level: a.level, Questions: a.questions}
	if a.Settings.ApprovalReviewer {
		guard.Reviewer = review.Approver{Model: a.approver, Record: a.log.Append, Request: &a.root.request}.Approves
	}
	a.toolbox = &session.Toolbox{
		Hooks: a.hooks, Guard: guard, Secrets: &a.secrets, Tracker: a.tracker, Check: a.Settings.Check, Runner: a.runner, PageBytes: a.pageBytes() / 2,
	}
	a.notes = a.remembering()
	common, rare := slices.DeleteFunc(a.commonTools(), a.lacks), slices.DeleteFunc(a.rareTools(), func(r session.Rare) bool { return a.lacks(r) })
	for ; a.Only != nil && len(rare) > 0; rare = rare[1:] {
		common = append(common, rare[0].Tool)
	}
	a.shelve()
	a.toolbox.Offer(append(common, a.ownTools(common, rare)...), rare)
	a.rig.Tools = a.toolbox
}

// lacks reports whether the options, or a child's definition, leave a tool out.
func (a *assembly) lacks(t tool.Tool) bool {
	return leftOut(a.Only, t) || leftOut(a.child.Tools, t)
}

func leftOut(only []string, t tool.Tool) bool {
	return only != nil && !slices.Contains(only, t.Spec().Name) && t.Spec().Name != "give_up"
}

// pageBytes is the most text that one result may hold: about an eighth of the window.
func (a *assembly) pageBytes() int {
	if !a.on("clip") {
		return max(4*a.Connection.Window, 32_000)
	}
	return min(max(a.Connection.Window/2, 4_000), 32_000)
}

func (s *Site) keep(data []byte) error { return s.Checkpoints().Keep(workspace.BlobID(data), data) }

func (a *assembly) fileOptions() files.Options {
	return files.Options{Dir: a.Workspace.Dir, Home: a.Folders.Home, PageBytes: a.pageBytes(), Seen: a.seen.ID, Committed: a.Workspace.Committed, Keep: a.keep}
}

func (a *assembly) commonTools() []tool.Tool {
	onFiles := a.fileOptions()
	onTree := search.Options{Workspace: a.Workspace, Home: a.Folders.Home, Hides: a.policy.Hides, Redact: a.secrets.Redact, PageBytes: a.pageBytes()}
	inCode := onTree
	if a.notes != nil {
		inCode.Hides = func(path string) bool { return a.policy.Hides(path) || a.notes.InStore(path) }
	}
	tools := []tool.Tool{
		files.Read(onFiles), files.Write(onFiles), files.Edit(onFiles),
		search.Grep(inCode), search.Glob(onTree), a.shell.Sh(), a.shell.Job(), control.GiveUp(),
	}
	if a.notes != nil {
		tools[0] = a.notes.OnRead(tools[0])
	}
	if a.Connection.Patches {
		tools = append(tools, files.ApplyPatch(onFiles))
	}
	return tools
}

// rareTools gives no hint for a tool that could only say why it does not work.
func (a *assembly) rareTools() []session.Rare {
	searcher := web.Searcher{SearXNG: a.Settings.Web.SearXNG, Tavily: a.Settings.Web.Tavily, Key: a.searchKey}
	ask, websearch := session.Rare{Tool: control.Ask(nil)}, session.Rare{Tool: searcher.Tool()}
	if a.questions != nil && a.parent == nil {
		ask = session.Rare{Tool: control.Ask(a.questions.Ask), Hint: "the user"}
	}
	if searcher.Ready() {
		websearch.Hint = "query"
	}
	rare := []session.Rare{
		{Tool: control.Todo(a.log.Append), Hint: "a task list for long work"}, ask,
		{Tool: web.Fetcher{Clear: a.toolbox.Guard.ClearHost, PageBytes: a.pageBytes()}.Tool(), Hint: "url"}, websearch,
	}
	if a.notes != nil {
		rare = append(rare, session.Rare{Tool: a.notes.RecallTool(), Hint: "query, path or name"},
			session.Rare{Tool: a.notes.Remember(), Hint: "text, cites: [{at: PATH:FROM-TO}]"})
	}
	if loader, some := skill.Tool(a.skills); some {
		rare = append(rare, session.Rare{Tool: loader, Hint: "name"})
	}
	if a.delegator != nil {
		rare = append(rare, session.Rare{Tool: a.delegator.Tool(), Hint: "a wide search or other task, to a subagent"},
			session.Rare{Tool: control.ListSessions(peers{a}), Hint: "this project's"}, session.Rare{Tool: control.SendNote(peers{a}), Hint: "to one"})
	}
	return rare
}
