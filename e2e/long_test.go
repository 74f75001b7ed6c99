package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"tenon/internal/gittest"
)

// A marathon is a scripted model that works through real source files for many steps.
// It counts four bytes a token, and caches the messages that the request before began with.
type marathon struct {
	steps  int
	files  []string
	random *rand.Rand

	step, summaries, rewrites int
	last                      []string
	body                      bytes.Buffer
	// largest is the tokens of the largest request, and billed is in tokens of plain input.
	largest int
	billed  float64
	// gaps has, by step, the time from a reply to the next request.
	gaps    []time.Duration
	replied time.Time
	// strayed is the first request that lacked the task or the project's rules.
	strayed string
}

const marathonTask, marathonRule = "Survey every file, and keep notes.", "Never touch vendor."

// The prices, as multiples of plain input, are Anthropic's.
const cacheRead, cacheWrite, outputPrice = 0.1, 1.25, 5

func (m *marathon) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.body.Reset()
	_, _ = m.body.ReadFrom(r.Body)
	data, gap := m.body.Bytes(), time.Since(m.replied)
	if body := string(data); m.strayed == "" && (!strings.Contains(body, marathonTask) || !strings.Contains(body, marathonRule)) {
		m.strayed = body
	}
	pieces := []string{gjson.GetBytes(data, "tools").Raw}
	for _, message := range gjson.GetBytes(data, "messages").Array() {
		pieces = append(pieces, message.Raw)
	}
	delta := map[string]any{"content": "Done."}
	if strings.HasPrefix(gjson.Get(pieces[len(pieces)-1], "content").Str, "[compact]") {
		m.summaries++
		delta["content"] = strings.Repeat("Done: read some files, and kept notes on them. ", 40)
	} else if m.gaps = append(m.gaps, gap); m.step < m.steps {
		m.step++
		delta = map[string]any{"tool_calls": []any{map[string]any{"id": fmt.Sprint("c", m.step), "function": m.nextCall()}}}
	}
	choice, _ := json.Marshal(map[string]any{"delta": delta, "finish_reason": "stop"})
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "data: {\"choices\":[%s],\"usage\":%s}\n\ndata: [DONE]\n\n", choice, m.bill(pieces, len(choice)/4))
	m.replied = time.Now()
}

func (m *marathon) nextCall() map[string]string {
	file := m.files[m.random.IntN(len(m.files))]
	name, args := "read", map[string]any{"path": file, "limit": 40 + m.random.IntN(160)}
	switch m.step % 5 {
	case 1:
		name, args = "grep", map[string]any{"pattern": "^func " + string(rune('a'+m.random.IntN(26))), "path": filepath.Dir(file)}
	case 3:
		name, args = "write", map[string]any{"path": "notes.txt", "content": strings.Repeat(fmt.Sprintln("step", m.step, "looked at", file), 8)}
	case 4:
		name, args = "sh", map[string]any{"command": fmt.Sprintf("tail -n %d %s", 5+m.random.IntN(40), file)}
	}
	encoded, _ := json.Marshal(args)
	return map[string]string{"name": name, "arguments": string(encoded)}
}

func (m *marathon) bill(pieces []string, output int) (usage string) {
	same := 0
	for same < min(len(pieces), len(m.last)) && pieces[same] == m.last[same] {
		same++
	}
	if same < len(m.last) {
		m.rewrites++
	}
	cached, all := len(strings.Join(pieces[:same], ""))/4, len(strings.Join(pieces, ""))/4
	m.last, m.largest = pieces, max(m.largest, all)
	m.billed += cacheRead*float64(cached) + cacheWrite*float64(all-cached) + outputPrice*float64(output)
	return fmt.Sprintf(`{"prompt_tokens":%d,"completion_tokens":%d,"prompt_tokens_details":{"cached_tokens":%d}}`, all, output, cached)
}

// runMarathon works on a copy of the Go library's go/ packages.
func runMarathon(t testing.TB, steps, window int, flags ...string) *marathon {
	dir := gittest.Folder(t, t.TempDir(), `cp -R "$(GOTOOLCHAIN=local go env GOROOT)"/src/go/[abcdfp]* .; chmod -R u+w .; echo `+marathonRule+" > AGENTS.md"+gittest.Commit)
	m := &marathon{steps: steps, random: rand.New(rand.NewPCG(1, 2)), files: strings.Fields(gittest.Sh(t, dir, "ls */*.go"))}
	server := httptest.NewServer(m)
	defer server.Close()
	cmd := exec.CommandContext(t.Context(), binary, slices.Concat([]string{"run", "--model", "m", "--context-window", fmt.Sprint(window), "--no-verify"}, flags, []string{marathonTask})...)
	cmd.Dir, cmd.Env = dir, cleanEnv(t.TempDir(), server.URL)
	if out, err := cmd.CombinedOutput(); err != nil || m.step != steps {
		t.Fatalf("%v after %d steps:\n%s", err, m.step, out[max(0, len(out)-2000):])
	}
	if notes, _ := os.ReadFile(filepath.Join(dir, "notes.txt")); !strings.HasPrefix(string(notes), fmt.Sprint("step ", steps-2)) {
		t.Fatalf("the notes are %.100s", notes)
	}
	return m
}

func TestAThousandStepsInASmallWindow(t *testing.T) {
	t.Parallel()
	const window = 16_000
	m := runMarathon(t, 1000, window)
	if m.largest > window || m.summaries == 0 || m.rewrites > m.steps/8 {
		t.Errorf("the largest request had %d tokens; %d summaries and %d rewrites in all", m.largest, m.summaries, m.rewrites)
	}
	if m.strayed != "" {
		t.Errorf("a request lacks the task or the rules: %.3000s", m.strayed)
	}
}

func BenchmarkBilledTokens(b *testing.B) {
	for _, window := range []int{16_000, 200_000, 1_000_000} {
		for _, off := range []string{"", "mask"} {
			b.Run(fmt.Sprintf("window=%d/off=%s", window, off), func(b *testing.B) {
				for b.Loop() {
					m := runMarathon(b, 1000, window, "--off", off)
					b.ReportMetric(m.billed/1e6, "Mtokens")
					b.ReportMetric(float64(m.summaries), "summaries")
					b.ReportMetric(float64(m.rewrites), "rewrites")
				}
			})
		}
	}
}

// BenchmarkLateSteps sets the 40 steps before step 2,000 beside the 40 around step 20.
func BenchmarkLateSteps(b *testing.B) {
	median := func(gaps []time.Duration) float64 {
		return slices.Sorted(slices.Values(gaps))[len(gaps)/2].Seconds() * 1000
	}
	for _, window := range []int{16_000, 200_000} {
		b.Run(fmt.Sprint("window=", window), func(b *testing.B) {
			for b.Loop() {
				gaps := runMarathon(b, 2000, window).gaps
				early, late := median(gaps[1:41]), median(gaps[1961:])
				b.ReportMetric(early, "ms-early")
				b.ReportMetric(late, "ms-late")
				b.ReportMetric(late/early, "late/early")
			}
		})
	}
}
