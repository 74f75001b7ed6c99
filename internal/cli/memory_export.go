package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"tenon/internal/app"
	"tenon/internal/atomicfile"
	"tenon/internal/memory"
	"tenon/internal/memory/digest"
)

func newMemoryCompare(sys System) *cobra.Command {
	cmd := memoryCommand(sys, "compare FIRST [SECOND]", "Compare two stores or commits, record by record", cobra.RangeArgs(1, 2), compareStores)
	cmd.Long = "Compare two stores. Each is a revision or a folder, and the second is by default the project's as it is now.\n" +
		"Records are paired by the place that they cite, whatever their names."
	cmd.Example = "  tenon memory compare main\n  tenon memory compare ../survey-a ../survey-b"
	return cmd
}

func compareStores(ctx context.Context, _ *app.Site, m *memory.Memory, out report, args []string) error {
	var stores [2][]memory.Record
	for i, source := range append(args, "")[:2] {
		records, faults, err := m.Store(ctx, source)
		if err != nil {
			return err
		}
		for _, fault := range faults {
			out.warn("%s", fault)
		}
		stores[i] = records
	}
	var lines []string
	pairs, count := memory.Compare(stores[0], stores[1]), map[string]int{}
	for _, pair := range pairs {
		if count[pair.Verdict]++; pair.Verdict == "same" {
			continue
		}
		for i, r := range []*memory.Record{pair.First, pair.Second} {
			if r != nil {
				lines = append(lines, fmt.Sprintf("%c %s (%s): %s", "-+"[i], r.Name, r.Sort(), r.Title()))
			}
		}
		lines = append(lines, "")
	}
	return out.print(pairs, append(lines, fmt.Sprintf("%d the same, %d different, %d only in the first, %d only in the second.",
		count["same"], count["differs"], count["first-only"], count["second-only"]))...)
}

// digestOf has nothing of the user's own records, as it is made to be passed on.
func digestOf(ctx context.Context, m *memory.Memory, out report) (digest.Digest, error) {
	return digest.Of(m.Workspace, read(ctx, m.Shared(), out))
}

func newMemoryExport(sys System) *cobra.Command {
	var format string
	cmd := memoryCommand(sys, "export", "Print the project's records and their evidence, for review", cobra.NoArgs,
		func(ctx context.Context, _ *app.Site, m *memory.Memory, out report, _ []string) error {
			if format != "markdown" && format != "md" && format != "json" {
				return errors.New("--format is markdown or json")
			}
			d, err := digestOf(ctx, m, out)
			if err != nil {
				return err
			}
			out.json = out.json || format == "json"
			return out.print(d, d.Markdown())
		})
	cmd.Flags().StringVar(&format, "format", "markdown", "markdown or json")
	return cmd
}

func newMemorySite(sys System) *cobra.Command {
	var dir string
	cmd := memoryCommand(sys, "site", "Write the project's records as a page that works offline", cobra.NoArgs,
		func(ctx context.Context, site *app.Site, m *memory.Memory, out report, _ []string) error {
			d, err := digestOf(ctx, m, out)
			if err != nil {
				return err
			}
			if dir == "" {
				dir = site.SiteFolder()
			}
			path, err := filepath.Abs(filepath.Join(dir, "index.html"))
			if old, _ := os.ReadFile(path); len(old) > 0 && !bytes.Contains(old, []byte(digest.Generator)) {
				return fmt.Errorf("%s holds something else, and is not overwritten; name another folder", path)
			}
			if err = errors.Join(err, os.MkdirAll(dir, 0o755)); err == nil {
				err = atomicfile.Write(path, d.Page().Render(), 0o644)
			}
			if err != nil {
				return err
			}
			return out.print(map[string]string{"path": path}, path)
		})
	cmd.Flags().StringVarP(&dir, "output", "o", "", "write index.html in `DIR`, and not in Tenon's cache")
	return cmd
}
