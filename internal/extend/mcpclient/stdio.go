package mcpclient

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"tenon/internal/clip"
	"tenon/internal/sandbox"
)

const (
	// patience is how long a server has to end once its input is closed.
	patience = 200 * time.Millisecond
	// longestMessage bounds what a server can make Tenon hold.
	longestMessage = 64 << 20
)

// inherited are the variables that programs cannot do without. None of them holds a secret.
const inherited = "PATH HOME USER LOGNAME SHELL LANG LC_ALL TZ TMPDIR " +
	"SYSTEMROOT SYSTEMDRIVE COMSPEC PATHEXT APPDATA LOCALAPPDATA PROGRAMFILES USERPROFILE USERNAME TEMP"

// A process is a server that speaks on its stdin and stdout.
type process struct {
	service *sandbox.Service
	input   io.WriteCloser
	output  *io.PipeReader
	log     tail
}

func startProcess(c Config, o *Options) (p *process, err error) {
	cmd := exec.Command(find(c.Command, cmp.Or(c.Env["PATH"], o.Getenv("PATH"))), c.Args...)
	if cmd.Dir = c.Cwd; !filepath.IsAbs(c.Cwd) {
		cmd.Dir = filepath.Join(o.Root, c.Cwd)
	}
	if info, err := os.Stat(cmd.Dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("its cwd, %s, is not a folder", cmd.Dir)
	}
	for name := range strings.FieldsSeq(inherited) {
		if value := o.Getenv(name); value != "" {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	for name, value := range c.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	p = &process{}
	if p.input, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	stdout, written, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer written.Close()
	cmd.Stdout, cmd.Stderr = written, &p.log
	if p.service, err = sandbox.StartService(cmd); err != nil {
		if _ = stdout.Close(); errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("there is no program %q; install it, or give its whole path, with its arguments under args", c.Command)
		}
		return nil, err
	}
	p.output = p.sift(stdout)
	return p, nil
}

// find looks for a program in the server's PATH, which may not be Tenon's.
func find(program, path string) string {
	if filepath.Base(program) != program {
		return program
	}
	for _, dir := range filepath.SplitList(path) {
		if found, err := exec.LookPath(filepath.Join(dir, program)); err == nil && filepath.IsAbs(dir) {
			return found
		}
	}
	return program
}

// sift passes the protocol's messages on. Many servers print other lines too, which go to the log.
func (p *process) sift(stdout *os.File) *io.PipeReader {
	messages, w := io.Pipe()
	go func() {
		<-p.service.Exited()
		time.AfterFunc(patience, func() { _ = stdout.Close() }) // which a child may hold open
	}()
	go func() {
		lines := bufio.NewScanner(stdout)
		for lines.Buffer(nil, longestMessage); lines.Scan(); {
			line, to := strings.TrimPrefix(lines.Text(), "\ufeff")+"\n", io.Writer(&p.log)
			if strings.HasPrefix(strings.TrimSpace(line), "{") && gjson.Get(line, "jsonrpc").Exists() {
				to = w
			}
			_, _ = io.WriteString(to, line)
		}
		if lines.Err() != nil && !errors.Is(lines.Err(), os.ErrClosed) {
			fmt.Fprintf(&p.log, "\nA message is over the limit of %d MiB.\n", longestMessage>>20)
		}
		_ = w.Close()
	}()
	return messages
}

func (p *process) transport() mcp.Transport {
	return &mcp.IOTransport{Reader: p.output, Writer: p.input, MaxLineLength: -1}
}

// stop ends the server, and tells of its end: its own exit code and its last words, if it had any.
func (p *process) stop(patience time.Duration) (account string) {
	_ = p.input.Close()
	if code, own := p.service.Stop(patience); own {
		account = fmt.Sprintf("; it exited with %d", code)
	}
	_ = p.output.Close()
	if words := p.log.String(); words != "" {
		account += "; it last said: " + words
	}
	return account
}

// A tail keeps the end of what a server logs.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(data []byte) (int, error) {
	const kept = 8 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, data...)
	t.text = t.text[max(0, len(t.text)-kept):]
	return len(data), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.Join(strings.Fields(clip.Output(t.text, 500, true)), " ")
}
