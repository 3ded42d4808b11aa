package review

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"killpoint/packets"
	"killpoint/results/internal/record"
)

// maxObjects bounds the search for JSON in a reply that is mostly code.
const maxObjects = 200

// readAnswer finds the review in a model's reply. It allows prose and fences around the JSON, but
// guesses nothing: two reviews that differ, or one that skips a criterion, are no review.
func readAnswer(reply string, draft Draft) (record.Review, error) {
	var reviews []record.Review
	problem := errors.New("it holds no JSON object with marks")
	for _, raw := range jsonObjects(afterThinking(reply)) {
		var fields map[string]any
		if json.Unmarshal(raw, &fields) != nil || quotedFrom(draft, string(raw)) {
			continue
		}
		fields = foldKeys(fields)
		marks := firstOf(fields, "criteria", "marks", "scores")
		if marks == nil {
			continue
		}
		review, err := readReview(fields, marks, draft.Rubric)
		if err != nil {
			problem = err
			continue
		}
		reviews = append(reviews, review)
	}
	if len(reviews) == 0 {
		return record.Review{}, problem
	}
	if slices.ContainsFunc(reviews, func(r record.Review) bool { return !sameOpinion(r, reviews[0]) }) {
		return record.Review{}, errors.New("it holds several reviews that differ")
	}
	return reviews[0], nil
}

// afterThinking drops inline reasoning, which some servers send without its opening tag.
func afterThinking(reply string) string {
	if strings.HasPrefix(strings.TrimSpace(reply), "{") {
		return reply
	}
	for _, tag := range []string{"think", "thinking", "reasoning"} {
		if _, after, closed := strings.Cut(reply, "</"+tag+">"); closed {
			return after
		}
		if strings.HasPrefix(strings.TrimSpace(reply), "<"+tag+">") {
			return ""
		}
	}
	return reply
}

// quotedFrom spots a review that the candidate wrote into its own draft, and the model repeated.
func quotedFrom(draft Draft, object string) bool {
	return strings.Contains(fold(draft.Note+draft.Diff), fold(object))
}

func jsonObjects(reply string) []json.RawMessage {
	var objects []json.RawMessage
	for range maxObjects {
		start := strings.IndexByte(reply, '{')
		if start < 0 {
			break
		}
		var object json.RawMessage
		if json.NewDecoder(strings.NewReader(reply[start:])).Decode(&object) == nil {
			objects = append(objects, object)
		}
		reply = reply[start+max(1, len(object)):]
	}
	return objects
}

func readReview(fields map[string]any, marks any, rubric []packets.Criterion) (record.Review, error) {
	review := record.Review{Comment: cellOf(firstOf(fields, "comment", "summary"))}
	verdict, err := parseVerdict(cellOf(firstOf(fields, "verdict", "overall")))
	if err != nil {
		return review, err
	}
	if verdict != nil {
		review.Verdict = verdictOf(*verdict)
	}
	for _, given := range markObjects(marks) {
		id := cellOf(firstOf(given, "id", "criterion"))
		criterion, found := findCriterion(rubric, id)
		if !found {
			return review, fmt.Errorf("the rubric has no criterion %s", quote(id))
		}
		if _, found := given["score"]; !found {
			return review, fmt.Errorf("it gives no score for %s", criterion.ID)
		}
		score, err := parseScore(cellOf(given["score"]), criterion)
		if err != nil {
			return review, err
		}
		review.Marks = append(review.Marks, record.Mark{Criterion: criterion.ID, Score: score, Comment: cellOf(given["comment"])})
	}
	for _, criterion := range rubric {
		if !slices.ContainsFunc(review.Marks, func(mark record.Mark) bool { return mark.Criterion == criterion.ID }) {
			return review, fmt.Errorf("it leaves out %s", criterion.ID)
		}
	}
	if !slices.ContainsFunc(review.Marks, func(mark record.Mark) bool { return mark.Score != nil }) {
		return review, errors.New("it scores no criterion")
	}
	return review, nil
}

// markObjects reads marks given as a list, or as an object with a key for each criterion.
func markObjects(marks any) []map[string]any {
	var objects []map[string]any
	switch marks := marks.(type) {
	case []any:
		for _, item := range marks {
			object, _ := item.(map[string]any)
			objects = append(objects, foldKeys(object))
		}
	case map[string]any:
		for _, id := range slices.Sorted(maps.Keys(marks)) {
			object, isObject := marks[id].(map[string]any)
			if !isObject {
				object = map[string]any{"score": marks[id]}
			}
			object["id"] = id
			objects = append(objects, foldKeys(object))
		}
	}
	return objects
}

func foldKeys(object map[string]any) map[string]any {
	folded := map[string]any{}
	for key, value := range object {
		folded[fold(key)] = value
	}
	return folded
}

func firstOf(object map[string]any, keys ...string) any {
	for _, key := range keys {
		if object[key] != nil {
			return object[key]
		}
	}
	return nil
}

func cellOf(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}
