package guard

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/govern"
	"tenon/internal/policy/argv"
	"tenon/internal/textfile"
	"tenon/internal/workspace"
)

const (
	blockStart, blockEnd = "# >>> tenon gov 1 >>>\n", "# <<< tenon gov <<<\n"
	shebang              = "#!/bin/sh\n"
	// asideSuffix names a hook that the guard cannot be put into, and that it calls.
	asideSuffix = ".before-tenon"
	callAside   = "[ ! -x \"$0" + asideSuffix + "\" ] || exec \"$0" + asideSuffix + "\" \"$@\"\n"
)

var errNoRepo = errors.New("hooks need a git repository; run git init")

// A Hook is the repository's pre-commit hook.
type Hook struct {
	File      string `json:"file"`
	Installed bool   `json:"installed"`
	WarnOnly  bool   `json:"warnOnly"`

	state textfile.State
	// rest is the text without the guard.
	rest string
}

// Find returns the hook that git would run.
func Find(p *govern.Project) (h Hook, err error) {
	if !p.Workspace.Repo {
		return h, errNoRepo
	}
	h.File = filepath.Join(p.Workspace.HooksFolder(), "pre-commit")
	if h.state, err = textfile.Load(h.File); err != nil {
		return h, fmt.Errorf("%s cannot be used; see git config core.hooksPath: %w", h.File, err)
	}
	h.rest = string(h.state.Data)
	if before, rest, ok := strings.Cut(h.rest, blockStart); ok {
		block, after, ok := strings.Cut(rest, blockEnd)
		if !ok {
			return h, fmt.Errorf("%s has lost the line %q; put it back", h.File, strings.TrimSpace(blockEnd))
		}
		h.rest, h.Installed, h.WarnOnly = before+after, h.runs(), strings.Contains(block, "--warn-only")
	}
	return h, nil
}

func (h Hook) runs() bool { return h.state.Perm&0o100 != 0 || filepath.Separator != '/' }

// isShell reports whether the hook is one that lines of shell can be put into.
func (h Hook) isShell() bool {
	first, _, whole := strings.Cut(h.rest, "\n")
	return whole && !h.state.Link && h.runs() && strings.HasPrefix(first, "#!") && slices.ContainsFunc(strings.Split(first[2:], " "), func(word string) bool {
		return slices.Contains([]string{"sh", "bash", "dash", "zsh", "ksh"}, path.Base(word))
	})
}

// block does nothing in a repository without a feature list, as a folder of hooks may serve many.
func block(program string, warnOnly bool) string {
	flag, failure := "", " || exit 1"
	if warnOnly {
		flag, failure = " --warn-only", " || true"
	}
	return blockStart + `if [ "${TENON_SKIP_HOOKS:-}" != 1 ] && { [ -e ` + govern.ListFile + ` ] || git cat-file -e HEAD:` + govern.ListFile + " 2>/dev/null; }; then\n" +
		"\t\"$(command -v tenon || printf %s " + argv.Quote(program) + ")\" gov hooks check" + flag + failure + "\nfi\n" + blockEnd
}

// Install puts the guard before whatever the hook does. Program is run if there is no tenon on the PATH.
func Install(p *govern.Project, program string, warnOnly bool) error {
	h, err := Find(p)
	if err != nil {
		return err
	}
	guard := block(program, warnOnly)
	return h.change(p, func(tx *textfile.Tx) error {
		switch first, rest, _ := strings.Cut(h.rest, "\n"); {
		case h.isShell(), h.rest != string(h.state.Data):
			return h.write(tx, h.state, first+"\n"+guard+rest)
		case !h.state.Exists:
			return h.write(tx, h.state, shebang+guard)
		}
		if p.Has(h.File + asideSuffix) {
			return fmt.Errorf("it has replaced the guard, and an earlier hook is still at %s; move or delete that one", h.File+asideSuffix)
		} else if err := tx.Move(h.File, h.state, h.File+asideSuffix); err != nil {
			return err
		}
		return h.write(tx, textfile.State{}, shebang+guard+callAside)
	})
}

func (h Hook) write(tx *textfile.Tx, before textfile.State, text string) error {
	if err := tx.Write(h.File, before, []byte(text)); err != nil || before.Perm&0o100 != 0 {
		return err
	}
	return os.Chmod(h.File, 0o755)
}

// Uninstall leaves the hook as it was before Install.
func Uninstall(p *govern.Project) error {
	h, err := Find(p)
	if err != nil || h.rest == string(h.state.Data) {
		return err
	}
	return h.change(p, func(tx *textfile.Tx) error {
		if h.rest != shebang && h.rest != shebang+callAside {
			return tx.Write(h.File, h.state, []byte(h.rest))
		}
		aside, err := textfile.Load(h.File + asideSuffix)
		if err = errors.Join(err, tx.Remove(h.File, h.state)); err != nil || !aside.Exists {
			return err
		}
		return tx.Move(h.File+asideSuffix, aside, h.File)
	})
}

func (h Hook) change(p *govern.Project, steps func(*textfile.Tx) error) error {
	if p.Wrote = append(p.Wrote, workspace.Display(p.Workspace.Root, h.File)); p.DryRun {
		return nil
	}
	var tx textfile.Tx
	if err := steps(&tx); err != nil {
		return errors.Join(fmt.Errorf("%s: %w", h.File, err), tx.Rollback())
	}
	return tx.Commit()
}
