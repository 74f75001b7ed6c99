package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tenon/event"
	"tenon/internal/app"
	"tenon/internal/clip"
	"tenon/internal/config"
	"tenon/internal/journal"
	"tenon/internal/transcript"
	"tenon/internal/worker"
)

func newSessions(sys System) *cobra.Command {
	cmd := group("sessions", "List, show, stop and delete sessions")
	each := func(use, short, done string, act func(context.Context, *app.Site, string) error) (sub *cobra.Command) {
		return siteCommand(sys, use, short, cobra.MinimumNArgs(1), func(site *app.Site, out report, prefixes []string) error {
			return forEach(site, out, prefixes, done, func(id string) error { return act(sub.Context(), site, id) })
		})
	}
	cmd.AddCommand(newList(sys), siteCommand(sys, "show ID", "Print a session's transcript", cobra.ExactArgs(1), showSession),
		each("stop ID...", "End a session's turn, jobs and worker", "Stopped", stopSession),
		each("delete ID...", "Delete a session for good; the files that it changed stay", "Deleted", deleteSession), newPrune(sys))
	return cmd
}

// forEach finds all sessions before it acts on any, and goes on after a failure.
func forEach(site *app.Site, out report, prefixes []string, done string, act func(id string) error) error {
	var ids []string
	for _, prefix := range prefixes {
		reader, err := site.Sessions().Reader(prefix)
		if err != nil {
			return err
		} else if !slices.Contains(ids, reader.ID) {
			ids = append(ids, reader.ID)
		}
	}
	type outcome struct {
		ID    string `json:"id"`
		Error string `json:"error,omitempty"`
	}
	var outcomes []outcome
	var lines []string
	code := exitDone
	for _, id := range ids {
		o := outcome{ID: id}
		if err := act(id); err != nil {
			o.Error, code = err.Error(), exitNotDone
			out.warn("%s: %v", id, err)
		} else if done != "" {
			lines = append(lines, done+" "+id+".")
		}
		outcomes = append(outcomes, o)
	}
	return cmp.Or(out.print(outcomes, lines...), error(exit(code)))
}

func newList(sys System) *cobra.Command {
	var live bool
	var scope, format string
	cmd := &cobra.Command{Use: "list [WORD...]", Short: "List sessions, the newest first; words search their titles"}
	atSite(sys, cmd, func(site *app.Site, out report, words []string) error {
		if !slices.Contains([]string{"project", "all"}, scope) || !slices.Contains([]string{"text", "tsv", "json"}, format) {
			return errors.New("--scope is project or all, and --format is text, tsv or json")
		}
		listed, err := site.List(scope == "all")
		if err != nil {
			return err
		}
		listed = slices.DeleteFunc(listed, func(l app.Listed) bool {
			lacks := func(word string) bool { return !strings.Contains(strings.ToLower(l.Title), strings.ToLower(word)) }
			return live && l.State == "" || slices.ContainsFunc(words, lacks)
		})
		if out.json = out.json || format == "json"; out.json || len(listed) == 0 {
			if !out.json && format == "text" {
				out.warn("no sessions")
			}
			return out.print(listed)
		}
		lines := make([]string, len(listed))
		for i, l := range listed {
			if lines[i] = l.Describe(scope == "all"); format == "text" {
				lines[i] = strings.Replace(lines[i], "\t", "  ", 1)
			}
		}
		return out.print(nil, strings.Join(lines, "\n"))
	})
	cmd.Flags().BoolVar(&live, "live", false, "only those that a process has open")
	cmd.Flags().StringVar(&scope, "scope", "project", "`project` or all")
	cmd.Flags().StringVar(&format, "format", "text", "`text`, tsv or json")
	return cmd
}

func showSession(site *app.Site, out report, args []string) error {
	reader, err := site.Sessions().Reader(args[0])
	if err != nil {
		return err
	}
	held := reader.Held()
	events, err := reader.More()
	if err != nil {
		return err
	}
	var t transcript.Transcript
	for _, e := range append(slices.Clip(events), event.Event{Body: event.Live{Busy: held}}) {
		t.Apply(e)
	}
	return out.print(events, t.Plain(), "", "Session "+reader.ID+": "+t.Recap())
}

func stopSession(ctx context.Context, site *app.Site, id string) error {
	if client := site.Registry().Find(id); client != nil {
		client.Stop(ctx, worker.Now)
	} else if reader, err := site.Sessions().Reader(id); err != nil || reader.Held() {
		return cmp.Or(err, errors.New("a process that does not share it has it open; end that"))
	}
	return nil
}

func deleteSession(ctx context.Context, site *app.Site, id string) error {
	site.Registry().Release(ctx, id)
	return site.Sessions().Delete(id)
}

func newPrune(sys System) *cobra.Command {
	var dryRun bool
	var older string
	cmd := &cobra.Command{Use: "prune", Short: "Delete the sessions of all projects that are past the retention", Args: cobra.NoArgs}
	atSite(sys, cmd, func(site *app.Site, out report, _ []string) error {
		err := site.Configure()
		age := site.Settings.Retention
		if older != "" && err == nil {
			age, err = config.ParseDuration(older)
		}
		if err != nil {
			return err
		}
		if age == 0 {
			return out.print([]journal.Entry{}, "No retention is set, so nothing is deleted. Pass --older-than 90d, or use: tenon settings set retention 90d")
		}
		pruned, err := site.Prune(age, dryRun)
		var lines []string
		for _, l := range pruned {
			lines = append(lines, strings.Replace(l.Describe(true), "\t", "  ", 1))
		}
		verb := map[bool]string{false: "Deleted", true: "Would delete"}[dryRun]
		return errors.Join(err, out.print(pruned, append(lines, fmt.Sprintf("%s %s.", verb, clip.Count(len(pruned), "session")))...))
	})
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only say which")
	cmd.Flags().StringVar(&older, "older-than", "", "take this `TIME`, such as 90d, as the retention")
	return cmd
}
