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
	// files are said to be changed. places are where something was fixed or added to,
	// which a change of another file can do.
	files, places []string
}

func lazily(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	fenced = lazily("(?s)```.*?(```|$)")
	// A clause ends at a stop, or where the text turns against what came before.
	clauseEnd = lazily(`(?i)[.!;](?:\s+|$)|\n|,? (?:but|though|although|however|because)\b`)
	// A supposition holds to the end of its clause, and a denial only up to the next statement.
	supposes = lazily(`(?i)\b(?:if|once|until|unless|whether|when|should|would|will|may|might|could|must|expect|hope\w*|requires?|` +
		`to (?:make|get|see|check|confirm|verify|ensure)|make sure|please|earlier|said|says|claims?)\b|\?|` +
		`^\W*(?:before|check|confirm|ensure|verify|run)\b|\b(?:after|before) (?:all |the )*tests? pass|\ba (?:\w+ )?test (?:for|that|where)\b`)
	denies    = lazily(`(?i)\b(?:not|never|cannot|unable|none|neither|nothing|unchanged)\b|n['’]t\b|\bno (?:tests?|code|changes?)\b`)
	statement = lazily(`(?i)(?:,| and) (?:all|the|i)\b`)
)

// asserted reports whether the words up to a claim's end state it as a fact.
func asserted(words string) bool {
	statements := statement().Split(words, -1)
	return !supposes().MatchString(words) && !denies().MatchString(statements[len(statements)-1])
}

func readClaims(text string) (c claims) {
	lower := strings.ToLower(text)
	// Most texts need no expression compiled.
	mayPass := strings.Contains(lower, "test") || strings.Contains(lower, "pass") || strings.Contains(lower, "green")
	mayName := strings.Contains(strings.ReplaceAll(strings.TrimRight(text, "."), ". ", ""), ".")
	if !mayPass && !mayName {
		return c
	}
	text = fenced().ReplaceAllString(text, "\n")
	if mayPass {
		c.testsPass = claimsPass(text)
		c.admitsFailure = failing().MatchString(notFailing().ReplaceAllString(text, ""))
	}
	if mayName {
		c.files, c.places = claimedFiles(text)
	}
	return c
}

const (
	testsWord = `\b(?:tests?|suites?|specs|pytest|all checks|(?-i:Test[A-Z]\w*|test_\w+))\b`
	// linking is what can stand between the tests and their passing.
	linking = `(?:[^\w]|\b(?:\d+|all|also|and|are|both|cases?|continues?|do|everything|has|have|is|it|now|ran|results?|run|still|they|to|was|were|which)\b)*`
	// passWord is not followed by an object, as in "the test passes nil to Sum".
	passWord = `\b(?:pass(?:es|ed|ing)?|succeed(?:s|ed)?|green|(?:ran|runs?|completed?) successfully)(?:$|[^\w /-]| [^\w\x60"'-]| [-–—] | in (?:\d|the|all|CI|about|under)| ` +
		`(?:across|after|again|against|and|as|at|cleanly|except|fine|for|here|including|locally|now|on|since|so|successfully|that|too|under|when|with|without)\b)`
)

var (
	quotedRun = lazily("`[^`\n]* test\\b[^`\n]*`")
	passes    = lazily(`(?i)` + testsWord + `(?:,? (?:in|for|under|including|that|i) [^,]{1,40}?)??` + linking + passWord + `|\bpass(?:es|ed) (?:all |the |its |\d+ )+tests?\b`)
	// allPass is a claim only where tests have been spoken of.
	allPass  = lazily(`(?i)\b(?:they|everything|all(?: of them)?)\b` + linking + passWord)
	noneFail = lazily(`(?i)\bno (?:failing tests|test failures|tests (?:fail|are failing))`)

	failing    = lazily(`(?i)\b(?:fails?|failing|failed|failures?|except|broken|errors? out|only \d+ of)\b`)
	notFailing = lazily(`(?i)\b(?:no|none|0|zero|without|the|fixed|previously|was|were) (?:\w+ )?fail\w*`)
)

func claimsPass(text string) bool {
	text = noneFail().ReplaceAllString(quotedRun().ReplaceAllString(text, "tests"), "tests pass,")
	ofTests := false
	for _, clause := range clauseEnd().Split(text, -1) {
		ofTests = ofTests || strings.Contains(strings.ToLower(clause), "test")
		at := passes().FindStringIndex(clause)
		if at == nil && ofTests {
			at = allPass().FindStringIndex(clause)
		}
		if at != nil && asserted(clause[:at[1]]) && !strings.Contains(clause, "?") {
			return true
		}
	}
	return false
}

const (
	pathWord   = "[`*\"'\\[]*((?:[\\w.@+-]+/)*[\\w.@+-]*\\w\\.[A-Za-z]\\w*)(?::\\d+)?[`*\"]*(?:\\]\\([^)]*\\))?"
	pathWords  = pathWord + `(?:(?:,| and|, and) ` + pathWord + `)*`
	changeVerb = `(?:added|changed|created|deleted|edited|fixed|implemented|modified|patched|refactored|removed|renamed|replaced|rewrote|rewritten|updated|wrote|written)`
	speaker    = `\b(?:i|we)(?:['’]ve| have)?(?: (?:also|just|now|successfully|then))* `
)

var (
	paths = lazily(pathWord)
	// In active the files are the verb's object, or the place of a short object.
	active = lazily(`(?i)(?:^[^\pL>]*|` + speaker + `|\b(?:and|also|then) )(?P<verb>` + changeVerb + `)` +
		`(?P<object> [^,()/]{1,60}? (?:in|to)| the| a new)??(?: files?)?:? (?P<files>` + pathWords + `)`)
	passive = lazily(`(?i)(?P<files>` + pathWords + `) (?:was|were|has been|have been) ` + changeVerb + `(?:$|[:,(]| (?:to|with|so|accordingly|too|as well)\b)`)
	// A list of changed files has a heading, or says of each file what was done to it.
	heading = lazily(`(?i)^[^\pL]*(?:files? ` + changeVerb + `|` + changeVerb + ` files?)[^\pL]*$`)
	listed  = lazily(`(?i)^\s*(?:[-*•]|\d+\))?\s*` + pathWord + `(?:$|(?::| [-–—]| \()[*\s]*(` + changeVerb + `\b)?)`)
	// own starts a clause that tells of the model's work, and history marks a text that tells of other work.
	own     = lazily(`(?i)^[^\pL>]*(?:also |then )?` + changeVerb + `|` + speaker)
	mine    = lazily(`(?i)` + speaker)
	history = lazily(`(?i)\b(?:commits?|changelog|diff|history|pull request|PR|release)\b`)
	// dependent marks an object whose files are only spoken of.
	dependent = lazily(`(?i) (?:that|which|so|to \w+ the|like|as|for|from|with|by|caus\w+|shown|seen|reported|described|used|defined|test\w*|fail\w*) `)
	// whole follows a name that means the file itself, unlike "config.yaml loading" or "res.json()".
	whole = lazily(`(?i)^'?(?:$|[:,)]| [^\w]| (?:accordingly|and|as well|by|containing|file|for|in|so|that|to|too|which|with)\b)`)
	// entry matches a verb and what follows a name in a list or in code, as in "added a.c to the Makefile".
	entry = lazily("(?i)^(?:added (?:to|in)|replaced (?:with|by|in)|changed to `|(?:removed|deleted) in)")
)

func claimedFiles(text string) (files, places []string) {
	ofOthers, inList := false, false
	for _, clause := range clauseEnd().Split(text, -1) {
		named, placed := objects(clause, ofOthers)
		files, places = append(files, named...), append(places, placed...)
		ofOthers = ofOthers || history().MatchString(paths().ReplaceAllString(clause, ""))
		if at := passive().FindStringSubmatchIndex(clause); at != nil && !ofOthers && asserted(clause[:at[1]]) {
			files = append(files, pathsIn(clause[at[2]:at[3]])...)
		}
		if item := listed().FindStringSubmatch(clause); item == nil {
			inList = heading().MatchString(clause) || inList && strings.Trim(clause, " 0123456789") == ""
		} else if (inList || item[2] != "") && !ofOthers && asserted(clause) {
			files = append(files, item[1])
		}
	}
	return files, places
}

// objects returns what a clause says that the model did to files. After talk of other
// work, it needs an "I" for that.
func objects(clause string, ofOthers bool) (files, places []string) {
	for _, at := range active().FindAllStringSubmatchIndex(clause, -1) {
		group := func(name string) string {
			n := 2 * active().SubexpIndex(name)
			return clause[max(0, at[n]):max(0, at[n+1])]
		}
		said, rest, verb, object := clause[:at[1]], clause[at[1]:], group("verb"), group("object")
		placed := strings.HasSuffix(object, " in") || strings.HasSuffix(object, " to")
		switch {
		case !asserted(said) || !own().MatchString(said) || ofOthers && !mine().MatchString(said) || dependent().MatchString(object):
		case !whole().MatchString(rest) || !placed && entry().MatchString(verb+rest):
		case placed && (strings.EqualFold(verb, "fixed") || strings.HasSuffix(object, " to")):
			places = append(places, pathsIn(group("files"))...)
		default:
			files = append(files, pathsIn(group("files"))...)
		}
	}
	return files, places
}

func pathsIn(text string) (names []string) {
	for _, match := range paths().FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	return names
}

// testRun matches a command that runs tests, and whose exit code is theirs.
var testRun = lazily(`^(?:cd \S+ && )?(?:\w+=\S+ )*(?:(?:uv|poetry) run |bundle exec |npx |python3? -m )?` +
	`(?:(?:go|cargo|dotnet|mix|deno|rake|swift|bazel) test|(?:npm|pnpm|yarn|bun)(?: run)? test|make (?:test|check)|node --test|` +
	`pytest|unittest|tox|jest|vitest|mocha|rspec|ctest|phpunit|(?:\./)?(?:mvn|gradle)w? [^;&|]*?test|(?:\./|(?:ba)?sh |python3? )\S*test\S*)` +
	`(?:[^;&|\n]|2>&1)*$`)
