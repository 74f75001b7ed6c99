package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"tenon/internal/atomicfile"
	"tenon/internal/clip"
	"tenon/internal/page"
	"tenon/internal/textfile"
)

const (
	mailFolder = ".kaizen/mail"
	// mailDataBytes is how much of a mail a task has.
	mailDataBytes = 16 << 10
)

// A Cursor says which mails of a mailbox have been seen.
type Cursor struct {
	// Validity and UID are IMAP's. A Maildir has no order, so Names has all that were seen and are still there.
	Validity uint32   `json:"uid_validity,omitempty"`
	UID      uint32   `json:"uid,omitempty"`
	Names    []string `json:"names,omitempty"`
}

// A Mailbox passes on the mails after a cursor, and moves that. It changes and marks nothing.
type Mailbox func(ctx context.Context, cursor *Cursor, take func(Mail)) error

// A Scan is what was found. Its paths are from the repository.
type Scan struct {
	Mails  []Scanned `json:"mails"`
	Report string    `json:"report,omitempty"`
}

// A Scanned mail has the rule that applied to it, if one did.
type Scanned struct {
	From    string `json:"from"`
	Subject string `json:"subject"`
	Class   string `json:"class"`
	Rule    string `json:"rule,omitempty"`
	Task    string `json:"task_file,omitempty"`
}

// ScanMail moves its cursor only once the report and the tasks are written. name tells the mailbox from others.
func (r *Runner) ScanMail(ctx context.Context, repo, name string, box Mailbox) (scan Scan, err error) {
	rules, err := readMailRules(repo)
	if err != nil {
		return scan, err
	}
	root, err := os.OpenRoot(repo)
	if err != nil {
		return scan, err
	}
	defer root.Close()
	scan.Mails = []Scanned{}
	cursor := atomicfile.JSON[Cursor]{Path: filepath.Join(r.State, "mail", Digest(repo+"\n"+name), "cursor.json"), Version: 1}
	var broke error // what came before that is kept, or else a large mailbox might never be got through
	err = cursor.Update(func(c *Cursor) error {
		var unwritten error
		if broke = box(ctx, c, func(m Mail) {
			found, err := classify(root, rules, m, "mail-"+Digest(name+"\n"+m.Key))
			scan.Mails, unwritten = append(scan.Mails, found), cmp.Or(unwritten, err)
		}); unwritten != nil || len(scan.Mails) == 0 {
			return unwritten
		}
		scan.Report = path.Join(mailFolder, "report-"+time.Now().UTC().Format("20060102-150405.000")+".md")
		return writeMailFile(root, scan.Report, []byte(scan.markdown()))
	})
	if broke != nil && err == nil && scan.Report != "" {
		broke = fmt.Errorf("%w; %s has the mails up to there, so scan again for the rest", broke, scan.Report)
	}
	return scan, errors.Join(broke, err)
}

// classify keeps the mail out of the task's orders, which are the rule's alone.
func classify(root *os.Root, rules []mailRule, m Mail, id string) (Scanned, error) {
	found := Scanned{From: clip.Line(m.From, 200), Subject: clip.Line(m.Subject, 200), Class: m.Class()}
	for _, rule := range rules {
		if !rule.matches(m, found.Class) {
			continue
		}
		if found.Rule, found.Class = rule.name, cmp.Or(rule.class, found.Class); rule.task.Title == "" {
			break
		}
		t := rule.task
		t.ID, t.Repo, t.Data = id, root.Name(), fmt.Sprintf("From: %s\nSubject: %s\n\n%s", found.From, found.Subject, textfile.Clip(m.Text, mailDataBytes))
		data, err := json.MarshalIndent(t, "", "  ")
		found.Task = path.Join(mailFolder, "tasks", id+".json")
		return found, errors.Join(err, writeMailFile(root, found.Task, append(data, '\n')))
	}
	return found, nil
}

// writeMailFile keeps people's mail from being committed by mistake.
func writeMailFile(root *os.Root, name string, data []byte) error {
	err := root.MkdirAll(path.Dir(name), 0o700)
	if _, absent := root.Stat(mailFolder + "/.gitignore"); absent != nil {
		err = errors.Join(err, root.WriteFile(mailFolder+"/.gitignore", []byte("*\n"), 0o600))
	}
	return errors.Join(err, root.WriteFile(name, data, 0o600))
}

// Summary counts the mails of each class.
func (s Scan) Summary() string {
	counts, parts := map[string]int{}, []string{clip.Count(len(s.Mails), "new mail")}
	for _, m := range s.Mails {
		counts[m.Class]++
	}
	for _, class := range mailClasses {
		if counts[class] > 0 {
			parts = append(parts, fmt.Sprint(counts[class], " ", class))
		}
	}
	return strings.Join(parts, ", ")
}

func (s Scan) markdown() string {
	lines := []string{"# Mail\n\n" + s.Summary() + ".\n\n", page.Row("Class", "From", "Subject", "Rule", "Task"), "|---|---|---|---|---|\n"}
	for _, m := range s.Mails {
		lines = append(lines, page.Row(m.Class, clip.Printable(m.From), clip.Printable(m.Subject), m.Rule, m.Task))
	}
	return strings.Join(lines, "")
}
