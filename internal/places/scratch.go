package places

import (
	"path/filepath"
	"slices"
)

// caches lists what builds write outside a project. See [Map.locate] for the notation.
const caches = `
$GOCACHE $GOMODCACHE $GOPATH/pkg/mod $GOPATH/pkg/sumdb $GOLANGCI_LINT_CACHE
$XDG_CACHE_HOME/go-build $XDG_CACHE_HOME/golangci-lint $XDG_CACHE_HOME/staticcheck $XDG_CACHE_HOME/gopls
~/Library/Caches/go-build ~/Library/Caches/golangci-lint ~/Library/Caches/staticcheck
~/.npm $NPM_CONFIG_CACHE $npm_config_cache ~/.bun/install/cache $XDG_CACHE_HOME/deno $XDG_CACHE_HOME/node-gyp
$XDG_DATA_HOME/pnpm/store $XDG_CACHE_HOME/pnpm ~/.pnpm-store ~/Library/pnpm/store ~/Library/Caches/pnpm
$YARN_CACHE_FOLDER $XDG_CACHE_HOME/yarn ~/.yarn/berry/cache ~/Library/Caches/Yarn
$CARGO_HOME/registry $CARGO_HOME/git $CARGO_HOME/.package-cache $CARGO_HOME/.package-cache-mutate
$CARGO_HOME/.global-cache $CARGO_TARGET_DIR $SCCACHE_DIR $XDG_CACHE_HOME/sccache
$PIP_CACHE_DIR $XDG_CACHE_HOME/pip ~/Library/Caches/pip $UV_CACHE_DIR $XDG_CACHE_HOME/uv
$XDG_CACHE_HOME/pypoetry ~/Library/Caches/pypoetry
~/.m2/repository ~/.m2/wrapper $GRADLE_USER_HOME/caches $GRADLE_USER_HOME/wrapper $GRADLE_USER_HOME/daemon
$GRADLE_USER_HOME/native $GRADLE_USER_HOME/.tmp $GRADLE_USER_HOME/notifications $GRADLE_USER_HOME/workers
$CCACHE_DIR $XDG_CACHE_HOME/ccache ~/.ccache ~/Library/Caches/ccache $XDG_CACHE_HOME/zig ~/.nuget/packages
`

// Temp returns the temp folders. The home folder or the workspace may lie inside one.
func (m Map) Temp() []string {
	var dirs []string
	for _, dir := range []string{"/tmp", "/var/tmp", m.Env("TMPDIR"), m.Env("TEMP"), m.Env("TMP")} {
		if !filepath.IsAbs(dir) {
			continue
		}
		if dir = resolve(dir); dir != m.Home && dir != filepath.Dir(dir) {
			dirs = append(dirs, dir)
		}
	}
	return sorted(dirs)
}

// Caches returns the build caches: folders, and cargo's few lock files. None holds
// a folder on PATH, a credential or anything of Tenon's own.
func (m Map) Caches() []string {
	holders := map[string]bool{}
	for _, path := range slices.Concat(m.locate("$PATH"), flatten(m.Credentials()), m.Own) {
		for ; !holders[path]; path = filepath.Dir(path) {
			holders[path] = true
		}
	}
	return slices.DeleteFunc(m.locate(caches), func(cache string) bool { return holders[cache] })
}
