package policy

import (
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// readOnlyScript reports whether a script is made only of lists and pipelines of
// read-only commands with literal arguments.
func readOnlyScript(script string) bool {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return false
	}
	ok := true
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case nil, *syntax.File, *syntax.BinaryCmd, *syntax.Subshell, *syntax.Block, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		case *syntax.Stmt:
			ok = ok && !n.Background
		case *syntax.Redirect:
			target := n.Word.Lit()
			ok = ok && (n.Op == syntax.RdrIn && !strings.HasPrefix(target, "/dev/") && target != "" ||
				target == "/dev/null" || n.Op == syntax.DplOut && (target == "1" || target == "2"))
		case *syntax.CallExpr:
			argv, err := expand.Fields(nil, n.Args...)
			ok = ok && err == nil && len(argv) > 0 && readOnly(argv[0], argv[1:])
		default:
			ok = false
		}
		return ok
	})
	return ok
}
