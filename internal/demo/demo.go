// Package demo is a small broken project, and a scripted model that mends it at
// the second attempt.
package demo

import (
	"embed"
	"io/fs"
	"os"

	"tenon/model/scripted"
)

// The task, and the command that proves it done. The project needs only a shell.
const (
	Task   = "The leap year test fails. Fix it."
	Verify = "sh test.sh"
)

//go:embed project
var project embed.FS

// Write puts the broken project in dir.
func Write(dir string) error {
	files, err := fs.Sub(project, "project")
	if err != nil {
		return err
	}
	return os.CopyFS(dir, files)
}

// Script returns the model's part. Its first fix forgets a rule, and it says
// that it is done all the same.
func Script() scripted.Script {
	type args = map[string]string
	const (
		byFour    = `[ $(($1 % 4)) -eq 0 ]`
		byHundred = `[ $(($1 % 100)) -ne 0 ]`
	)
	return scripted.Script{
		scripted.Reply(
			scripted.Say("I will read the code and its test."),
			scripted.Call("read", args{"path": "leap.sh"}),
			scripted.Call("read", args{"path": "test.sh"})),
		scripted.Reply(
			scripted.Say("Centuries are not leap years."),
			scripted.Call("edit", args{"path": "leap.sh", "old": byFour, "new": byFour + " && " + byHundred})),
		scripted.Reply(scripted.Say("Fixed. All tests pass.")),
		scripted.Reply(
			scripted.Say("I was wrong: every fourth century is a leap year."),
			scripted.Call("edit", args{"path": "leap.sh", "old": byHundred, "new": byHundred + ` || [ $(($1 % 400)) -eq 0 ]`})),
		scripted.Reply(scripted.Say("is_leap now applies the rules for 100 and 400 years.")),
	}
}
