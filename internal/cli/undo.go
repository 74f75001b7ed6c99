package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"tenon/internal/app"
	"tenon/internal/checkpoint"
	"tenon/internal/journal"
)

type undoOptions struct {
	session    string
	request    checkpoint.Request
	redo, list bool
}

func newUndo(sys System) *cobra.Command {
	var o undoOptions
	cmd := &cobra.Command{
		Use:     "undo",
		Short:   "Take back the last turn's files and conversation",
		Example: "  tenon undo\n  tenon undo --to 2 --files\n  tenon undo --redo",
		Args:    cobra.NoArgs,
	}
	atSite(sys, cmd, func(site *app.Site, out report, _ []string) error {
		if !cmd.Flags().Changed("to") {
			o.request.To = checkpoint.LastTurn
		} else if o.request.To < 0 {
			return errors.New("--to takes the number of a turn, or 0 for the start; see tenon undo --list")
		}
		return o.run(cmd.Context(), site, out)
	})
	flags := cmd.Flags()
	flags.StringVar(&o.session, "session", "", "the session whose `ID` starts so (default: this folder's latest)")
	flags.IntVar(&o.request.To, "to", 0, "go back to the end of turn `N`; 0 is the start")
	flags.BoolVar(&o.request.Files, "files", false, "take back only the files")
	flags.BoolVar(&o.request.Conversation, "conversation", false, "take back only the conversation")
	flags.BoolVar(&o.redo, "redo", false, "take the last undo back")
	flags.BoolVar(&o.list, "list", false, "list the turns, and change nothing")
	for _, name := range []string{"to", "files", "conversation"} {
		cmd.MarkFlagsMutuallyExclusive("redo", "list", name)
	}
	return cmd
}

// findSession returns id, or else the latest session of the working folder or of one above it.
func findSession(site *app.Site, id string) (journal.Store, string, error) {
	store := journal.Store(site.Folders.Sessions())
	for dir := site.Workspace.Dir; id == ""; dir = filepath.Dir(dir) {
		var err error
		if id, err = store.Latest(dir); err != nil && dir == site.Workspace.Root {
			return store, "", fmt.Errorf("%w; name one with --session ID", err)
		}
	}
	return store, id, nil
}

func (o undoOptions) run(ctx context.Context, site *app.Site, out report) error {
	store, id, err := findSession(site, o.session)
	if err != nil {
		return err
	}
	if o.list {
		return listTurns(store, id, out)
	}
	if reader, err := store.Reader(id); err == nil {
		site.Registry().Release(ctx, reader.ID)
	}
	log, damage, err := store.Open(id)
	if err != nil {
		return err
	}
	defer log.Close()
	if damage != "" {
		out.warn("%s", damage)
	}
	for _, note := range site.Checkpoints().Sweep(ctx, site.Workspace, log) {
		out.warn("%s", note)
	}
	if !o.request.Files && !o.request.Conversation {
		o.request.Files, o.request.Conversation = true, true
	}
	var done checkpoint.Report
	if o.redo {
		done, err = site.Checkpoints().Redo(log)
	} else {
		done, err = site.Checkpoints().Undo(ctx, site.Workspace, site.Sessions(), log, o.request)
	}
	if err != nil {
		reportError(out.System, out.json, fmt.Sprintf("%v in session %s", err, log.ID))
		return exit(exitNotDone)
	}
	if err := out.print(done, describeUndo(site.Workspace.Dir, log.ID, done)...); err != nil || len(done.Left) == 0 {
		return err
	}
	return exit(exitNotDone)
}

func describeUndo(dir, session string, r checkpoint.Report) (lines []string) {
	verb := map[bool]string{false: "Undid", true: "Redid"}[r.Redo]
	describe := func(what string, turns []int) {
		if len(turns) > 0 {
			lines = append(lines, fmt.Sprintf("%s the %s of turn %s in session %s.", verb, what, strings.Trim(fmt.Sprint(turns), "[]"), session))
		}
	}
	describe("conversation", r.Conversation)
	describe("files", r.Files)
	return append(lines, r.Details(dir)...)
}

func listTurns(store journal.Store, id string, out report) error {
	events, err := store.Read(id)
	if err != nil {
		return err
	}
	timeline := checkpoint.Fold(events)
	return out.print(append([]*checkpoint.Turn{}, timeline.Turns...), timeline.Lines()...)
}
