// Package review lets people and models mark drafts with the harness's rubric, and compares their
// marks with its verdicts. Identical drafts are one draft here, whichever runs they came from.
package review

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"killpoint/packets"
	"killpoint/results/internal/record"
	"killpoint/results/internal/store"
)

// Draft is all that a blind reviewer sees. It holds neither the candidate nor the verdict.
type Draft struct {
	Attempt string `json:"attempt"`
	Packet  string `json:"packet"`
	Title   string `json:"title"`
	// Prompt is the message that the candidate received.
	Prompt string              `json:"prompt"`
	Rubric []packets.Criterion `json:"rubric"`
	// MinScore is what a pass needs besides every required criterion.
	MinScore int      `json:"min_score,omitempty"`
	Note     string   `json:"note"`
	Diff     string   `json:"diff"`
	Files    []string `json:"files"`
}

// Open returns the draft of an attempt, with its author's names blanked out.
func Open(ctx context.Context, st *store.Store, attempt string) (Draft, error) {
	found, err := st.Attempt(ctx, attempt)
	if err != nil {
		return Draft{}, err
	}
	grading, err := st.Verdict(ctx, found.ID)
	if err != nil {
		return Draft{}, err
	}
	if grading == nil || grading.Verdict.Patch == nil {
		return Draft{}, invalidf("attempt %s has no patch to review", found.ID)
	}
	packet, patch := found.Packet, grading.Verdict.Patch
	var signed signatures
	// A sample's name describes its code, and is no signature.
	if found.Candidate.Kind != record.KindSample {
		signed = newSignatures(packet.Message, found.Candidate.Name, found.Candidate.Model, found.ServedModel)
	}
	files := make([]string, len(patch.Files))
	for i, file := range patch.Files {
		files[i] = signed.hide(file)
	}
	return Draft{
		Attempt: found.ID, Packet: packet.ID, Title: packet.Title, Prompt: packet.Message,
		Rubric: packet.Rubric, MinScore: packet.MinScore,
		Note: signed.hide(patch.Note), Diff: signed.hide(patch.Diff), Files: files,
	}, nil
}

// Queue lists an attempt for each distinct draft that a person has yet to review, in the runs named
// or else in all. The order says nothing of the candidates or the verdicts.
func Queue(ctx context.Context, st *store.Store, runs []string, reviewer string) ([]string, error) {
	waiting, _, err := unreviewed(ctx, st, runs, reviewerKey(reviewer, record.ReviewerHuman))
	return attemptIDs(waiting), err
}

func attemptIDs(attempts []record.Attempt) []string {
	ids := make([]string, len(attempts))
	for i, attempt := range attempts {
		ids[i] = attempt.ID
	}
	return ids
}

// unreviewed returns the drafts that a reviewer has not reviewed, and counts those that they have.
// The zero reviewerID has reviewed none.
func unreviewed(ctx context.Context, st *store.Store, runs []string, who reviewerID) (waiting []record.Attempt, done int, err error) {
	drafts, err := blindDrafts(ctx, st, runs)
	if err != nil {
		return nil, 0, err
	}
	past, err := loadHistory(ctx, st)
	if err != nil {
		return nil, 0, err
	}
	waiting = slices.DeleteFunc(slices.Clone(drafts), func(a record.Attempt) bool {
		_, reviewed := past.latest[keyOf(a)][who]
		return reviewed
	})
	return waiting, len(drafts) - len(waiting), nil
}

// draftKey is the same for attempts that gave the same patch for the same packet.
type draftKey struct{ packet, patch string }

func keyOf(a record.Attempt) draftKey {
	// An attempt with no patch is like no other.
	return draftKey{packet: a.Packet.Digest, patch: cmp.Or(a.Draft, a.ID)}
}

// groupAttempts gathers identical drafts from the runs named, or else from all.
func groupAttempts(ctx context.Context, st *store.Store, runs []string) (map[draftKey][]record.Attempt, error) {
	if len(runs) == 0 {
		all, err := st.Runs(ctx)
		if err != nil {
			return nil, err
		}
		for _, run := range all {
			runs = append(runs, run.ID)
		}
	}
	groups := map[draftKey][]record.Attempt{}
	err := st.EachAttempt(ctx, runs, func(a record.Attempt) error {
		groups[keyOf(a)] = append(groups[keyOf(a)], a)
		return nil
	})
	return groups, err
}

// blindDrafts picks one attempt for each distinct patch, packet by packet.
func blindDrafts(ctx context.Context, st *store.Store, runs []string) ([]record.Attempt, error) {
	groups, err := groupAttempts(ctx, st, runs)
	if err != nil {
		return nil, err
	}
	// Ids are random, so a hash of one gives an order that is stable and means nothing.
	shuffled := map[string]record.Attempt{}
	for key, attempts := range groups {
		if first := attempts[0]; first.Draft != "" {
			shuffled[fmt.Sprintf("%s %s %x", first.Packet.ID, key.packet, sha256.Sum256([]byte(first.ID)))] = first
		}
	}
	var drafts []record.Attempt
	for _, position := range slices.Sorted(maps.Keys(shuffled)) {
		drafts = append(drafts, shuffled[position])
	}
	return drafts, nil
}

func findCriterion(rubric []packets.Criterion, name string) (packets.Criterion, bool) {
	i := slices.IndexFunc(rubric, func(c packets.Criterion) bool { return c.ID == name })
	if i < 0 {
		name = fold(name)
		i = slices.IndexFunc(rubric, func(c packets.Criterion) bool { return fold(c.ID) == name })
	}
	if i < 0 {
		return packets.Criterion{}, false
	}
	return rubric[i], true
}
