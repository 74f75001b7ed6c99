package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"tenon/event"
	"tenon/internal/app"
	"tenon/internal/journal"
)

// An exporter is the process that turns a run's events into spans.
type exporter struct {
	cmd    *exec.Cmd
	events io.WriteCloser
}

// fleetProgram finds tenon-fleet beside this program, or on PATH.
func fleetProgram() (string, error) {
	self, _ := os.Executable()
	for _, name := range []string{filepath.Join(filepath.Dir(self), "tenon-fleet"), "tenon-fleet"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("tenon-fleet is not installed; run go install ./cmd/tenon-fleet in Tenon's repository")
}

// startExporter returns nil if no collector is named.
func startExporter(o app.Options, stderr io.Writer) (*exporter, error) {
	address := strings.TrimSpace(o.Getenv("TENON_OTLP"))
	if address == "" {
		return nil, nil
	}
	if !strings.HasPrefix(address, "http://") && !strings.HasPrefix(address, "https://") {
		return nil, errors.New("TENON_OTLP must be a collector's HTTP address, such as http://localhost:4318")
	}
	program, err := fleetProgram()
	if err != nil {
		return nil, errors.New("TENON_OTLP is set, but " + err.Error())
	}
	content, _ := strconv.ParseBool(o.Getenv("TENON_OTLP_CONTENT"))
	x := &exporter{cmd: exec.Command(program, "otlp", "--content="+strconv.FormatBool(content), address)}
	x.cmd.Stderr, x.cmd.Env = stderr, slices.DeleteFunc(append([]string{}, o.Env...), func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
		return !strings.HasPrefix(name, "OTEL_") && !strings.HasPrefix(name, "SSL_") && !strings.HasSuffix(name, "_PROXY") && name != "SYSTEMROOT"
	})
	if x.events, err = x.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	return x, x.cmd.Start()
}

// send never fails a run: the exporter says what went wrong.
func (x *exporter) send(e event.Event) {
	if x != nil {
		_, _ = x.events.Write(journal.Format([]event.Event{e}))
	}
}

func (x *exporter) close() {
	if x != nil {
		_, _ = x.events.Close(), x.cmd.Wait()
	}
}

// newSpans returns the command that an exporter runs in tenon-fleet.
func newSpans(sys System) *cobra.Command {
	var content bool
	cmd := &cobra.Command{Use: "otlp URL", Hidden: true, Args: cobra.ExactArgs(1), RunE: func(cmd *cobra.Command, args []string) error {
		if sys.Services == nil {
			return errNeedsServices
		}
		signal.Ignore(os.Interrupt) // an interrupted run has a last span too
		return sys.Services.Spans(context.WithoutCancel(cmd.Context()), sys.Stdin, args[0], content)
	}}
	cmd.Flags().BoolVar(&content, "content", false, "include messages, arguments and results")
	return cmd
}
