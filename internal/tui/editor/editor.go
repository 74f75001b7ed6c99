// Package editor is the text that the user is writing, with a caret and Emacs's keys.
package editor

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"tenon/internal/tui/styled"
)

// Undo keeps this many steps, and fewer of a text so long that they would take more bytes than this.
const undoSteps, undoBytes = 200, 16 << 20

// An Editor holds a text of any number of lines. The zero Editor is empty.
type Editor struct {
	state
	undo []state
	// typing is set while insertions add to one step of undo.
	typing bool
	killed string
	layout layout
}

// A state is a text and the offset of the caret in it.
type state struct {
	text  string
	caret int
}

// Text returns all of the text.
func (e *Editor) Text() string { return e.text }

// Before returns the text before the caret.
func (e *Editor) Before() string { return e.text[:e.caret] }

// Set replaces the text, and puts the caret at its end.
func (e *Editor) Set(text string) { e.replace(0, len(e.text), text) }

// Complete replaces the n bytes before the caret.
func (e *Editor) Complete(n int, text string) { e.replace(e.caret-n, e.caret, text) }

// Paste inserts text, with its line breaks made alike.
func (e *Editor) Paste(text string) {
	e.Complete(0, strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
}

// Type inserts text so that a word is undone at once.
func (e *Editor) Type(text string) {
	joins := e.typing
	if e.Complete(0, text); joins && text != "" {
		e.undo = e.undo[:len(e.undo)-1]
	}
	e.typing = text != "" && text != " "
}

func (e *Editor) replace(from, to int, text string) {
	if e.typing = false; from == to && text == "" {
		return
	}
	steps := max(2, min(undoSteps, undoBytes/(1+len(e.text))))
	e.undo = append(slices.Delete(e.undo, 0, max(0, len(e.undo)-steps)), e.state)
	e.state = state{e.text[:from] + text + e.text[to:], from + len(text)}
}

func (e *Editor) kill(from, to int) {
	if from < to {
		e.killed = e.text[from:to]
		e.replace(from, to, "")
	}
}

// Press acts on a key, named as in "ctrl+w", and reports whether that is one of the editor's.
func (e *Editor) Press(key string) bool {
	if to, moves := e.target(key); moves {
		e.caret, e.typing = to, false
		return true
	}
	switch key {
	case "backspace", "shift+backspace", "ctrl+h":
		e.replace(e.left(), e.caret, "")
	case "delete", "ctrl+d":
		e.replace(e.caret, e.right(), "")
	case "ctrl+w":
		e.kill(e.wordLeft(func(r rune) bool { return !unicode.IsSpace(r) }), e.caret)
	case "alt+backspace", "ctrl+backspace":
		e.kill(e.wordLeft(isWord), e.caret)
	case "alt+d", "alt+delete", "ctrl+delete":
		e.kill(e.caret, e.wordRight())
	case "ctrl+u":
		e.kill(min(e.lineStart(), e.left()), e.caret)
	case "ctrl+k":
		e.kill(e.caret, max(e.lineEnd(), e.right()))
	case "ctrl+y":
		e.Complete(0, e.killed)
	case "ctrl+_", "ctrl+/", "ctrl+-", "ctrl+shift+-":
		if last := len(e.undo) - 1; last >= 0 {
			e.state, e.undo, e.typing = e.undo[last], e.undo[:last], false
		}
	default:
		return false
	}
	return true
}

func (e *Editor) target(key string) (offset int, moves bool) {
	switch key {
	case "left", "ctrl+b":
		return e.left(), true
	case "right", "ctrl+f":
		return e.right(), true
	case "alt+left", "ctrl+left", "alt+b":
		return e.wordLeft(isWord), true
	case "alt+right", "ctrl+right", "alt+f":
		return e.wordRight(), true
	case "home", "ctrl+a":
		return e.lineStart(), true
	case "end", "ctrl+e":
		return e.lineEnd(), true
	}
	return 0, false
}

func (e *Editor) lineStart() int { return strings.LastIndexByte(e.Before(), '\n') + 1 }

func (e *Editor) lineEnd() int {
	rest, _, _ := strings.Cut(e.text[e.caret:], "\n")
	return e.caret + len(rest)
}

// left reads from the start of the line, as glyphs can only be told apart forwards.
func (e *Editor) left() int {
	last := max(0, e.caret-1)
	for at := e.lineStart(); at < e.caret; at += styled.First(e.text[at:]).Size {
		last = at
	}
	return last
}

func (e *Editor) right() int {
	if e.caret == len(e.text) {
		return e.caret
	}
	return e.caret + styled.First(e.text[e.caret:]).Size
}

func (e *Editor) wordLeft(inWord func(rune) bool) int {
	return len(strings.TrimRightFunc(strings.TrimRightFunc(e.Before(), not(inWord)), inWord))
}

func (e *Editor) wordRight() int {
	return len(e.text) - len(strings.TrimLeftFunc(strings.TrimLeftFunc(e.text[e.caret:], not(isWord)), isWord))
}

func isWord(r rune) bool {
	return r != utf8.RuneError && unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
}

func not(is func(rune) bool) func(rune) bool { return func(r rune) bool { return !is(r) } }
