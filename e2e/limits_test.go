package e2e

import (
	"strings"
	"testing"
)

func TestAFileBeyondTheLimitIsRefused(t *testing.T) {
	w := newWorld(t)
	large := strings.Repeat(" ", 32<<20+1)
	for file, command := range map[string]string{
		"parts.json":        "run --parts parts.json --verify true",
		"feature_list.json": "gov feature list",
		"a.pack.json":       "gov loop run --file a.pack.json",
		"task.json":         "fleet run --task-file task.json",
	} {
		w.write(file, large)
		w.contains(w.run(2, strings.Fields(command)...).stderr.String(), file+": is over the limit of 32 MiB\n")
	}
	w.write(".mcp.json", large)
	w.contains(w.run(1, "doctor").stdout.String(), ".mcp.json: is over the limit of 32 MiB\n")
}

func TestAMessageTooLongForAWorkerIsRefused(t *testing.T) {
	w := newWorld(t)
	p := w.command("--plain")
	p.Stdin = strings.NewReader(strings.Repeat("a", 16<<20) + "\n")
	_ = p.Run()
	w.contains(p.stdout.String(), "the message is over 16 MiB")
}
