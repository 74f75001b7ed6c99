package report

import (
	"cmp"

	"tenon/internal/govern"
	"tenon/internal/govern/ledger"
	"tenon/internal/govern/lifecycle"
)

// A Statement is one of in-toto's attestation framework, version 1. It is not signed.
type Statement struct {
	Type          string     `json:"_type"`
	Subject       []resource `json:"subject"`
	PredicateType string     `json:"predicateType"`
	Predicate     any        `json:"predicate"`
}

// A resource is in-toto's ResourceDescriptor.
type resource struct {
	Name        string            `json:"name"`
	Digest      map[string]string `json:"digest"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

func statement(id, tree, predicateType string, predicate any) Statement {
	subject := resource{id, map[string]string{"gitTree": tree}, map[string]string{"generator": govern.Generator}}
	return Statement{"https://in-toto.io/Statement/v1", []resource{subject}, predicateType, predicate}
}

// Attest returns a test result for a feature that has a passing receipt and, if it is accepted, a statement of that.
// Each is about the tree that its evidence is for.
func Attest(s *lifecycle.State) (all []Statement) {
	for _, r := range s.Receipts() {
		if r.Hash != s.Gate(govern.GateVerify).Record.Hash {
			continue
		}
		command := resource{"command", map[string]string{"sha256": ledger.Digest([]byte(r.Value.Command))}, map[string]string{"command": r.Value.Command, "record": r.Hash}}
		all = append(all, statement(s.ID, r.Value.Tree, "https://in-toto.io/attestation/test-result/v0.1",
			map[string]any{"result": "PASSED", "configuration": []resource{command}, "passedTests": []string{s.ID}}))
	}
	if s.Status != govern.Accepted {
		return all
	}
	var records []ledger.Record
	for _, g := range s.Gates {
		records = append(records, g.Record)
	}
	signoffs := []govern.Signoff{}
	for _, gate := range []string{govern.GateConfirm, govern.GateApprove} {
		for _, e := range ledger.Entries[govern.Signoff](records, gate) {
			signoffs = append(signoffs, e.Value)
		}
	}
	return append(all, statement(s.ID, s.AcceptedTree, "urn:tenon:acceptance:v1",
		map[string]any{"feature": s.ID, "title": cmp.Or(s.Basis.Terms.Title, s.Title), "plan": s.Basis.Plan, "terms": s.Basis.Terms, "gates": s.Gates, "signoffs": signoffs}))
}
