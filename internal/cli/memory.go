package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tenon/event"
	"tenon/internal/app"
	"tenon/internal/memory"
	"tenon/internal/workspace"
)

// A memoryRun is a command that works on the memory of its site.
type memoryRun func(ctx context.Context, site *app.Site, m *memory.Memory, out report, args []string) error

func memoryCommand(sys System, use, short string, args cobra.PositionalArgs, run memoryRun) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: args}
	o := atSite(sys, cmd, func(site *app.Site, out report, args []string) error {
		if err := out.configure(site); err != nil {
			return err
		}
		m, err := site.Memory()
		if err != nil {
			return err
		}
		return run(cmd.Context(), site, m, out, args)
	})
	addSettings(cmd.Flags(), o, func(key string) bool { return key == "model" })
	hide(cmd.Flags().Lookup("model"))
	return cmd
}

// read names the files that are no records.
func read(ctx context.Context, m *memory.Memory, out report) *memory.Snapshot {
	s := m.Read(ctx)
	for _, fault := range s.Faults {
		out.warn("%s", fault)
	}
	return s
}

func newMemory(sys System) *cobra.Command {
	cmd := group("memory", "Keep what is known of the project, with evidence that is checked")
	cmd.AddCommand(newMemoryAdd(sys), newMemoryList(sys), memoryCommand(sys, "show NAME", "Show a record with its evidence", cobra.ExactArgs(1), showRecord),
		newMemorySearch(sys), newMemoryCheck(sys), newSurvey(sys), newRefresh(sys), newMemoryCompare(sys), newMemoryExport(sys), newMemorySite(sys))
	return cmd
}

type draftFlags struct {
	memory.Draft
	cites, quotes, searches []string
	searchIn, command       string
	user, private           bool
}

func newMemoryAdd(sys System) *cobra.Command {
	var d draftFlags
	cmd := memoryCommand(sys, "add TEXT", "Write a record", cobra.MinimumNArgs(1), d.add)
	cmd.Example = "  tenon memory add --cite retry.go:12-18 'Requests are retried three times'\n" +
		"  tenon memory add --search 'os\\.Exit' 'Only main exits'\n  tenon memory add --user 'Prefer table tests'"
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&d.Name, "name", "", "the record's `NAME`; one that exists is replaced, and kept in the history")
	flags.StringArrayVar(&d.cites, "cite", nil, "evidence: the code at `PATH:FROM-TO`; repeatable")
	flags.StringArrayVar(&d.quotes, "quote", nil, "`TEXT` that the cited lines must hold; one for each --cite")
	flags.StringArrayVar(&d.searches, "search", nil, "evidence: all that a regular `EXPRESSION` matches")
	flags.StringVar(&d.searchIn, "in", "", "search only the files of a `GLOB`")
	flags.StringVar(&d.command, "run", "", "evidence: the receipt of a `COMMAND`, which runs now")
	flags.BoolVar(&d.user, "user", false, "keep it for yourself, in all projects; with evidence, in this one")
	flags.BoolVar(&d.private, "private", false, "keep it for yourself, in this project")
	for name, into := range map[string]*string{"kind": &d.Kind, "basis": &d.Basis, "severity": &d.Severity, "state": &d.State} {
		flags.StringVar(into, name, "", "one of "+strings.Join(memory.Choices()[name], ", "))
	}
	flags.StringArrayVar(&d.Files, "file", nil, "a path or `GLOB` that it is about, from the root")
	flags.StringSliceVar(&d.Links, "link", nil, "the `NAME` of a related record")
	flags.StringSliceVar(&d.Supersedes, "supersedes", nil, "the `NAME` of a record that it makes needless")
	flags.StringSliceVar(&d.Contradicts, "contradicts", nil, "the `NAME` of a record that it is at odds with")
	cmd.MarkFlagsMutuallyExclusive("user", "private")
	return cmd
}

func (d *draftFlags) add(ctx context.Context, site *app.Site, m *memory.Memory, out report, args []string) error {
	if len(d.quotes) > 0 && len(d.quotes) != len(d.cites) {
		return errors.New("give one --quote for each --cite, or none")
	} else if d.searchIn != "" && d.searches == nil {
		return errors.New("--in narrows a --search; to say which files a record is about, use --file")
	}
	for i, cite := range d.cites {
		c, err := memory.ParseCitation(cite, append(d.quotes, make([]string, len(d.cites))...)[i])
		if err != nil {
			return err
		}
		d.Cites = append(d.Cites, c)
	}
	for _, pattern := range d.searches {
		d.Searches = append(d.Searches, memory.Search{Pattern: pattern, In: d.searchIn})
	}
	if d.command != "" {
		receipt, err := site.Observe(ctx, d.command)
		if err != nil {
			return err
		}
		d.Ran = []event.Receipt{receipt}
	}
	if d.Text = strings.Join(args, " "); d.private || d.user && len(d.Cites)+len(d.Searches)+len(d.Ran) > 0 {
		d.Scope = memory.Private
	} else if d.user {
		d.Scope = memory.User
	}
	added, err := m.Add(ctx, d.Draft)
	if err != nil {
		reportError(out.System, out.json, err.Error())
		return exit(exitNotDone)
	}
	return out.print(added, added.Report())
}

func recordLines(records []memory.Checked) []string {
	lines := make([]string, len(records))
	for i, r := range records {
		lines[i] = r.Line()
	}
	return lines
}

func printRecords(out report, records []memory.Checked) error {
	if len(records) == 0 && !out.json {
		out.warn("no records")
	}
	return out.print(records, recordLines(records)...)
}

func newMemoryList(sys System) *cobra.Command {
	var kind string
	cmd := memoryCommand(sys, "list [PATH]", "List the records, or those about a file or folder", cobra.MaximumNArgs(1),
		func(ctx context.Context, site *app.Site, m *memory.Memory, out report, args []string) error {
			if kind != "" && !slices.Contains(memory.Choices()["kind"], kind) {
				return fmt.Errorf("--kind is one of %s", strings.Join(memory.Choices()["kind"], ", "))
			}
			s := read(ctx, m, out)
			var records []memory.Checked
			if len(args) == 0 {
				records = s.All()
			} else if path, err := workspace.Resolve(site.Workspace.Dir, args[0]); err != nil {
				return err
			} else {
				records = s.On(workspace.Display(site.Workspace.Root, path), math.MaxInt)
			}
			return printRecords(out, slices.DeleteFunc(records, func(r memory.Checked) bool { return kind != "" && r.Kind != kind }))
		})
	cmd.Flags().StringVar(&kind, "kind", "", "only those of one `KIND`")
	return cmd
}

func newMemorySearch(sys System) *cobra.Command {
	var limit int
	cmd := memoryCommand(sys, "search QUERY", "Find records by their words", cobra.MinimumNArgs(1),
		func(ctx context.Context, _ *app.Site, m *memory.Memory, out report, words []string) error {
			return printRecords(out, read(ctx, m, out).Search(strings.Join(words, " "), limit))
		})
	cmd.Flags().IntVar(&limit, "limit", 10, "show at most `N`")
	return cmd
}

func showRecord(ctx context.Context, _ *app.Site, m *memory.Memory, out report, args []string) error {
	r, err := read(ctx, m, out).Get(args[0])
	if err != nil {
		reportError(out.System, out.json, err.Error())
		return exit(exitNotDone)
	}
	lines := []string{r.Describe()}
	for _, s := range r.Spans {
		lines = append(lines, "\n"+s.String()+", as it was cited:\n  "+strings.ReplaceAll(strings.TrimSuffix(string(s.Text), "\n"), "\n", "\n  "))
	}
	history := m.History(r.Record)
	for _, old := range history {
		lines = append(lines, "\n"+old.Formerly()+" "+old.Text)
	}
	return out.print(struct {
		memory.Checked
		History []memory.Record `json:"history,omitempty"`
	}{r, history}, lines...)
}

func newMemoryCheck(sys System) *cobra.Command {
	var since string
	cmd := memoryCommand(sys, "check", "Check all evidence; exit 1 if a record is stale or cannot be read", cobra.NoArgs,
		func(ctx context.Context, _ *app.Site, m *memory.Memory, out report, _ []string) (err error) {
			s := read(ctx, m, out)
			var records []memory.Checked
			if since == "" {
				records = s.All()
			} else if records, err = s.Touched(since); err != nil {
				return err
			}
			var lines []string
			sound := len(s.Faults) == 0
			for _, r := range records {
				if sound = sound && r.Status != memory.Stale; r.Status == memory.Stale || since != "" {
					lines = append(lines, strings.ReplaceAll(strings.Join(append([]string{r.Line()}, r.Changes...), "\n"), "\n", "\n  "))
				}
			}
			return out.verdict(sound, records, append(lines, memory.Tally(records)+".")...)
		})
	cmd.Flags().StringVar(&since, "since", "", "only the records that the changes since a `REVISION` touch")
	return cmd
}
