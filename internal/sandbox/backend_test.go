//go:build linux

package sandbox

import (
	"os"
	"strings"
	"testing"

	"tenon/internal/sandbox/jail"
)

const complaint = "setting up uid map: Permission denied"

// breakProgram puts a program that fails first on PATH. Such tests run alone, as a
// file cannot be run while a child of another test has it open for writing.
func (w *world) breakProgram(name string) {
	w.write("~/bin/"+name, "#!/bin/sh\necho '"+complaint+"' >&2\nexit 1\n")
	w.check(os.Chmod(w.path("~/bin/"+name), 0o755))
	w.env["PATH"] = w.path("~/bin") + ":" + w.env["PATH"]
	w.runner().cells.host.Writable = []string{w.root} // home is in a temp folder
}

func TestFallbackToLandlock(t *testing.T) {
	programs := []string{"bwrap"}
	if os.Geteuid() != 0 {
		programs = append(programs, "nsenter")
	}
	for _, program := range programs {
		t.Run(program, func(t *testing.T) {
			bubblewrap.detect(t)
			w := newWorld(t, landlock, newFolder(t, kit))
			delete(w.env, jail.ChoiceVariable)
			w.breakProgram(program)
			w.sh(Strict, "touch inside").works().notes("uses landlock").notes(complaint)
			w.sh(Workspace, "! touch ~/outside").works().hasNoNotes()

			backend, err := w.runner().cells.host.Detect(t.Context())
			if err != nil || backend.Name != "landlock" || !strings.Contains(backend.Weaker[0], complaint) {
				t.Errorf("Detect = %+v, %v", backend, err)
			}
		})
	}
}

func TestNothingRunsWithoutABackEnd(t *testing.T) {
	for choice, want := range map[string]string{"": complaint, "bubblewrap": complaint, "landlock": "does not offer", "other": jail.ChoiceVariable} {
		w := newWorld(t, bubblewrap, newFolder(t, kit))
		w.limit, w.env[jail.ChoiceVariable] = new(0), choice
		w.breakProgram("bwrap")
		_, startErr := w.runner().Start(t.Context(), "touch ran")
		for _, err := range []error{startErr, w.runner().cells.host.Available(t.Context())} {
			if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
				t.Errorf("with %q: error %q, want one line with %q", choice, err, want)
			}
		}
		w.wantFile("ran", absent)
		w.sh(Off, "true").works()
	}
}

func TestProjectsOwnBwrapIsNotRun(t *testing.T) {
	alone(t, []variant{bubblewrap}, func(w *world) {
		w.root = w.path("~/bin")
		w.breakProgram("bwrap")
		w.sh(Strict, "true").works().hasNoNotes()
	})
}

func TestPrivilegesAreDropped(t *testing.T) {
	on(t, current, func(w *world) {
		capabilities := "0000000000000000"
		if os.Geteuid() == 0 {
			capabilities = "000000000000041b" // the owners and modes of files, and low ports
		}
		w.sh(Workspace, "cat /proc/self/status").prints("CapPrm:\t" + capabilities).prints("NoNewPrivs:\t1").prints("Seccomp:\t2")
	})
}
