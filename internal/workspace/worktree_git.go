package workspace

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// gitWrite runs a git command that writes, and so takes as long as it needs. Only ctx
// ends it early: a Ctrl-C at the terminal does not reach it.
func (w *Workspace) gitWrite(ctx context.Context, call gitCall, args ...string) (string, error) {
	cmd := w.gitCommand(ctx, call, args...)
	detach(cmd)
	return output(ctx, cmd, args[0])
}

func (w *Workspace) gitCommand(ctx context.Context, call gitCall, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", slices.Concat([]string{
		"--git-dir=" + w.gitDir, "--work-tree=" + w.Root,
		// Before 2.36, git would take core.fsmonitor=false for a program to run.
		"-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull, "-c", "core.splitIndex=false", "-c", "core.safecrlf=false",
	}, call.options, args)...)
	if cmd.Dir, cmd.Env = w.Root, slices.Concat(w.env, call.env); call.stdin != "" {
		cmd.Stdin = strings.NewReader(call.stdin)
	}
	return cmd
}

func output(ctx context.Context, cmd *exec.Cmd, name string) (string, error) {
	var stdout strings.Builder
	var stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case err != nil:
		return "", gitFailure(name, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return stdout.String(), nil
}

// gitID is gitWrite for a command that answers with an object's id.
func (w *Workspace) gitID(ctx context.Context, call gitCall, args ...string) (string, error) {
	out, err := w.gitWrite(ctx, call, args...)
	return strings.TrimSpace(out), err
}

func (c gitCall) withEnv(entries ...string) gitCall {
	c.env = slices.Concat(c.env, entries)
	return c
}

func (c gitCall) withSettings(settings ...string) gitCall {
	for _, setting := range settings {
		c.options = slices.Concat(c.options, []string{"-c", setting})
	}
	return c
}

func (c gitCall) withStdin(text string) gitCall {
	c.stdin = text
	return c
}
