// Package desktop reaches what is around Tenon: the clipboard, the user's editor, and the
// menus that offer Send to Tenon.
package desktop

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"os/exec"
	"runtime"
	"strings"
	"time"
	"unicode/utf8"

	"tenon/internal/environ"
)

// patience is how long a clipboard program may take.
const patience = 5 * time.Second

// An Env is the user's environment, which says what kind of desktop this is.
type Env []string

// Get returns a variable's value, or "".
func (env Env) Get(name string) string { return environ.Get(env, name) }

// A program is a command line, which is worth trying if the condition holds.
type program struct {
	when bool
	args []string
}

func (env Env) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env = env
	return cmd
}

// Copy hands text to the clipboard programs that there are. They stand in for OSC 52,
// which some terminals lack and tmux ignores by default, so their failures do not matter.
func (env Env) Copy(ctx context.Context, text string) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	local := env.Get("SSH_CONNECTION") == "" && env.Get("SSH_TTY") == ""
	for _, p := range []program{
		{env.Get("TMUX") != "", []string{"tmux", "load-buffer", "-w", "-"}},
		{local && runtime.GOOS == "darwin", []string{"pbcopy"}},
		{local && env.Get("WAYLAND_DISPLAY") != "", []string{"wl-copy"}},
		{local && env.Get("DISPLAY") != "", []string{"xclip", "-selection", "clipboard"}},
	} {
		if p.when {
			cmd := env.command(ctx, p.args...)
			cmd.Stdin = strings.NewReader(text)
			_ = cmd.Run()
		}
	}
}

// Text returns the selected text, on a desktop that shares it, or else the clipboard's. It is "" if there is none.
func (env Env) Text(ctx context.Context, onlyClipboard bool) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	wayland, x := env.Get("WAYLAND_DISPLAY") != "", env.Get("DISPLAY") != ""
	problem := errors.New("reading the selection needs wl-paste on Wayland, or xclip on X11; paste the text instead")
	for _, p := range []program{
		{runtime.GOOS == "darwin", []string{"env", "LC_ALL=en_US.UTF-8", "pbpaste"}},
		{wayland && !onlyClipboard, []string{"wl-paste", "--primary", "--no-newline", "--type", "text"}},
		{wayland, []string{"wl-paste", "--no-newline", "--type", "text"}},
		{x && !onlyClipboard, []string{"xclip", "-selection", "primary", "-out"}},
		{x, []string{"xclip", "-selection", "clipboard", "-out"}},
	} {
		if !p.when {
			continue
		}
		data, err := env.command(ctx, p.args...).Output()
		if err == nil && utf8.Valid(data) && len(bytes.TrimSpace(data)) > 0 {
			return string(data), nil
		}
		if !errors.Is(err, exec.ErrNotFound) {
			problem = nil
		}
	}
	return "", problem
}

// Picture returns the PNG on the clipboard.
func (env Env) Picture(ctx context.Context) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	problem := errors.New("pasting a picture needs wl-paste, xclip or osascript; paste its path instead")
	for _, p := range []program{
		{runtime.GOOS == "darwin", []string{"osascript", "-e", "the clipboard as «class PNGf»"}},
		{env.Get("WAYLAND_DISPLAY") != "", []string{"wl-paste", "--type", "image/png"}},
		{env.Get("DISPLAY") != "", []string{"xclip", "-selection", "clipboard", "-target", "image/png", "-out"}},
	} {
		if !p.when {
			continue
		}
		data, err := env.command(ctx, p.args...).Output()
		if spelled, ok := bytes.CutPrefix(data, []byte("«data PNGf")); ok {
			data, err = hex.AppendDecode(nil, bytes.TrimRight(spelled, "»\n"))
		}
		if err == nil && bytes.HasPrefix(data, []byte("\x89PNG")) {
			return data, nil
		}
		if !errors.Is(err, exec.ErrNotFound) {
			problem = errors.New("the clipboard holds no picture")
		}
	}
	return nil, problem
}

// Editor returns the command that opens a file in the user's editor.
func (env Env) Editor(ctx context.Context, path string) *exec.Cmd {
	editor := cmp.Or(strings.TrimSpace(env.Get("VISUAL")), strings.TrimSpace(env.Get("EDITOR")))
	if runtime.GOOS == "windows" {
		return env.command(ctx, append(strings.Fields(cmp.Or(editor, "notepad")), path)...)
	}
	// As for git, the variable is a piece of shell, such as "code --wait".
	return env.command(ctx, "sh", "-c", cmp.Or(editor, "vi")+` "$1"`, "editor", path)
}
