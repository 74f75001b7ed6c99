package worktree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"tenon/event"
	"tenon/internal/clip"
	"tenon/internal/workspace"
)

// GitHub takes a body of 65,536 characters, and each of its three texts gets this much.
const bodyTextBytes = 16_000

// Secrets are what must not leave the machine.
type Secrets interface {
	Redact(text string) string
}

// A Publisher pushes a branch, and opens its pull request through gh.
type Publisher struct {
	origin  *workspace.Workspace
	env     []string
	secrets Secrets
	gh      string
	remote  string
}

// NewPublisher says at once if gh or a remote is missing. Git and gh are run with env.
func NewPublisher(origin *workspace.Workspace, env []string, secrets Secrets) (*Publisher, error) {
	gh, err := exec.LookPath("gh")
	if err != nil {
		return nil, errors.New("--pr needs the GitHub CLI; install gh and run gh auth login, or use --worktree alone")
	}
	remote := origin.Remote()
	if remote == "" {
		return nil, errors.New("--pr needs a remote to push to; add one with git remote add origin URL, or choose one with git config remote.pushDefault NAME")
	}
	return &Publisher{origin: origin, env: env, secrets: secrets, gh: gh, remote: remote}, nil
}

// A Proposal is what a pull request says of its work.
type Proposal struct {
	Task   string
	Result event.Result
	// Receipt is nil if nothing was checked.
	Receipt *event.Receipt
}

// Publish pushes the branch and, unless it has a pull request, opens one and notes it in b.
func (p *Publisher) Publish(ctx context.Context, b *event.Branch, proposal Proposal) error {
	if b.Commit == b.Start {
		return errors.New("nothing was changed")
	}
	added, err := p.origin.Added(ctx, b.Start, b.Commit)
	if err != nil {
		return err
	}
	if line := p.secretLine(added); line != "" {
		return fmt.Errorf("the change holds a secret, in `%s`; take it out of the commits of %s", line, b.Name)
	}
	if err := p.origin.Push(ctx, p.env, p.remote, b.Name, b.Commit); err != nil || b.PullRequest != "" {
		return err
	}
	b.PullRequest, err = p.create(ctx, b, proposal)
	return err
}

// secretLine returns the first line that has a secret, redacted, or "".
func (p *Publisher) secretLine(text string) string {
	redacted := p.secrets.Redact(text)
	for line := range strings.Lines(redacted) {
		var same bool
		if text, same = strings.CutPrefix(text, line); !same {
			return clip.Line(line, 2*subjectWidth)
		}
	}
	return ""
}

func (p *Publisher) create(ctx context.Context, b *event.Branch, proposal Proposal) (url string, err error) {
	proposal.Task, proposal.Result.Text = p.secrets.Redact(proposal.Task), p.secrets.Redact(proposal.Result.Text) // before any cut
	cmd := exec.CommandContext(ctx, p.gh, "pr", "create", "--head", b.Name, "--title", subject(proposal.Task), "--body-file", "-")
	if p.origin.OnRemote(p.remote, b.From) {
		cmd.Args = append(cmd.Args, "--base", b.From)
	}
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = p.origin.Root, p.env, strings.NewReader(p.secrets.Redact(proposal.body())), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s is pushed, but gh pr create failed (%w): %s", b.Name, err, bytes.TrimSpace(stderr.Bytes()))
	}
	url = strings.TrimSpace(string(out))
	return url[strings.LastIndexByte(url, '\n')+1:], nil
}

func (p Proposal) body() string {
	cut := func(text string) string { return clip.Output([]byte(text), bodyTextBytes, false) }
	body := cut(p.Result.Text) + "\n\n## Task\n\n" + fenced(cut(p.Task)) + "\n## Receipt\n\n"
	if r := p.Receipt; r == nil {
		body += "Not checked: no verify command ran.\n"
	} else {
		body += fenced(fmt.Sprintf("command:  %s\nexit:     %d\nverified: %t\ntree:     %s\noutput:   sha256 %s\nstarted:  %s\n\n%s",
			r.Command, r.Exit, *p.Result.Verified, r.Tree, r.Digest, r.Started.Format(time.RFC3339), cut(r.Tail)))
	}
	if names := p.Result.TestsChanged; len(names) > 0 {
		body += "\n## Tests changed\n\n" + fenced(strings.Join(names, "\n"))
	}
	if claims := p.Result.Unproven; len(claims) > 0 {
		body += "\n## Unproven\n\n" + fenced(strings.Join(claims, "\n"))
	}
	return body
}

// fenced makes a Markdown code block that no text can break out of.
func fenced(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + "\n" + strings.TrimSpace(text) + "\n" + fence + "\n"
}
