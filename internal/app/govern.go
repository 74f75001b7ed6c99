package app

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"tenon/event"
	"tenon/internal/govern"
	"tenon/internal/govern/loop"
	"tenon/internal/govern/sign"
	"tenon/internal/memory"
	"tenon/internal/policy"
	"tenon/internal/sandbox"
	"tenon/internal/workspace"
	"tenon/internal/worktree"
	"tenon/tool"
)

// A Governor gives tenon gov what it needs of a site. It works in the workspace's root,
// and reads the settings only for what needs them.
type Governor struct {
	*govern.Project
	site      *Site
	configure func() error
}

// Govern returns the governor of the site's files as they are now. Configure reads the site's settings, and may be nil if that is done.
func (s *Site) Govern(ctx context.Context, o govern.Options, configure func(*Site) error) *Governor {
	root := *s.Workspace
	root.Dir = root.Root
	g := &Governor{site: s.at(&root), configure: func() error { return nil }}
	if configure != nil {
		g.configure = sync.OnceValue(func() error { return configure(g.site) })
	}
	o.Workspace, o.Observe, o.Memory = &root, g.observe, g.memory
	o.Keygen = sign.Keygen{Env: s.Env, Cache: filepath.Join(s.Folders.Indexes(), "signatures")}
	if branch := cmp.Or(s.Getenv("GITHUB_BASE_REF"), s.Getenv("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")); o.Base == "" && branch != "" {
		o.Base = "refs/remotes/origin/" + branch
	}
	g.Project = govern.Open(ctx, o)
	return g
}

func (g *Governor) observe(ctx context.Context, command string) (event.Receipt, error) {
	if err := g.configure(); err != nil {
		return event.Receipt{}, err
	}
	return g.site.Observe(ctx, command)
}

func (g *Governor) memory(ctx context.Context) ([]memory.Checked, error) {
	if err := g.configure(); err != nil {
		return nil, err
	}
	m, err := g.site.Memory()
	if err != nil {
		return nil, err
	}
	return m.Shared().Read(ctx).All(), nil
}

// SigningKey returns the file of the user's SSH key, or "": the given one, or git's, or the first of the usual ones.
func (g *Governor) SigningKey(given string) string {
	home := g.site.Folders.Home
	if key := cmp.Or(given, g.site.Getenv("TENON_SIGNING_KEY"), g.Workspace.SigningKey()); key != "" {
		return workspace.ExpandHome(home, key)
	}
	for _, name := range []string{"id_ed25519", "id_ed25519_sk", "id_ecdsa", "id_ecdsa_sk", "id_rsa"} {
		if _, err := os.Stat(filepath.Join(home, ".ssh", name)); err == nil && home != "" {
			return filepath.Join(home, ".ssh", name)
		}
	}
	return ""
}

// Loop returns the loop of a contract.
func (g *Governor) Loop(c loop.Contract) (loop.Loop, error) {
	return loop.Loop{Project: g.Project, Contract: c, Host: loopHost{g.site}, Spent: g.site.Folders.Spent()}, g.configure()
}

// A loopHost runs commands in worktrees of a site, under the strict sandbox whatever the settings say.
type loopHost struct{ *Site }

// Denies counts only rules: not the mode, and not what the user approved in some session.
func (h loopHost) Denies(command string) (string, error) {
	p, err := h.Policy()
	if err != nil {
		return "", err
	}
	p.Mode, p.Yes, p.Approved = policy.Default, false, nil
	switch d := p.Judge("sh", tool.Access{Command: command}); {
	case d.Verdict != policy.Allow:
		return "the policy does not allow the command: " + strings.TrimSuffix(d.Reason, "."), nil
	case !d.Cleared:
		return "no allow rule covers the command", nil
	}
	return "", nil
}

func (h loopHost) Isolated() error {
	return cmp.Or(worktree.Check(h.Workspace), sandbox.Available(h.Getenv))
}

func (h loopHost) Run(ctx context.Context, command string, limit time.Duration) (o loop.Outcome, err error) {
	maker, head := worktree.Maker{Store: h.worktrees(), Session: "loop", Origin: h.Workspace}, h.Workspace.Head()
	o.Patch, err = maker.Once(ctx, head, func(dir string) (err error) {
		site := h.in(ctx, dir)
		defer site.Close()
		site.Settings.Sandbox, site.Settings.VerifyTimeout = string(sandbox.Strict), limit
		if o.Receipt, err = site.Observe(ctx, command); err != nil {
			return err
		}
		changed, err := site.Workspace.ChangedSince(ctx, head)
		slices.Sort(changed)
		o.Changed = append([]string{}, slices.Compact(changed)...)
		return err
	})
	return o, err
}
