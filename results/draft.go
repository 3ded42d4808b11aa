package results

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"killpoint/internal/marks"
	"killpoint/internal/text"
	"killpoint/packets"
	"killpoint/results/internal/signature"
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

// Draft returns an attempt's draft, with its author's names blanked out.
func (s *Store) Draft(ctx context.Context, attempt string) (Draft, error) {
	found, err := s.Attempt(ctx, attempt)
	if err != nil {
		return Draft{}, err
	}
	grading, err := s.Verdict(ctx, found.ID)
	if err != nil {
		return Draft{}, err
	}
	if grading == nil || grading.Verdict.Patch == nil {
		return Draft{}, marks.Invalidf("attempt %s has no patch to review", found.ID)
	}
	packet, patch := found.Packet, grading.Verdict.Patch
	var signed signature.Set
	// A sample's name describes its code, and is no signature.
	if found.Candidate.Kind != KindSample {
		signed = signature.New(packet.Message, found.Candidate.Name, found.Candidate.Model, found.ServedModel)
	}
	files := make([]string, len(patch.Files))
	for i, file := range patch.Files {
		files[i] = signed.Hide(file)
	}
	return Draft{
		Attempt: found.ID, Packet: packet.ID, Title: packet.Title, Prompt: packet.Message,
		Rubric: packet.Rubric, MinScore: packet.MinScore,
		Note: signed.Hide(patch.Note), Diff: signed.Hide(patch.Diff), Files: files,
	}, nil
}

// Text lays the draft out for a terminal or a text file: the rubric, the note, then the diff.
func (d Draft) Text() string {
	var page strings.Builder
	page.WriteString(text.Hang("Draft "+d.Attempt+" of ", d.Packet+": "+d.Title) + "\nRubric\n")
	for _, criterion := range markingRubric(d.Rubric) {
		page.WriteString(text.Hang("  ", fmt.Sprintf("%s (%s)", criterion.ID, criterion.Terms())))
		page.WriteString(text.Hang("      ", strings.TrimSpace(criterion.Text)))
	}
	page.WriteString(text.Hang("  ", d.passRule()))
	if d.Note != "" {
		page.WriteString("\nNote\n" + text.Hang("  ", d.Note))
	}
	page.WriteString("\nPatch\n" + text.Block(cmp.Or(d.Diff, "  It changes no file.\n")))
	return page.String()
}

func (d Draft) passRule() string {
	rule := "A pass needs each required criterion, with full marks unless a lower score is stated"
	if d.MinScore > 0 {
		return fmt.Sprintf("%s, and at least %d points in all.", rule, d.MinScore)
	}
	return rule + "."
}

// reviewQueue lists an attempt for each distinct draft that a person has yet to review, in the runs named
// or else in all.
func (s *Store) reviewQueue(ctx context.Context, runs []string, reviewer string) ([]Attempt, error) {
	waiting, _, err := s.unreviewed(ctx, runs, marks.ReviewerNamed(reviewer, marks.Human))
	return waiting, err
}

func attemptIDs(attempts []Attempt) []string {
	ids := make([]string, len(attempts))
	for i, attempt := range attempts {
		ids[i] = attempt.ID
	}
	return ids
}

// unreviewed returns an attempt for each distinct patch that a reviewer has not reviewed, and counts those that
// they have. The zero Reviewer has reviewed none. Within a packet, the order says nothing of candidates or verdicts.
func (s *Store) unreviewed(ctx context.Context, runs []string, who marks.Reviewer) (waiting []Attempt, done int, err error) {
	groups, err := s.groupDrafts(ctx, runs)
	if err != nil {
		return nil, 0, err
	}
	past, err := s.loadReviewHistory(ctx)
	if err != nil {
		return nil, 0, err
	}
	// Ids are random, so a hash of one gives an order that is stable and means nothing.
	shuffled := map[string]Attempt{}
	for key, attempts := range groups {
		_, reviewed := past.latest[key][who]
		switch first := attempts[0]; {
		case first.Draft == "":
		case reviewed:
			done++
		default:
			shuffled[fmt.Sprintf("%s %s %x", first.Packet.ID, key.packet, sha256.Sum256([]byte(first.ID)))] = first
		}
	}
	for _, position := range slices.Sorted(maps.Keys(shuffled)) {
		waiting = append(waiting, shuffled[position])
	}
	return waiting, done, nil
}

// draftKey is the same for attempts that gave the same patch for the same packet. They share their reviews.
type draftKey struct{ packet, patch string }

func draftKeyOf(a Attempt) draftKey {
	// An attempt with no patch is like no other.
	return draftKey{packet: a.Packet.Digest, patch: cmp.Or(a.Draft, a.ID)}
}

// draftGroups holds the attempts that gave each draft.
type draftGroups map[draftKey][]Attempt

func (groups draftGroups) add(attempts []Attempt) {
	for _, a := range attempts {
		groups[draftKeyOf(a)] = append(groups[draftKeyOf(a)], a)
	}
}

// groupDrafts gathers identical drafts from the runs named, or else from all.
func (s *Store) groupDrafts(ctx context.Context, runs []string) (draftGroups, error) {
	if len(runs) == 0 {
		all, err := s.Runs(ctx)
		if err != nil {
			return nil, err
		}
		runs = runIDs(all)
	}
	groups := draftGroups{}
	return groups, s.eachRun(ctx, runs, groups.add)
}
