package cases

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// harborCheck passes on a full reward, in either of the files that Harbor reads.
const harborCheck = `rm -rf .logs; mkdir -p .logs/verifier; bash .tests/test.sh; cd .logs/verifier &&
{ grep -Esqx ' *1(\.0*)? *' reward.txt || grep -Esq '"reward" *: *1(\.0*)? *([,}]|$)' reward.json; }`

// parseHarbor reads a Harbor task. With no container, its fixed paths are rewritten to lie in the trial's folder.
func parseHarbor(name string, all Files) (Case, error) {
	var config struct {
		Steps       []any
		Environment struct {
			DockerImage string `toml:"docker_image"`
			Workdir     string
		}
	}
	if err := toml.Unmarshal([]byte(all.text("task.toml")), &config); err != nil {
		return Case{}, err
	}
	c := Case{Name: name, Tags: []string{"harbor"}, Needs: []string{"bash"}, Check: harborCheck}
	image := all.Under("environment")
	files, workdir, obstacle := build(image)
	_, composed := image["docker-compose.yaml"]
	switch script := all.text("tests/test.sh"); {
	case len(config.Steps) > 0:
		obstacle = "it has several steps"
	case script == "" || all.text("instruction.md") == "":
		return c, errors.New("it lacks instruction.md or tests/test.sh")
	case composed || config.Environment.DockerImage != "":
		obstacle = "it names its own images"
	case regexp.MustCompile(`(?m)^[^#]*\b(apt(-get)?|apk|pip3?|npm) (update|install|add)\b|^[^#]*\buvx\b`).MatchString(script):
		obstacle = "its tests install packages"
	}
	workdir = cmp.Or(config.Environment.Workdir, workdir)
	if c.Files = files.Under(workdir); obstacle == "" && len(c.Files) < len(files) {
		obstacle = "it has files outside " + workdir
	}
	if obstacle != "" {
		return Case{Name: name, Skip: "it needs a container: " + obstacle}, nil
	}
	move := mover(workdir)
	c.Task, c.Files, c.Hidden = move(all.text("instruction.md")), c.Files.Map(move), all.Under("tests").runnable().Map(move).In(".tests")
	if c.Solution = all.Under("solution").runnable().Map(move).In(".solution"); len(c.Solution) > 0 {
		c.Solve = "bash .solution/solve.sh"
	}
	return c, nil
}

func mover(workdir string) func(string) string {
	fixed := regexp.MustCompile(`(^|[^\w./}~-])(` + regexp.QuoteMeta(workdir) + `|/tests|/logs|/solution)($|[^\w-])`)
	return func(text string) string {
		return fixed.ReplaceAllStringFunc(text, func(match string) string {
			m := fixed.FindStringSubmatch(match)
			if m[2] == workdir {
				return m[1] + Work + m[3]
			}
			return m[1] + Work + "/." + m[2][1:] + m[3]
		})
	}
}

// build follows a Dockerfile that only copies files, and returns them by absolute path.
func build(context Files) (files Files, workdir, obstacle string) {
	files, workdir = Files{}, "/app"
	absolute := func(name string) string {
		if path.IsAbs(name) {
			return path.Clean(name)
		}
		return path.Join(workdir, name)
	}
	for line := range strings.Lines(strings.ReplaceAll(context.text("Dockerfile"), "\\\n", " ")) {
		words := strings.Fields(line)
		if len(words) < 2 || strings.HasPrefix(words[0], "#") {
			continue
		}
		switch verb, last := strings.ToUpper(words[0]), words[len(words)-1]; {
		case verb == "FROM" || verb == "LABEL":
		case verb == "WORKDIR":
			workdir = absolute(last)
		case verb == "COPY" && !strings.ContainsAny(line, `*?["$<`) && !strings.HasPrefix(words[1], "--"):
			for _, from := range words[1 : len(words)-1] {
				maps.Copy(files, copied(context, path.Clean(from), absolute(last), strings.HasSuffix(last, "/") || last == "." || absolute(last) == workdir))
			}
		default:
			return nil, workdir, "its Dockerfile has " + verb
		}
	}
	return files, workdir, ""
}

func copied(context Files, from, to string, intoFolder bool) Files {
	file, single := context[from]
	switch {
	case single && intoFolder:
		return Files{path.Join(to, path.Base(from)): file}
	case single:
		return Files{to: file}
	case from == ".":
		return context.In(to)
	}
	return context.Under(from).In(to)
}
