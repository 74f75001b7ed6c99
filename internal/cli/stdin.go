package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"tenon/internal/textfile"
)

const (
	// stdinPatience is how long a pipe may be silent. Schedulers and other agents
	// often leave one open that will never carry anything.
	stdinPatience = time.Second
	maxStdinBytes = 4 << 20
	stdinHelp     = "wait for the end of stdin, however long it is silent"
)

// readStdin returns the text that is piped in. Unless wait is set, it skips a
// terminal, and a pipe that stays silent.
func readStdin(ctx context.Context, sys System, wait bool) (string, error) {
	if info, err := sys.Stdin.Stat(); err != nil || info.Mode()&os.ModeCharDevice != 0 && !wait {
		return "", nil //nolint:nilerr // a closed stdin is an empty one
	}
	var data []byte
	began, ended := make(chan struct{}), make(chan error, 1)
	go func() {
		input := bufio.NewReader(io.LimitReader(sys.Stdin, maxStdinBytes+1))
		_, _ = input.Peek(1) // ReadAll meets the same error
		close(began)
		var err error
		data, err = io.ReadAll(input)
		ended <- err
	}()
	patience := time.After(stdinPatience)
	for {
		select {
		case <-ctx.Done():
			return "", errors.New("interrupted while reading stdin")
		case err := <-ended:
			return stdinText(data, err)
		case <-patience:
		}
		select {
		case <-began:
		default:
			if !wait {
				fmt.Fprintln(sys.Stderr, "tenon: stdin is open but silent, so it was skipped; pass --stdin to wait for it")
				return "", nil
			}
		}
		fmt.Fprintln(sys.Stderr, "tenon: waiting for the end of stdin")
	}
}

func stdinText(data []byte, err error) (string, error) {
	if err != nil {
		return "", fmt.Errorf("cannot read stdin: %w", err)
	}
	if len(data) > maxStdinBytes {
		return "", fmt.Errorf("stdin is over %d MiB; save it to a file and name that in the task", maxStdinBytes>>20)
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return "", fmt.Errorf("stdin %w; save it and name the file in the task", err)
	}
	return strings.ReplaceAll(textfile.Visible(text), "\r\n", "\n"), nil
}
