// Command manual writes Tenon's man pages and shell completions into a folder, for a release.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra/doc"

	"tenon/internal/cli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manual FOLDER")
	}
	man, completions, root := filepath.Join(os.Args[1], "man"), filepath.Join(os.Args[1], "completions"), cli.Manual()
	root.DisableAutoGenTag = true
	if err := errors.Join(
		os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755),
		doc.GenManTree(root, &doc.GenManHeader{Source: "Tenon", Manual: "Tenon"}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "tenon.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_tenon")),
		root.GenFishCompletionFile(filepath.Join(completions, "tenon.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, "tenon.ps1")),
	); err != nil {
		log.Fatal(err)
	}
}
