//go:build unix

package e2e

import (
	"regexp"
	"strings"
	"testing"

	"tenon/internal/gittest"
)

func TestAnEditThatProtectDisplacedCanBeBroughtBack(t *testing.T) {
	w := newWorld(t, call("sh", `{"command":"echo up > lifeline; cat go-on"}`), say("done"))
	gittest.Sh(t, w.dir, "echo old > 'my test.txt'"+gittest.Commit+"mkfifo go-on")
	p, command := w.startLingering("run", "--yes", "--protect", "*.txt", "task")
	gittest.Sh(t, w.dir, "echo mine > 'my test.txt'; echo > go-on")
	command.awaitEnd()
	remedy := regexp.MustCompile(`cp .*`).FindString(w.wait(p, 0).stderr.String())
	if got := gittest.Sh(t, w.dir, "cat my*; "+remedy+"\ncat my*"); got != "old\nmine" {
		t.Errorf("got %q after\n%s", got, &p.stderr)
	}
}

func TestManyDisplacedFilesAreListedInAFile(t *testing.T) {
	w := newWorld(t, call("sh", `{"command":"sh many.sh"}`), say("done"))
	w.write("many.sh", "for n in $(seq 30); do echo $n > $n.txt; done; ln -s 1.txt link.txt")
	said := w.run(0, "run", "--yes", "--protect", "*.txt", "task").stderr.String()
	_, list, _ := strings.Cut(said, "the commands in ")
	list, _, _ = strings.Cut(list, "\n")
	if got := gittest.Sh(t, w.dir, "test ! -e 1.txt; sh '"+list+"'; ls *.txt | wc -l; cat 30.txt; readlink link.txt"); got != "31\n30\n1.txt" {
		t.Errorf("got %q after\n%s", got, said)
	}
}
