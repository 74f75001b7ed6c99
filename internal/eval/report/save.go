package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"tenon/internal/atomicfile"
	"tenon/internal/eval"
)

// Page is the name of the HTML in a run's folder.
const Page = "report.html"

// Save writes the report to the run's folder.
func (r Report) Save() error {
	data, err := json.Marshal(r)
	return errors.Join(err, atomicfile.Write(filepath.Join(r.Dir, File), data, 0o600), atomicfile.Write(filepath.Join(r.Dir, Page), r.HTML(), 0o600))
}

// WritePredictions writes the patch of each trial that was run, in SWE-bench's format.
func (r Report) WritePredictions(path string) error {
	var lines bytes.Buffer
	for _, t := range r.Trials {
		if t.Outcome == eval.Broken {
			continue
		}
		patch, err := os.ReadFile(filepath.Join(r.Dir, t.File("patch")))
		row := map[string]string{"instance_id": t.Case, "model_name_or_path": t.Agent, "model_patch": string(patch)}
		if err = errors.Join(err, json.NewEncoder(&lines).Encode(row)); err != nil {
			return err
		}
	}
	return atomicfile.Write(path, lines.Bytes(), 0o644)
}
