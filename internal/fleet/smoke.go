package fleet

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"tenon/internal/workspace"
	"tenon/model/scripted"
)

// Smoke returns a task for a folder, and the model's part in it: one new file, which its verify command looks for.
func Smoke(dir string) (Task, scripted.Script) {
	id := "smoke-" + strings.ToLower(rand.Text()[:8])
	name := "tenon-" + id + ".txt" // not in .kaizen, which git may ignore
	return Task{ID: id, Repo: dir, Agent: "smoke", Title: "Smoke test", Description: "Write " + name + ".", Verify: "grep -q " + id + " " + name},
		scripted.Script{
			scripted.Reply(scripted.Call("write", map[string]string{"path": name, "content": id + "\n"})),
			scripted.Reply(scripted.Say("Done.")),
		}
}

// Prepare makes sure that dir has a repository: the one that is there, a clone of remote, or a new one.
func (r *Runner) Prepare(ctx context.Context, dir, remote string) error {
	entries, _ := os.ReadDir(dir)
	if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
		return nil
	} else if len(entries) > 0 {
		return errors.New(dir + " has files but no repository; name a clone or an empty folder")
	} else if remote != "" {
		if err := workspace.Clone(ctx, r.Env, remote, dir); err != nil {
			return err
		}
	}
	return workspace.Begin(ctx, r.Env, dir)
}
