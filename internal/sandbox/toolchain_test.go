//go:build linux

package sandbox

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// require skips the test unless the program works outside the sandbox. It looks in
// a home of its own, so that the program's first use is still to come.
func (w *world) require(version string) {
	w.Helper()
	if output, err := w.hostCommand("HOME=" + w.TempDir() + " " + version).CombinedOutput(); err != nil {
		w.Skipf("%s: %v\n%s", version, err, output)
	}
}

// seedGoCache copies the compiled testing package from the user's build cache to the
// kit. Without that, each new home folder would compile it for some ten seconds.
var seedGoCache = sync.OnceValue(func() error {
	if os.Getenv(kitVariable) != "" {
		return nil
	}
	list, err := exec.Command("go", "list", "-export", "-deps", "-f", "{{.BuildID}} {{.Export}}", "testing/internal/testdeps", "testing").Output()
	errs := []error{err}
	for line := range strings.Lines(string(list)) {
		id, archive, ok := strings.Cut(strings.TrimSpace(line), " ")
		if !ok {
			continue
		}
		id, _, _ = strings.Cut(id, "/")
		action, _ := base64.RawURLEncoding.DecodeString(id)
		cache := filepath.Dir(filepath.Dir(archive))
		entries, _ := filepath.Glob(filepath.Join(cache, "*", hex.EncodeToString(action)+"*-a"))
		for _, file := range append(entries, archive) {
			errs = append(errs, copyFile(file, filepath.Join(kit, "go-build", strings.TrimPrefix(file, cache))))
		}
	}
	return errors.Join(errs...)
})

func TestGoTest(t *testing.T) {
	on(t, current, func(w *world) {
		w.require("go version")
		w.check(seedGoCache())
		w.write("go.mod", "module example\n")
		w.write("a.go", "package a\n")
		w.write("a_test.go", "package a\nimport \"testing\"\nfunc TestTemp(t *testing.T) { t.TempDir() }\n")
		w.verify(Strict, "go build .").works().hasNoNotes()
		w.host("cp -rsn " + kit + "/go-build ~/.cache")
		w.verify(Strict, "go test -vet=off ./...").works().prints("ok").hasNoNotes()
	})
}

func TestCargoTest(t *testing.T) {
	on(t, current, func(w *world) {
		w.env["RUSTUP_HOME"] = cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(os.Getenv("HOME"), ".rustup"))
		w.require("cargo --version")
		w.write("Cargo.toml", "[package]\nname = \"a\"\nversion = \"0.1.0\"\n[lib]\ndoctest = false\n")
		w.write("src/lib.rs", "#[test]\nfn listens() { std::net::TcpListener::bind(\"127.0.0.1:0\").unwrap(); }\n")
		w.verify(Strict, "cargo test").works().prints("1 passed").hasNoNotes()
	})
}

func TestPytest(t *testing.T) {
	on(t, current, func(w *world) {
		w.require("pytest --version")
		w.write("test_a.py", `
import multiprocessing, os, socket

def test_all(tmp_path):
    (tmp_path / "a").write_text("a")
    socket.create_connection((server := socket.create_server(("127.0.0.1", 0))).getsockname()).close()
    multiprocessing.Lock()
    os.openpty()
`)
		w.verify(Strict, "pytest -q").works().prints("1 passed").hasNoNotes()
	})
}

// privateRegistry serves one package, to those who have the token.
func (w *world) privateRegistry(token string) (address string) {
	w.write("~/source/package/package.json", `{"name": "inner", "version": "1.0.0"}`)
	w.write("~/source/package/index.js", `console.log("inner runs")`)
	w.host("cd ~/source && tar czf inner.tgz package")
	server := httptest.NewServer(http.HandlerFunc(func(answer http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer "+token:
			answer.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/inner":
			fmt.Fprintf(answer, `{"name": "inner", "dist-tags": {"latest": "1.0.0"},
				"versions": {"1.0.0": {"name": "inner", "version": "1.0.0", "dist": {"tarball": "http://%s/inner.tgz"}}}}`, r.Host)
		default:
			http.ServeFile(answer, r, w.path("~/source/inner.tgz"))
		}
	}))
	w.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func TestPrivateNpmInstall(t *testing.T) {
	on(t, current, func(w *world) {
		if _, err := exec.LookPath("npm"); err != nil {
			w.Skip(err)
		}
		registry := w.privateRegistry("test-token")
		w.write("~/.npmrc", "//"+registry+"/:_authToken=test-token\n")
		w.write(".npmrc", "registry=http://"+registry+"/\naudit=false\nupdate-notifier=false\n")
		w.write("package.json", `{"dependencies": {"inner": "1.0.0"}, "scripts": {"test": "node -e \"require('inner')\""}}`)
		w.sh(Workspace, "npm install").fails().asksFor("credential:npm")
		w.sh(Workspace, "npm install", "credential:npm").works()
		w.verify(Strict, "npm test").works().prints("inner runs").hasNoNotes()
	})
}
