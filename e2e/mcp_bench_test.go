package e2e

import (
	"fmt"
	"os/exec"
	"testing"
	"time"

	"tenon/model/modeltest"
)

// BenchmarkMCPStart measures a run of one reply, to its request and to its end.
func BenchmarkMCPStart(b *testing.B) {
	for _, count := range []int{0, 10} {
		b.Run(fmt.Sprint(count, "-servers"), func(b *testing.B) {
			model, home, dir, servers := modeltest.NewServer(), b.TempDir(), b.TempDir(), map[string]any{}
			defer model.Close()
			for i := range count {
				servers[fmt.Sprint("server", i)] = stdioServer("large")
			}
			if err := writeServers(home, servers); err != nil {
				b.Fatal(err)
			}
			var waited time.Duration
			for b.Loop() {
				start, asked := time.Now(), make(chan time.Time, 1)
				model.Add(modeltest.Reply{Text: "done", Before: func() { asked <- time.Now() }})
				cmd := exec.Command(binary, "run", "task")
				cmd.Dir, cmd.Env = dir, cleanEnv(home, model.URL)
				if out, err := cmd.CombinedOutput(); err != nil {
					b.Fatalf("%v: %s", err, out)
				}
				waited += (<-asked).Sub(start)
			}
			b.ReportMetric(waited.Seconds()*1000/float64(b.N), "ms-to-request")
		})
	}
}
