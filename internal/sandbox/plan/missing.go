package plan

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"tenon/internal/places"
	"tenon/internal/workspace"
)

// cacheMakers lists programs, each with the caches that it makes on its first use:
// by the end of the path, or by the variable that names it.
const cacheMakers = `
go             /go-build /pkg/mod /pkg/sumdb $GOCACHE $GOMODCACHE
golangci-lint  /golangci-lint $GOLANGCI_LINT_CACHE
staticcheck    /staticcheck
npm            /.npm $NPM_CONFIG_CACHE $npm_config_cache
pnpm           /pnpm /pnpm/store
yarn           /yarn /Yarn /berry/cache $YARN_CACHE_FOLDER
bun            /install/cache
deno           /deno
cargo          /registry /git $CARGO_TARGET_DIR
sccache        /sccache $SCCACHE_DIR
pip            /pip $PIP_CACHE_DIR
uv             /uv $UV_CACHE_DIR
poetry         /pypoetry
mvn            /.m2/repository /.m2/wrapper
gradle         /caches /wrapper /daemon /native /.tmp /notifications /workers
ccache         /ccache $CCACHE_DIR
zig            /zig
dotnet         /.nuget/packages
`

// makeCaches makes the missing caches of the programs that are installed. One that
// cannot be made stays closed, and a command that needs it is told so.
func makeCaches(m places.Map, caches []string) {
	for line := range strings.Lines(strings.TrimSpace(cacheMakers)) {
		fields := strings.Fields(line)
		if !installed(m, fields[0]) {
			continue
		}
		for _, cache := range caches {
			made := slices.ContainsFunc(fields[1:], func(end string) bool {
				return strings.HasSuffix(cache, end) || end[0] == '$' && filepath.Clean(m.Env(end[1:])) == cache
			})
			if made && (runtime.GOOS == "darwin" || !strings.Contains(cache, "/Library/")) {
				_ = os.MkdirAll(cache, 0o755)
			}
		}
	}
}

// installed also counts a project's own wrapper, such as gradlew.
func installed(m places.Map, program string) bool {
	paths := []string{filepath.Join(m.Root, program+"w")}
	for _, dir := range filepath.SplitList(m.Env("PATH")) {
		paths = append(paths, filepath.Join(dir, program))
	}
	return slices.ContainsFunc(paths, func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	})
}

// makeOwn makes a missing folder of Tenon's, so that a command cannot be the first to.
func makeOwn(path string) {
	if missing(path) && !hasExtension(filepath.Base(path)) {
		_ = os.MkdirAll(path, 0o700)
	}
}

func hasExtension(name string) bool { return strings.Contains(name[1:], ".") }

// missing reports whether there is no such file, and no link on the way to it.
func missing(path string) bool {
	if _, err := os.Lstat(path); err == nil {
		return false
	}
	resolved, err := workspace.Resolve("", path)
	return err == nil && resolved == path
}
