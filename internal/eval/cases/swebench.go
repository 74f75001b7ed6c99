package cases

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"tenon/internal/textfile"
)

// readInstances reads SWE-bench's instances, as JSON lines or an array. A repository is taken from
// OWNER/NAME beside the file if it is there, and else from GitHub.
func readInstances(file string) (all []Case, err error) {
	text, err := textfile.Read(file)
	gjson.ForEachLine(text, func(line gjson.Result) bool {
		for _, row := range line.Array() {
			c := Case{Name: row.Get("instance_id").Str, Task: row.Get("problem_statement").Str, Commit: row.Get("base_commit").Str}
			repo := row.Get("repo").Str
			if c.Name == "" || c.Task == "" || c.Commit == "" || !filepath.IsLocal(repo) {
				err = fmt.Errorf("%s: instance %d lacks instance_id, problem_statement, repo or base_commit", file, len(all)+1)
				return false
			} else if c.Repo = filepath.Join(filepath.Dir(file), repo); !exists(c.Repo) {
				c.Repo = "https://github.com/" + repo
			}
			all = append(all, c)
		}
		return true
	})
	if err == nil && len(all) == 0 {
		err = errors.New(file + " holds no SWE-bench instance")
	}
	return all, err
}

// ReadTar returns the files and links of an archive.
func ReadTar(r io.Reader) (Files, error) {
	files, archive := Files{}, tar.NewReader(r)
	for {
		h, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		} else if err != nil {
			return nil, err
		}
		switch name := strings.TrimPrefix(h.Name, "./"); h.Typeflag {
		case tar.TypeSymlink:
			files[name] = File{Data: []byte(h.Linkname), Link: true}
		case tar.TypeReg:
			data, err := io.ReadAll(archive)
			if err != nil {
				return nil, err
			}
			files[name] = File{Data: data, Exec: h.Mode&0o100 != 0}
		}
	}
}
