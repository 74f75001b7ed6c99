//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

const cardPlugin = `
def show(_):
    card("Release <b>notes</b>", "one\ntwo", actions = {"Pick the first": "/pick a  b", "Have it tidied": "/tidy"})

command("notes", "show the notes", show, during_turn = True)
command("pick", "pick some", lambda args: "picked [%s]" % args)
command("tidy", "tidy them", lambda _: prompt("Tidy the notes."))
`

func newCardWorld(t *testing.T) *world {
	w := newChatWorld(t, say("All tidy."))
	dir := filepath.Join(w.home, ".config", "tenon", "plugins")
	w.must(os.MkdirAll(dir, 0o755))
	w.must(os.WriteFile(filepath.Join(dir, "notes.star"), []byte(cardPlugin), 0o644))
	return w
}

func TestACardsButtonsWorkInTheBrowser(t *testing.T) {
	w := newCardWorld(t)
	b := browse(t, w.serveWeb())
	b.send("/notes")
	b.shows("Release <b>notes</b> (notes)", "one\ntwo")
	b.look("card")
	b.click("Pick the first")
	b.shows("picked [a")
	b.click("Have it tidied")
	b.shows("All tidy.")
	w.contains(w.lastRequest(), "Tidy the notes.")
}

func TestACardInTheChatSaysWhatToType(t *testing.T) {
	s := newCardWorld(t).openChat()
	s.press("/notes", "\r")
	s.shows("Release <b>notes</b> (notes)", "two", "Have it tidied:  /tidy")
	s.press("/tidy", "\r")
	s.shows("All tidy.")
}
