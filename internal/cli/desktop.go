package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tenon/event"
	"tenon/internal/app"
	"tenon/internal/desktop"
	"tenon/internal/loopback"
)

const (
	// pickPatience ends a picker whose page was closed, which its server cannot see.
	pickPatience = 30 * time.Minute
	mostOffered  = 30
)

func newDesktop(sys System) *cobra.Command {
	cmd := &cobra.Command{
		Use: "desktop", Short: "Send selected text to your sessions from any program", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(
		newEntryCommand(sys, "install", "Add Send to Tenon to your desktop's menus", desktop.Entry.Install),
		newEntryCommand(sys, "uninstall", "Remove what install wrote", desktop.Entry.Uninstall),
		newPick(sys))
	return cmd
}

func newEntryCommand(sys System, verb, short string, act func(desktop.Entry, bool) ([]desktop.Change, error)) *cobra.Command {
	var dryRun bool
	out := report{System: sys}
	cmd := &cobra.Command{Use: verb, Short: short, Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
		program, err := os.Executable()
		if err != nil {
			return err
		}
		entry, err := desktop.Env(sys.Env).EntryFor(runtime.GOOS, program)
		if err != nil {
			return err
		}
		changes, err := act(entry, dryRun)
		if err != nil {
			return err
		}
		lines := changeLines(changes, dryRun)
		if verb == "install" && runtime.GOOS == "darwin" {
			lines = append(lines, "For a hotkey, see System Settings > Keyboard > Keyboard Shortcuts > Services > Text.")
		} else if verb == "install" {
			lines = append(lines, "For a hotkey, bind this in your desktop's keyboard settings:", "  "+entry.Command)
		}
		return out.print(map[string]any{"changes": append([]desktop.Change{}, changes...), "command": entry.Command, "dry_run": dryRun}, lines...)
	}}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only say what would change")
	cmd.Flags().BoolVar(&out.json, "json", false, "print JSON")
	return cmd
}

func changeLines(changes []desktop.Change, dryRun bool) (lines []string) {
	for _, c := range changes {
		switch {
		case c.Do == "keep":
			lines = append(lines, "Kept "+c.Path+", which Tenon did not write.")
		case dryRun:
			lines = append(lines, "Would "+c.Do+" "+c.Path)
		default:
			lines = append(lines, map[string]string{"write": "Wrote ", "remove": "Removed "}[c.Do]+c.Path)
		}
	}
	if lines == nil {
		return []string{"Nothing to change."}
	}
	return lines
}

func newPick(sys System) *cobra.Command {
	var stdin, clipboard bool
	cmd := &cobra.Command{Use: "pick", Short: "Open the page that sends the selected text, or else the clipboard", Args: cobra.NoArgs}
	atSite(sys, cmd, func(site *app.Site, out report, _ []string) (err error) {
		ctx := cmd.Context()
		picker := &desktop.Picker{Deliver: func(id string, p desktop.Parcel) error { return deliver(ctx, site, id, p) }}
		if stdin {
			picker.Text, err = readStdin(ctx, sys, true)
		} else {
			picker.Text, err = desktop.Env(sys.Env).Text(ctx, clipboard)
		}
		// A menu shows no stderr, so problems go on the page.
		if err = errors.Join(err, offer(site, picker)); err != nil {
			picker.Problems = strings.Split(err.Error(), "\n")
		}
		return pick(ctx, site, picker, out)
	})
	cmd.Flags().BoolVar(&clipboard, "clipboard", false, "take the clipboard, even if text is selected")
	cmd.Flags().BoolVar(&stdin, "stdin", false, "take the text that is piped in")
	cmd.MarkFlagsMutuallyExclusive("clipboard", "stdin")
	return cmd
}

// offer lists the live sessions of every project, and then the latest.
func offer(site *app.Site, picker *desktop.Picker) error {
	listed, err := site.List(true)
	listed = slices.DeleteFunc(listed, func(l app.Listed) bool { return l.Parent != "" })
	slices.SortStableFunc(listed, func(a, b app.Listed) int { return cmp.Compare(min(1, len(b.State)), min(1, len(a.State))) })
	for _, l := range listed[:min(len(listed), mostOffered)] {
		where := filepath.Base(l.Dir) + " · " + l.Updated.Format("Jan 2, 15:04")
		picker.Sessions = append(picker.Sessions, desktop.Session{ID: l.ID, Title: l.Title, Where: where, State: l.State})
	}
	return err
}

func pick(ctx context.Context, site *app.Site, picker *desktop.Picker, out report) error {
	at, err := loopback.Listen(0)
	if err != nil {
		return err
	}
	out.warn("choose at %s", at.Address())
	remove, err := at.Open(site.Folders.Live(), out.Env)
	defer remove()
	if err != nil {
		out.warn("%v; open the address yourself", err)
	}
	ctx, cancel := context.WithTimeout(ctx, pickPatience)
	defer cancel()
	sent := picker.Run(ctx, at)
	if sent == nil {
		return out.verdict(false, []string{}, "Nothing was sent.")
	}
	return out.print(sent, "Sent to "+strings.Join(sent, ", ")+".")
}

// deliver does what tenon send or tenon note does.
func deliver(ctx context.Context, site *app.Site, id string, parcel desktop.Parcel) error {
	p := about(parcel.Text, parcel.Question)
	if parcel.Note {
		return site.Note(ctx, id, event.Note{Source: "the desktop", Text: p.Text})
	}
	c, err := joinElsewhere(ctx, site, id)
	if err != nil {
		return err
	}
	_, err = c.Send(ctx, p)
	return errors.Join(err, c.Close())
}
