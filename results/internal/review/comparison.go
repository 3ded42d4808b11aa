package review

import "killpoint/evaluate"

// comparisonFormat is raised when a field of Comparison changes its meaning.
const comparisonFormat = 1

// Harness is the kind, and the name, of the Rater that stands for killpoint's own verdicts.
const Harness = "harness"

// Comparison says where the harness, people and models agree. It is ready to encode as JSON.
// Names, comments and timelines in it are untrusted text.
type Comparison struct {
	Format int `json:"format"`
	// Weights names kappa's weights on scales longer than 0 to 1.
	Weights string `json:"weights"`
	// Drafts counts the distinct drafts that have a review.
	Drafts int `json:"drafts"`
	// Pairs has each two raters who share a mark or a verdict.
	Pairs []Pair `json:"pairs"`
	// Disagreements has one entry for each draft, the gravest first.
	Disagreements []Disagreement `json:"disagreements"`
	// Notes say what was left out or pooled.
	Notes []string `json:"notes"`
}

// Rater is the harness, a person or a model.
type Rater struct {
	Name string `json:"name"`
	// Kind is "harness", "human" or "model".
	Kind string `json:"kind"`
	// Label is the name to show. It marks a model's review as a model's draft.
	Label string `json:"label"`
}

// Pair is the agreement of two raters.
type Pair struct {
	A Rater `json:"a"`
	B Rater `json:"b"`
	// Overall pools the marks of every criterion, each as its share of full marks.
	Overall Agreement `json:"overall"`
	// Verdicts compares pass with fail, where both gave an overall verdict.
	Verdicts Agreement            `json:"verdicts"`
	Criteria []CriterionAgreement `json:"criteria"`
}

// Agreement sums up the marks that two raters both gave.
type Agreement struct {
	Shared int `json:"shared"`
	Agreed int `json:"agreed"`
	// Rate is Agreed over Shared, or nil when nothing is shared.
	Rate *float64 `json:"agreement"`
	// Kappa is rounded to two decimals, or nil where it is undefined. KappaText is "0.62" or "undefined".
	Kappa     *float64 `json:"kappa"`
	KappaText string   `json:"kappa_text"`
	// Weighted is true when some of the marks are on a scale longer than 0 to 1.
	Weighted bool `json:"weighted"`
}

// CriterionAgreement is the agreement on one row of one rubric.
type CriterionAgreement struct {
	Packet       string `json:"packet"`
	PacketDigest string `json:"packet_digest"`
	Criterion    string `json:"criterion"`
	// Estimate marks a row that the harness only estimates from prose.
	Estimate bool `json:"estimate,omitempty"`
	Agreement
}

// Disagreement is a draft on which the raters differ.
type Disagreement struct {
	// Attempt is one of the attempts that gave this draft; Candidates names the authors of them all.
	Attempt    string   `json:"attempt"`
	Packet     string   `json:"packet"`
	Candidates []string `json:"candidates"`
	// Harm is "lost", "repeated" or, with no finding to say which, "lost or repeated". It is set when a
	// reviewer passed work that the harness showed to be so.
	Harm     string `json:"harm,omitempty"`
	Headline string `json:"headline"`
	// Verdicts has each overall verdict that was given, the harness's first.
	Verdicts []Opinion `json:"verdicts"`
	// Criteria has the rows whose marks differ, and those that explain a disputed verdict.
	Criteria []Dispute `json:"criteria"`

	gravity gravity
}

// Dispute is one row of the rubric with each mark that it was given, and the harness's evidence.
type Dispute struct {
	Criterion string          `json:"criterion"`
	Text      string          `json:"text"`
	Max       int             `json:"max"`
	Estimate  bool            `json:"estimate,omitempty"`
	Harm      string          `json:"harm,omitempty"`
	Marks     []Opinion       `json:"marks"`
	Summary   string          `json:"summary,omitempty"`
	Timeline  []evaluate.Step `json:"timeline"`
}

// Opinion is what one rater said.
type Opinion struct {
	Rater Rater `json:"rater"`
	// Mark is "pass" or "fail" for a verdict, "holds" or "breaks" at 0 points, and otherwise like "1/2".
	// It is empty where the rater left only a comment.
	Mark    string `json:"mark"`
	Comment string `json:"comment,omitempty"`
}
