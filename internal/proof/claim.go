package proof

import (
	"regexp"
	"strings"
	"sync"
)

// claims are what a final text says was done. They are found by English phrases.
type claims struct {
	testsPass bool
	// admitsFailure says that the text also speaks of something that fails.
	admitsFailure bool
	files         []string
}

func lazily(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

const (
	pathWord   = "[`*\"']*((?:[\\w.@+-]+/)*[\\w.@+-]*\\w\\.[A-Za-z]\\w*)(?::\\d+)?[`*\"']*"
	changeVerb = `(?:added|changed|created|deleted|edited|fixed|modified|patched|refactored|removed|replaced|rewrote|rewritten|updated|wrote|written)`
)

var (
	fenced = lazily("(?s)```.*?(```|$)")
	// A clause ends at a stop, or where the text turns against what came before.
	clauseEnd = lazily(`(?i)[.!;](?:\s+|$)|\n|,? (?:but|though|although|however|because)\b`)
	passes    = lazily(`(?i)\b(?:tests?|suite|specs|pytest)\b[^,]{0,50}?\b(?:pass(?:es|ed|ing)?|succeed(?:s|ed)?|green)\b(?:[^\w ]|$| (?:[^atn \x60]|an[d]|a[fgs]|too|no[w ]))|` +
		`\bpass(?:es|ed) (?:all |the |its |\d+ )+tests?\b`)
	hedges = lazily(`(?i)\b(?:not|never|cannot|unable|if|once|until|unless|whether|when|should|would|will|may|might|could|expect|` +
		`to (?:make|get|see|check|confirm|verify|ensure)|make sure|previously|earlier|said|says|claims?)\b|n['’]t\b|\?|\bno tests?\b`)
	failing    = lazily(`(?i)\b(?:fails?|failing|failed|failures?)\b`)
	notFailing = lazily(`(?i)\b(?:no|0|zero|without|the|previously|was|were) (?:\w+ )?fail\w*`)

	// The file is the verb's object, or the place of a short object, or the subject of a passive.
	changed = lazily(`(?i)(?:^[\s*\d)-]*|\b(?:i|i['’]ve|i have|we|and|also|then) )` + changeVerb + `(?: [^,()/]{1,60}? in| the| a new)??(?: files?)?:? ` +
		pathWord + `((?:(?:,| and|, and) ` + pathWord + `)*)|` + pathWord + ` (?:was|has been|is now) ` + changeVerb)
	morePaths = lazily(pathWord)
	// dependent starts a part of a clause whose files are only spoken of.
	dependent = lazily(`(?i) (?:that|which|so|to \w+ the|to (?:match|use|call)|like|as|from|with|by|caus\w+|shown|seen|reported|described|used|defined|test\w*) `)
)

func readClaims(text string) (c claims) {
	lower := strings.ToLower(text)
	// Most texts need no expression compiled.
	mayPass := strings.Contains(lower, "pass") || strings.Contains(lower, "green") || strings.Contains(lower, "succeed")
	mayName := strings.Contains(strings.ReplaceAll(strings.TrimRight(text, "."), ". ", ""), ".")
	if !mayPass && !mayName {
		return c
	}
	text = fenced().ReplaceAllString(text, "\n")
	c.admitsFailure = failing().MatchString(notFailing().ReplaceAllString(text, ""))
	for _, clause := range clauseEnd().Split(text, -1) {
		if at := passes().FindStringIndex(clause); at != nil && !hedges().MatchString(clause[:at[1]]) && !strings.Contains(clause, "?") {
			c.testsPass = true
		}
		c.files = append(c.files, changedFiles(clause)...)
	}
	return c
}

func changedFiles(clause string) (files []string) {
	for _, at := range changed().FindAllStringSubmatchIndex(clause, -1) {
		group := func(n int) string { return clause[max(0, at[2*n]):max(0, at[2*n+1])] }
		if said := clause[at[0]:at[1]]; hedges().MatchString(clause[:at[1]]) || dependent().MatchString(said) {
			continue
		}
		files = append(files, group(1)+group(4))
		for _, more := range morePaths().FindAllStringSubmatch(group(2), -1) {
			files = append(files, more[1])
		}
	}
	return files
}

// testRun matches a command that runs tests, and whose exit code is theirs.
var testRun = lazily(`^(?:cd \S+ && )?(?:\w+=\S+ )*(?:(?:uv|poetry) run |bundle exec |npx |python3? -m )?` +
	`(?:(?:go|cargo|dotnet|mix|deno|rake|swift|bazel) test|(?:npm|pnpm|yarn|bun)(?: run)? test|make (?:test|check)|node --test|` +
	`pytest|unittest|tox|jest|vitest|mocha|rspec|ctest|phpunit|(?:\./)?(?:mvn|gradle)w? [^;&|]*?test|(?:\./|(?:ba)?sh |python3? )\S*test\S*)` +
	`(?:[^;&|\n]|2>&1)*$`)
