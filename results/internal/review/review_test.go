package review

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"killpoint/evaluate"
	"killpoint/packets"
	"killpoint/results/internal/record"
	"killpoint/results/internal/store"
	"killpoint/results/internal/storetest"
)

// bench is a store with one run of the test packet: ack-last and once, marked 0 or 1, and note, 0 to 2.
type bench struct {
	testing.TB
	store *store.Store
	ids   []string
}

// newBench gives a candidate for each string of outcomes. One letter in one position is one draft.
func newBench(t *testing.T, outcomes ...string) *bench {
	b := &bench{TB: t, store: storetest.Open(t)}
	b.addRun(storetest.Packet("queue"), outcomes...)
	return b
}

func (b *bench) addRun(packet record.Packet, outcomes ...string) record.Run {
	var cells []storetest.Cell
	for i, letters := range outcomes {
		cells = append(cells, storetest.Cell{Candidate: storetest.Model(fmt.Sprint("secret-", i)), Packet: packet, Outcomes: letters})
	}
	return b.addCells(cells...)
}

func (b *bench) addCells(cells ...storetest.Cell) record.Run {
	run := storetest.AddRun(b, b.store, record.Plan{}, cells...)
	attempts, err := b.store.Attempts(b.Context(), run.ID)
	storetest.Must(b, err)
	b.ids = append(b.ids, attemptIDs(attempts)...)
	return run
}

// fill puts the attempts' ids in place of @0, @1 and so on.
func (b *bench) fill(sheet string) string {
	for i, id := range b.ids {
		sheet = strings.ReplaceAll(sheet, fmt.Sprint("@", i), id)
	}
	return sheet
}

func (b *bench) mustImport(sheet string) Imported {
	b.Helper()
	imported, err := Import(b.Context(), b.store, []byte(b.fill(sheet)), ImportOptions{})
	storetest.Must(b, err)
	return imported
}

func (b *bench) compare(runs ...string) *Comparison {
	b.Helper()
	comparison, err := Compare(b.Context(), b.store, runs)
	storetest.Must(b, err)
	return comparison
}

// said describes the current reviews of an attempt.
func (b *bench) said(attempt int) string {
	b.Helper()
	reviews, err := Current(b.Context(), b.store, b.ids[attempt])
	storetest.Must(b, err)
	var words []string
	for _, review := range reviews {
		words = append(words, Label(review)+":")
		for _, mark := range review.Marks {
			word := mark.Criterion + "="
			if mark.Score != nil {
				word += fmt.Sprint(*mark.Score)
			}
			words = append(words, word, mark.Comment)
		}
		words = append(words, review.Verdict, review.Comment)
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func expect[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestQueueHasEachUnreviewedDraftOnce(t *testing.T) {
	b := newBench(t, "pfnu.", "pp")
	queue, err := Queue(t.Context(), b.store, nil, "Ann")
	storetest.Must(t, err)
	expect(t, len(queue), 3)

	b.mustImport("attempt,reviewer,once\n@5,ann,1") // a copy of @0
	later := b.addRun(storetest.Packet("queue"), "p")
	for reviewer, want := range map[string]int{"Ann": 0, "Bob": 1} {
		queue, err = Queue(t.Context(), b.store, []string{later.ID}, reviewer)
		storetest.Must(t, err)
		expect(t, len(queue), want)
	}
}

func TestQueueAndDraftAreBlind(t *testing.T) {
	b := newBench(t, storetest.Outcomes(15, 15))
	queue, err := Queue(t.Context(), b.store, nil, "Ann")
	storetest.Must(t, err)
	if !slices.ContainsFunc(queue[:15], func(id string) bool { return slices.Index(b.ids, id) >= 15 }) {
		t.Error("the passes all come first, as they were planned")
	}
	draft, err := Open(t.Context(), b.store, b.ids[20])
	storetest.Must(t, err)
	encoded, _ := json.Marshal(draft)
	for _, secret := range []string{"secret-0", "outcome", "d-7", "ack-then-write"} {
		if strings.Contains(string(encoded)+draft.Text()+question(draft), secret) {
			t.Errorf("the draft gives away %s", secret)
		}
	}
}

func TestSaveRefusesWhatTheRubricDoesNotAllow(t *testing.T) {
	b := newBench(t, "p")
	for want, spoil := range map[string]func(*record.Review){
		"reviewer's name":      func(r *record.Review) { r.Reviewer = " " },
		"own verdicts":         func(r *record.Review) { r.Reviewer = "Harness" },
		"kind of reviewer":     func(r *record.Review) { r.Kind = "robot" },
		"overall verdict":      func(r *record.Review) { r.Verdict = "unconfirmed" },
		`did you mean "once"`:  func(r *record.Review) { r.Marks[0].Criterion = "onec" },
		"2 is not a score":     func(r *record.Review) { r.Marks[0].Score = new(2) },
		"once is marked twice": func(r *record.Review) { r.Marks = append(r.Marks, r.Marks[0]) },
		"empty":                func(r *record.Review) { r.Marks[0].Score = nil },
	} {
		review := record.Review{Attempt: b.ids[0], Reviewer: "Ann", Kind: "human", Marks: []record.Mark{{Criterion: "once", Score: new(1)}}}
		spoil(&review)
		_, err := Save(t.Context(), b.store, review)
		if invalid, ok := errors.AsType[*Invalid](err); !ok || !strings.Contains(invalid.Message, want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	expect(t, b.said(0), "")
}

func TestLatestRevisionCountsAcrossIdenticalDrafts(t *testing.T) {
	b := newBench(t, "f", "f")
	for _, step := range []struct {
		attempt int
		verdict string
		added   bool
	}{{0, pass, true}, {1, pass, false}, {1, fail, true}, {0, pass, true}} {
		added, err := Save(t.Context(), b.store, record.Review{Attempt: b.ids[step.attempt], Reviewer: "Ann", Kind: "human", Verdict: step.verdict})
		storetest.Must(t, err)
		expect(t, added, step.added)
		expect(t, b.said(0), "Ann: "+step.verdict)
	}
	expect(t, b.compare().Pairs[0].Verdicts.Shared, 1)
	grading, err := b.store.Verdict(t.Context(), b.ids[0])
	storetest.Must(t, err)
	expect(t, grading.Verdict.Outcome, evaluate.Fail)
}

func TestAgreementCountsOnlySharedMarks(t *testing.T) {
	b := newBench(t, "ppffun", "p")
	b.mustImport(`attempt,reviewer,kind,ack-last,once,note,overall
@0,Ann,,1,1,2,pass
@6,Ann,,1,1,2,pass
@1,Ann,,1,1,1,
@2,Ann,,0,1,,fail
@3,Ann,,1,,0,pass
@4,Ann,,1,1,2,pass
@5,Ann,,0,0,0,fail
@0,judge,model,0,,,
@4,judge,model,1,,,`)
	comparison := b.compare()
	var rows []string
	for _, pair := range comparison.Pairs {
		rows = append(rows, fmt.Sprint(pair.A.Label, "/", pair.B.Label, " ", pair.Overall.Agreed, "/", pair.Overall.Shared))
	}
	expect(t, strings.Join(rows, ", "), "harness/Ann 7/10, harness/judge (model's draft) 0/1, Ann/judge (model's draft) 1/2")

	pair := comparison.Pairs[0]
	expect(t, pair.Overall.KappaText, "0.29") // 1 - 2.5/3.5
	expect(t, pair.Verdicts.Shared, 4)
	rows = nil
	for _, row := range pair.Criteria {
		rows = append(rows, fmt.Sprint(row.Criterion, " ", row.Shared, " ", row.KappaText, " ", row.Weighted))
	}
	expect(t, strings.Join(rows, ", "), "ack-last 4 0.50 false, once 3 undefined false, note 3 0.00 true")
	expect(t, pair.Criteria[1].Kappa, nil)
	expect(t, strings.Contains(comparison.Notes[0], "no confirmed verdict on 1 reviewed draft"), true)
}

func TestDisagreementsAreLedByPassedDraftsThatLoseWork(t *testing.T) {
	b := newBench(t, "ppffff")
	b.mustImport(`attempt,reviewer,ack-last,once,note,overall
@0,Ann,1,1,1,pass
@1,Ann,,,,fail
@2,Ann,1,0,2,
@3,Ann,,,,pass
@4,Ann,1,1,2,
@5,Ann,0,1,2,fail`)
	found := b.compare().Disagreements
	var headlines []string
	for _, d := range found {
		headlines = append(headlines, d.Headline)
	}
	expect(t, strings.Join(headlines, "\n"), `passed by Ann, but the harness showed lost work
passed by Ann, but the harness showed lost work
full marks for ack-last from Ann, but the harness showed lost work
passed by harness, failed by Ann
marks differ on note`)
	for _, d := range found[:3] {
		expect(t, d.Criteria[0].Criterion, "ack-last")
		expect(t, len(d.Criteria[0].Timeline), 3)
	}
}

func TestTheWorstVerdictOfIdenticalDraftsCounts(t *testing.T) {
	b := newBench(t, "p", "p", "p")
	lossy := storetest.Verdict('f', 1)
	lossy.Patch = storetest.Verdict('p', 1).Patch
	storetest.Must(t, b.store.AddVerdict(t.Context(), b.ids[1], record.Grading{PacketDigest: storetest.Packet("queue").Digest, Verdict: lossy}))
	b.mustImport("attempt,reviewer,overall\n@0,Ann,pass")

	comparison := b.compare()
	if len(comparison.Disagreements) != 1 || comparison.Disagreements[0].Attempt != b.ids[1] {
		t.Fatalf("got %+v", comparison.Disagreements)
	}
	expect(t, strings.Contains(comparison.Notes[0], "the worst verdict counts"), true)
}

func TestHarmIsNamedOnlyAsFarAsItWasShown(t *testing.T) {
	rule, verdict := storetest.Packet("queue").Rubric[0], storetest.Verdict('f', 1)
	repeats := []evaluate.Finding{{Criterion: rule.ID, Harm: "repeated"}}
	expect(t, shownHarm(rule, verdict.Criteria[0], repeats), "repeated")
	expect(t, shownHarm(rule, verdict.Criteria[0], nil), "lost or repeated")
	expect(t, shownHarm(rule, evaluate.Criterion{Timeline: []evaluate.Step{{Action: "it did not load"}}}, nil), "")
}

func TestComparingOneRunUsesReviewsOfItsDraftsFromAnyRun(t *testing.T) {
	b := newBench(t, "pf")
	b.mustImport("attempt,reviewer,once\n@0,Ann,1\n@1,Ann,1")
	later := b.addRun(storetest.Packet("queue"), "pp")
	expect(t, b.compare(later.ID).Drafts, 1)
	expect(t, b.compare().Pairs[0].Overall.Shared, 2)
}

func TestRegradeKeepsOnlyMarksOnTheSameScale(t *testing.T) {
	b := newBench(t, "p")
	b.mustImport("attempt,reviewer,ack-last,once,note\n@0,Ann,1,1,1")

	packet := storetest.Packet("queue")
	packet.Digest = "sha256:2222"
	packet.Rubric = []packets.Criterion{{ID: "ack-last", Max: 0, Required: true}, {ID: "once", Max: 2}}
	verdict := storetest.Verdict('p', 1)
	verdict.Criteria = []evaluate.Criterion{{ID: "ack-last", Passed: true}, {ID: "once", Passed: true, Score: 2, Max: 2}}
	storetest.Must(t, b.store.AddPacket(t.Context(), packet))
	storetest.Must(t, b.store.AddVerdict(t.Context(), b.ids[0], record.Grading{PacketDigest: packet.Digest, Verdict: verdict}))

	expect(t, b.said(0), "Ann: ack-last=1")
	comparison := b.compare()
	expect(t, comparison.Pairs[0].Overall.Agreed, 1) // a criterion worth no points holds with a 1
	expect(t, strings.Contains(comparison.Notes[0], "before a regrade"), true)
}

func BenchmarkThousandDrafts(b *testing.B) {
	filled := &bench{TB: b, store: storetest.Open(b)}
	filled.addRun(storetest.Packet("queue"), storetest.Outcomes(500, 500))
	sheet := []byte("attempt,reviewer,ack-last,once,note\n" + strings.Join(filled.ids, ",Ann,1,1,2\n") + ",Ann,1,1,2")
	b.Run("import", func(b *testing.B) {
		for b.Loop() {
			_, err := Import(b.Context(), filled.store, sheet, ImportOptions{})
			storetest.Must(b, err)
		}
	})
	b.Run("compare", func(b *testing.B) {
		for b.Loop() {
			_, err := Compare(b.Context(), filled.store, nil)
			storetest.Must(b, err)
		}
	})
}

func TestAComparisonSaysWhenItPoolsDepths(t *testing.T) {
	var drafts []ratedDraft
	for _, depth := range []int{2, 3} {
		attempt := record.Attempt{Candidate: &record.Candidate{}, Packet: &record.Packet{}, Summary: &record.Summary{Outcome: evaluate.Pass, Depth: depth}}
		drafts = append(drafts, rate([]record.Attempt{attempt}, nil))
	}
	expect(t, len(caveats(drafts[:1])), 0)
	expect(t, strings.Contains(strings.Join(caveats(drafts), " "), "pool 2 depths"), true)
}
