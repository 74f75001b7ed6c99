//go:build unix

package e2e

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// needs returns a program's path. Without it the test is skipped, but not in CI.
func needs(t testing.TB, program string) string {
	path, err := exec.LookPath(program)
	if err != nil && os.Getenv("TENON_TEST_TOOLS") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	return path
}

// firstAddress returns the first address that is printed, and lets the rest be printed.
func firstAddress(t testing.TB, out io.Reader) string {
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if at := strings.Index(lines.Text(), "http://"); at >= 0 && strings.Contains(lines.Text(), "token=") {
			go func() { _, _ = io.Copy(io.Discard, out) }()
			return lines.Text()[at:]
		}
	}
	t.Fatal("no address was printed")
	return ""
}

// serveWeb starts tenon web, and returns its address.
func (w *world) serveWeb(args ...string) string {
	p := w.command(append([]string{"web"}, args...)...)
	p.Stdout, p.Cancel = nil, func() error { return p.Process.Signal(syscall.SIGTERM) }
	out, err := p.StdoutPipe()
	w.must(err)
	w.must(p.Start())
	w.Cleanup(func() {
		if _ = p.Wait(); p.ProcessState.ExitCode() != 0 {
			w.Errorf("tenon web: %v\n%s", p.ProcessState, &p.stderr)
		}
	})
	return firstAddress(w, out)
}

// A browser is a page in headless Chromium, which can reach loopback alone.
type browser struct {
	testing.TB
	ctx context.Context
}

func browse(t testing.TB, address string) *browser {
	home := t.TempDir()
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	ctx, release := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(needs(t, "chromium")), chromedp.NoSandbox,
		chromedp.NoInheritEnv, chromedp.Env("HOME="+home, "PATH="+os.Getenv("PATH")), chromedp.UserDataDir(home), chromedp.StartTimeout(time.Minute),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	ctx, _ = chromedp.NewContext(ctx)
	t.Cleanup(func() { _ = chromedp.Cancel(ctx); release(); cancel() })
	b := &browser{t, ctx}
	b.do(chromedp.EmulateViewport(1280, 800), chromedp.Navigate(address))
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

func (b *browser) eval(script string) string {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+script+")"))
	if err != nil {
		b.Fatal(err)
	}
	return value
}

func (b *browser) until(condition string) {
	b.Helper()
	if _, err := chromedp.Run(b.ctx, chromedp.Poll[bool]("Boolean("+condition+")", chromedp.WithPollingInterval(10*time.Millisecond), chromedp.WithPollingTimeout(time.Minute))); err != nil {
		b.Fatalf("%s: %v\n%s", condition, err, b.eval("document.body.innerText"))
	}
}

// arrives waits for an element, also across a change of page.
func (b *browser) arrives(selector string) {
	b.Helper()
	b.do(chromedp.WaitVisible(chromedp.CSS(selector)))
}

func (b *browser) shows(parts ...string) {
	b.Helper()
	for _, part := range parts {
		b.until(fmt.Sprintf("document.body.innerText.includes(%q)", part))
	}
}

// enter types some keys, and then Enter as a keyboard sends it: a page that takes the key gets no new line.
func (b *browser) enter(keys string) {
	b.Helper()
	b.do(chromedp.KeyEvent(keys))
	if _, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: "Enter", Text: "\r", WindowsVirtualKeyCode: 13}); err != nil {
		b.Fatal(err)
	}
}

func (b *browser) send(text string) {
	b.Helper()
	b.until(`document.querySelector("h1")`)
	b.do(chromedp.Focus(chromedp.CSS("#input")))
	b.enter(text)
}

// click takes a button, a link or a fold by the start of its text.
func (b *browser) click(label string) {
	b.Helper()
	find := fmt.Sprintf(`[...document.querySelectorAll("button, a, summary")].find(e => e.checkVisibility() && e.innerText.startsWith(%q))`, label)
	b.until(find)
	b.eval(find + ".click()")
}

// look checks that nothing is wider than the screen, on a desk and on a phone. It saves
// pictures if TENON_TEST_PICTURES names a folder.
func (b *browser) look(name string) {
	b.Helper()
	for _, screen := range []struct {
		width  int64
		scheme string
	}{{390, "dark"}, {1280, "light"}} {
		b.do(chromedp.EmulateViewport(screen.width, 800))
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: screen.scheme}}})
		if wide := b.eval(`[...document.querySelectorAll("html, #scroll")].some(e => e.scrollWidth > e.clientWidth)`); err != nil || wide != "false" {
			b.Errorf("%s overflows at %d: %v", name, screen.width, err)
		}
		if dir := os.Getenv("TENON_TEST_PICTURES"); dir != "" {
			picture, _ := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
			_ = os.WriteFile(filepath.Join(dir, fmt.Sprintf("%s-%d.png", name, screen.width)), picture, 0o644)
		}
	}
}
