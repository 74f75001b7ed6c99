package files

import (
	"context"
	"os"

	"tenon/event"
	"tenon/internal/textfile"
	"tenon/internal/workspace"
	"tenon/tool"
)

// ForPrograms returns file tools for a caller that is no model: text returns all of a file
// with no numbers, and write and edit do not ask that it was read first.
func ForPrograms(o Options) []tool.Tool {
	o.Seen = func(path string) string {
		state, _ := load(path) // the tool meets the same error
		return workspace.BlobID(state.Data)
	}
	text := tool.New("text", "", func(a readArgs) (tool.Action, error) {
		path, err := o.resolve(a.Path)
		return tool.Action{Title: o.display(path), Access: tool.Access{Reads: []string{path}}, Run: func(context.Context) (out event.Output, err error) {
			if _, err = os.Stat(path); err == nil {
				out.Text, err = textfile.Read(path)
			}
			return out, err
		}}, err
	})
	return []tool.Tool{text, Write(o), Edit(o)}
}
