package govern

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"tenon/internal/govern/fault"
	"tenon/internal/govern/sign"
)

// A Binding says what a person agrees to. Each field but the first two is a digest or an id.
type Binding struct {
	Act      string `json:"act"`
	Subject  string `json:"subject"`
	Plan     string `json:"plan,omitempty"`
	Terms    string `json:"terms,omitempty"`
	Tree     string `json:"tree,omitempty"`
	Contract string `json:"contract,omitempty"`
}

// A Signoff is a person's confirmation or approval.
type Signoff struct {
	Binding Binding `json:"binding"`
	// Nonce tells two sign-offs of one thing from a copy of one.
	Nonce     string `json:"nonce"`
	Time      string `json:"time"`
	By        string `json:"by"`
	Signature string `json:"signature,omitempty"`
}

// Message is the text that is signed.
func (s Signoff) Message() []byte {
	b := s.Binding
	return fmt.Appendf(nil, "tenon-gov 1\nact %q\nsubject %q\nplan %q\nterms %q\ntree %q\ncontract %q\nnonce %q\ntime %q\n",
		b.Act, b.Subject, b.Plan, b.Terms, b.Tree, b.Contract, s.Nonce, s.Time)
}

// A Person is whoever runs the command.
type Person struct {
	// Name, if it is not "", is who they say they are.
	Name string
	// Key returns the file of their SSH key, or "".
	Key func() string
	// Agrees shows what is at stake on their terminal, and reports whether they say yes.
	Agrees func(question string) bool
}

// SignOff gets a person's word: a signature if the project has signers, and else a yes at
// the terminal. The command is the one to run again if that fails. A dry run asks nobody.
func (p *Project) SignOff(ctx context.Context, who Person, b Binding, question, command string) (Signoff, error) {
	s := Signoff{Binding: b, Nonce: rand.Text(), Time: time.Now().UTC().Format(time.RFC3339), By: who.Name}
	rules, err := p.Rules()
	if err != nil || p.DryRun {
		return s, err
	}
	if rules.Signers == nil {
		if s.By = cmp.Or(s.By, p.Workspace.Author(), "a person at the terminal"); !who.Agrees(question) {
			return s, fault.NoPerson.New(command, "the project has no %s, so this needs a yes at a terminal", SignersFile)
		}
		return s, nil
	}
	key := who.Key()
	if key == "" {
		return s, fault.NoPerson.New(command+" --key FILE", "this needs a signature, and no SSH key was found")
	}
	if s.Signature, err = p.Keygen.Sign(ctx, key, s.Message()); err != nil {
		return s, fault.NoPerson.New(command+" --key FILE", "cannot sign with %s: %v", key, err)
	}
	if s.By == "" {
		s.By, _ = p.Keygen.Signer(ctx, rules.Signers, s.Signature) // without a name, the check fails
	}
	if _, err := p.Vouched(ctx, rules, s); err != nil {
		return s, fault.BadSigner.New(command+" --key FILE", "the committed %s does not let %s sign with %s", SignersFile, cmp.Or(s.By, "anyone"), key)
	}
	return s, nil
}

// Vouched says who gave a sign-off and whether it is signed, or why it does not count.
func (p *Project) Vouched(ctx context.Context, rules Rules, s Signoff) (string, error) {
	switch {
	case rules.Signers == nil:
		return s.By + ", unsigned", nil
	case s.Signature == "":
		return "", errors.New("is unsigned, and the project has signers")
	}
	if err := p.Keygen.Verify(ctx, rules.Signers, s.By, s.Signature, s.Message()); errors.Is(err, sign.ErrNoKeygen) {
		return "", fmt.Errorf("cannot be checked: %w", err)
	} else if err != nil {
		return "", fmt.Errorf("has no good signature of %q among the allowed signers", s.By)
	}
	return s.By + ", signed", nil
}
