package fault

// A Code starts with TENON_E_ if it blocks, and with TENON_W_ if it warns.
type Code string

// The codes. [Explanations] says what each means.
const (
	NoEvidence      Code = "TENON_E_FEATURE_NO_EVIDENCE"
	NoCommand       Code = "TENON_E_FEATURE_NO_COMMAND"
	NotAccepted     Code = "TENON_E_FEATURE_NOT_ACCEPTED"
	BadList         Code = "TENON_E_FEATURE_LIST_INVALID"
	BadRoute        Code = "TENON_E_ROUTE_INVALID"
	NoPlan          Code = "TENON_E_PLAN_MISSING"
	NotConfirmed    Code = "TENON_E_PLAN_NOT_CONFIRMED"
	NotReproduced   Code = "TENON_E_BUG_NOT_REPRODUCED"
	NoBaseline      Code = "TENON_E_NO_BASELINE"
	NotApproved     Code = "TENON_E_NOT_APPROVED"
	BadSigner       Code = "TENON_E_SIGNER_NOT_ALLOWED"
	NoPerson        Code = "TENON_E_PERSON_NEEDED"
	BrokenLedger    Code = "TENON_E_LEDGER_BROKEN"
	NotSetUp        Code = "TENON_E_SETUP_INCOMPLETE"
	BadHandoff      Code = "TENON_E_HANDOFF_INVALID"
	OldHandoff      Code = "TENON_E_HANDOFF_OUTDATED"
	LoopDenied      Code = "TENON_E_LOOP_DENIED"
	LoopNotApproved Code = "TENON_E_LOOP_NOT_APPROVED"
	LoopNotIsolated Code = "TENON_E_LOOP_NOT_ISOLATED"
	LoopStopped     Code = "TENON_E_LOOP_STOPPED"
	Template        Code = "TENON_W_TEMPLATE"
	WeakEvidence    Code = "TENON_W_WEAK_EVIDENCE"
	Unsigned        Code = "TENON_W_UNSIGNED"
	Drift           Code = "TENON_W_DRIFT"
	RulesChanged    Code = "TENON_W_RULES_CHANGED"
)

// An Explanation gives the cause of a code and its fix, in Markdown.
type Explanation struct {
	Code  Code   `json:"code"`
	Cause string `json:"cause"`
	Fix   string `json:"fix"`
}

// Explanations has one for each code.
func Explanations() []Explanation {
	return []Explanation{
		{NoEvidence, "A feature has no passing receipt for its present command on these files. It never ran, it failed, or the code or command changed since.",
			"Run `tenon gov verify --feature ID --execute`. For a commit, stage the ledger and exactly the files that were verified."},
		{NoCommand, "A feature's `verification` is empty, so nothing can show that it works.",
			"Put a shell command in its `verification` in feature_list.json."},
		{NotAccepted, "A feature is said to be accepted, but no acceptance in the ledger bears that out.",
			"Run `tenon gov accept --feature ID`, or take the status back."},
		{BadList, "feature_list.json cannot be read, or an id is missing or used twice.",
			"Mend the place that the message names."},
		{BadRoute, "A route is unknown, or .tenon/routes.json cannot be used. The committed file counts, and in CI the base branch's.",
			"Mend the route, and commit the file before the work that uses it."},
		{NoPlan, "The route asks for a plan, and docs/plans has none for the feature.",
			"Run `tenon gov plan --feature ID`."},
		{NotConfirmed, "Nobody has confirmed this plan with this command, these paths and this route. A change to any of them ends a confirmation.",
			"Read the plan, and run `tenon gov gate --confirm`."},
		{NotReproduced, "A bugfix has no failing receipt from before the fix. A timeout, or a command that could not start, is no reproduction.",
			"Write a test that shows the bug, and verify without the fix and then with it."},
		{NoBaseline, "A refactoring has no passing receipt from before the change.",
			"Verify without the change and then with it."},
		{NotApproved, "Nobody has approved this tree. Any later edit ends an approval.",
			"Review the work, and run `tenon gov approve`."},
		{BadSigner, "A confirmation or approval is not signed by a key in .tenon/allowed_signers. The committed file counts, and in CI the base branch's.",
			"Have an allowed person sign. A new key must be merged in a change of its own first."},
		{NoPerson, "There is no key to sign with or, in a project without signers, no terminal said yes.",
			"Pass `--key FILE`, or run the command in a terminal."},
		{BrokenLedger, "A record was edited, removed or moved. Nothing in that ledger counts until it is whole.",
			"Restore the file from git. If it was never committed, delete it and repeat its steps."},
		{NotSetUp, "A file that governed work needs is missing, empty, unreadable or ignored by git.",
			"Run `tenon gov doctor`, which gives the command for each."},
		{BadHandoff, "A part of the hand-off is missing, empty or altered.",
			"Run `tenon gov handoff bundle`."},
		{OldHandoff, "The code or the records have changed since the hand-off was written.",
			"Run `tenon gov handoff bundle`."},
		{LoopDenied, "No allow rule covers each part of the loop's command, or another rule forbids it.",
			"Add `sh(...)` rules under `allow` in your settings. A project's rules need `tenon policy trust`."},
		{LoopNotApproved, "There is no unused approval of this contract. Each is good for one run, and an edit of the contract ends it.",
			"Run `tenon gov loop approve --reviewer NAME`."},
		{LoopNotIsolated, "A loop needs a commit to make a worktree of, and a sandbox.",
			"Commit, and see `tenon doctor` for the sandbox."},
		{LoopStopped, "A loop failed, went over its budget or changed a file that its contract does not name.",
			"Read its output and its patch. Nothing was merged."},
		{Template, "A document says nothing but what Tenon generated, or still has lines that start with TODO.",
			"Write it."},
		{WeakEvidence, "The evidence shows little: the command cannot fail, or it both passed and failed on the same files.",
			"Use a command that fails when the feature is broken, and only then."},
		{Unsigned, "An approval is not signed, so whoever can write the files could have made it.",
			"Commit a .tenon/allowed_signers."},
		{Drift, "The list's status is not the derived one, or the files or the command are no longer those that were accepted.",
			"Verify again. An acceptance does not cover later edits, so have those reviewed."},
		{RulesChanged, "The change alters who may sign, or the routes. It is judged by the earlier ones.",
			"Have an owner of the repository review it."},
	}
}
