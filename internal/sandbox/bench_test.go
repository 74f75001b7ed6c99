//go:build linux

package sandbox

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"
)

// BenchmarkCommand times "true" in a repository: as a session's first command, and as a later one.
func BenchmarkCommand(b *testing.B) {
	benchmarkLevel(b, "off", landlock, Off)
	for _, v := range current {
		for _, level := range []Level{Workspace, Strict} {
			benchmarkLevel(b, v.name+"/"+string(level), v, level)
		}
	}
}

func BenchmarkAsPlainUser(b *testing.B) {
	fmt.Print(asPlainUser(b, "-test.run=^$", "-test.bench=Command", "-test.benchtime="+flag.Lookup("test.benchtime").Value.String()))
	b.SkipNow() // it has no figure of its own
}

func benchmarkLevel(b *testing.B, name string, v variant, level Level) {
	furnished := func(b *testing.B) *world {
		w := newWorld(b, v, newFolder(b, kit))
		for _, name := range []string{"~/.ssh/id_test", "~/.netrc", "~/.config/gh/hosts.yml", "~/.state/tenon/keys"} {
			w.write(name, secret)
		}
		w.host("git init -q")
		return w
	}
	b.Run(name+"/first", func(b *testing.B) {
		w := furnished(b)
		reportMedian(b, func() time.Duration {
			r := w.newRunner()
			defer r.Close()
			return timeTrue(b, r, level)
		})
	})
	b.Run(name+"/later", func(b *testing.B) {
		r := furnished(b).runner()
		timeTrue(b, r, level)
		reportMedian(b, func() time.Duration { return timeTrue(b, r, level) })
	})
}

func timeTrue(b *testing.B, r *Runner, level Level) time.Duration {
	start := time.Now()
	if run, err := r.Run(With(b.Context(), Confinement{Level: level}), "true", patience); err != nil || run.Exit != 0 {
		b.Fatal(run, err)
	}
	return time.Since(start)
}

func reportMedian(b *testing.B, measure func() time.Duration) {
	var times []time.Duration
	for b.Loop() {
		times = append(times, measure())
	}
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
}
