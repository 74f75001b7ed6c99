package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"tenon/internal/clip"
)

// choose returns the index of the item that the user picks by its number, or -1 if they give none.
func choose(ctx context.Context, sys System, title string, items []string) (int, error) {
	fmt.Fprintln(sys.Stdout, title)
	for i, item := range items {
		fmt.Fprintf(sys.Stdout, "%3d  %s\n", i+1, clip.Printable(item))
	}
	for {
		line, err := readLine(ctx, sys, "Number (1): ")
		if err != nil {
			return -1, ctx.Err()
		}
		if n, _ := strconv.Atoi(cmp.Or(line, "1")); n >= 1 && n <= len(items) {
			return n - 1, nil
		}
	}
}

// readLine leaves all later input unread.
func readLine(ctx context.Context, sys System, cue string) (string, error) {
	fmt.Fprint(sys.Stdout, cue)
	line, err := unlessDone(ctx, func() (line string, err error) {
		for b := make([]byte, 1); err == nil && b[0] != '\n'; {
			var n int
			n, err = sys.Stdin.Read(b)
			line += string(b[:n])
		}
		return line, err
	})
	return strings.TrimSpace(line), err
}
