package cli

import (
	"cmp"
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"
)

func newFleetMailScan(sys System) *cobra.Command {
	var repo, maildir, imap string
	cmd := &cobra.Command{
		Use: "mail-scan --target-repo DIR", Short: "Sort new mail by rules, and write a report and task files", Args: cobra.NoArgs,
		Example: "  tenon fleet mail-scan --target-repo . --maildir ~/Maildir\n  TENON_IMAP_PASSWORD=… tenon fleet mail-scan --target-repo . --imap imaps://me@mail.example.com/INBOX",
	}
	fleetCommand(sys, cmd, false, func(f *fleetRun, _ *fleetFlags, _ []string) error {
		source := cmp.Or(f.Resolve(maildir), imap, f.config.Maildir, f.config.IMAP)
		if source == "" {
			return errors.New("name the mail with --maildir DIR or --imap URL, or under mail: in fleet.yaml")
		} else if f.Services == nil {
			return errNeedsServices
		} else if err := f.openVault(); err != nil {
			return err
		}
		password, err := f.Key(f.ctx, "TENON_IMAP_PASSWORD", f.keys)
		if err != nil {
			return err
		}
		repo = cmp.Or(f.Resolve(repo), f.Workspace.Root)
		scan, err := f.Fleet(f.config, nil, nil, nil).ScanMail(f.ctx, repo, source, f.Services.Mail(source, password))
		if err != nil {
			return f.failure(err)
		}
		lines := []string{scan.Summary() + "."}
		if scan.Report != "" {
			lines = append(lines, filepath.Join(repo, scan.Report))
		}
		for _, m := range scan.Mails {
			if m.Task != "" {
				lines = append(lines, filepath.Join(repo, m.Task))
			}
		}
		return f.print(scan, lines...)
	})
	cmd.Flags().StringVar(&repo, "target-repo", "", "the project's `DIR`, which has the rules and gets the report")
	cmd.Flags().StringVar(&maildir, "maildir", "", "read the Maildir `DIR`")
	cmd.Flags().StringVar(&imap, "imap", "", "read the folder at `URL`, such as imaps://USER@HOST/FOLDER")
	cmd.MarkFlagsMutuallyExclusive("maildir", "imap")
	return cmd
}
