package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"net/textproto"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/goccy/go-yaml/ast"
)

// A Mail is a message, decoded. All of it is a stranger's text.
type Mail struct {
	// Key is its place in its mailbox.
	Key           string
	From, Subject string
	Header        textproto.MIMEHeader
	// Text is its own words, and Report the fields of a delivery report, if it has one.
	Text, Report string
}

var mailClasses = []string{"bounce", "delay", "auto-reply", "human-reply", "unsubscribe", "unknown"}

var mailSigns = sync.OnceValue(func() map[string]*regexp.Regexp {
	signs := map[string]*regexp.Regexp{}
	for name, expression := range map[string]string{
		"failed": `^action:\s*failed`, "delayed": `^action:\s*delayed`,
		"daemon":  `\b(mailer-daemon|postmaster)@`,
		"late":    `delayed|still being retried|will (keep|continue) trying|warning: message`,
		"lost":    `undeliver|delivery (status|fail)|returned mail|failure notice|could not be delivered`,
		"away":    `^(auto(matic)?[ -]?(reply|response)|out of (the )?office|abwesen)`,
		"leave":   `^\W*(re:\s*)?(please,? )?(unsubscribe|stop\W*$)|\b(unsubscribe|remove|take) me\b|\bstop (e-?mailing|mailing|sending) me\b`,
		"replied": `^(re|aw|sv|antw):`,
		"quoting": `^(>|on .* wrote:|-+ ?original message|-- $|from: )`,
	} {
		signs[name] = regexp.MustCompile("(?im)" + expression)
	}
	return signs
})

// Class goes by headers first. Of the text it reads only what stands above a quote, which may hold one's own footer.
func (m Mail) Class() string {
	has := func(sign, text string) bool { return mailSigns()[sign].MatchString(text) }
	own := mailSigns()["quoting"].Split(m.Text, 2)[0]
	auto := strings.ToLower(m.Header.Get("Auto-Submitted"))
	daemon := has("daemon", m.From) || m.Header.Get("X-Failed-Recipients") != ""
	switch {
	case has("failed", m.Report):
		return "bounce"
	case has("delayed", m.Report), m.Report == "" && daemon && has("late", m.Subject+"\n"+own):
		return "delay"
	case m.Report == "" && daemon && has("lost", m.Subject+"\n"+own):
		return "bounce"
	case strings.HasPrefix(auto, "auto-replied"), m.Header.Get("X-Autoreply")+m.Header.Get("X-Autorespond") != "", has("away", m.Subject):
		return "auto-reply"
	case daemon, auto != "" && auto != "no", m.Header.Get("List-Id")+m.Header.Get("List-Unsubscribe") != "":
		return "unknown"
	case has("leave", m.Subject+"\n"+own):
		return "unsubscribe"
	case m.Header.Get("In-Reply-To")+m.Header.Get("References") != "", has("replied", m.Subject):
		return "human-reply"
	}
	return "unknown"
}

// A mailRule applies to a mail that meets all of its conditions.
type mailRule struct {
	name, is            string
	from, subject, body *regexp.Regexp
	// class replaces the mail's, and task, if it has a title, is made for it.
	class string
	task  Task
}

func (r mailRule) matches(m Mail, class string) bool {
	holds := func(pattern *regexp.Regexp, text string) bool { return pattern == nil || pattern.MatchString(text) }
	return cmp.Or(r.is, class) == class && holds(r.from, m.From) && holds(r.subject, m.Subject) && holds(r.body, m.Text)
}

func readMailRules(repo string) (rules []mailRule, err error) {
	f := &form{path: filepath.Join(repo, ".kaizen", "mail.yml")}
	pattern := func(into **regexp.Regexp) field {
		return scalar(func(value string) (err error) {
			*into, err = regexp.Compile("(?i)" + value)
			return err
		})
	}
	f.read(fields{"version": version(new(string)), "rules": f.each(func(name string, _ int, value ast.Node) error {
		r := mailRule{name: name}
		err := f.record(fields{
			"is": oneOf(&r.is, mailClasses...), "from": pattern(&r.from), "subject": pattern(&r.subject), "body": pattern(&r.body), "class": oneOf(&r.class, mailClasses...),
			"task": f.record(fields{"title": text(&r.task.Title), "description": text(&r.task.Description), "agent": text(&r.task.Agent), "verify": text(&r.task.Verify)}),
		})(value)
		if rules = append(rules, r); r.task != (Task{}) && slices.Contains([]string{r.task.Title, r.task.Description}, "") {
			err = errors.Join(err, fmt.Errorf("the task of %s needs a title and a description", name))
		}
		return errors.Join(err, checkName(cmp.Or(r.task.Agent, "default")))
	})})
	return rules, f.err()
}
