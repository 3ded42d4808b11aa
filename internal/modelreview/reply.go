package modelreview

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"killpoint/internal/marks"
	"killpoint/internal/reasoning"
)

// maxObjects bounds the search for JSON in a reply that is mostly code.
const maxObjects = 200

// readReply finds the review in a model's reply. It allows prose and fences around the JSON, but
// guesses nothing: two reviews that differ, or one that skips a criterion, are no review.
func readReply(reply string, draft Draft) (Review, error) {
	var reviews []Review
	problem := errors.New("it holds no JSON object with marks")
	for _, raw := range jsonObjects(reasoning.Drop(reply, reasoning.NoCode{}).Answer) {
		var fields map[string]any
		if json.Unmarshal(raw, &fields) != nil || quotedFrom(draft, string(raw)) {
			continue
		}
		fields = foldKeys(fields)
		given := firstOf(fields, "criteria", "marks", "scores")
		if given == nil {
			continue
		}
		review, err := readReview(fields, given, draft.Rubric)
		if err != nil {
			problem = err
			continue
		}
		reviews = append(reviews, review)
	}
	if len(reviews) == 0 {
		return Review{}, problem
	}
	if slices.ContainsFunc(reviews, func(r Review) bool { return !reflect.DeepEqual(r, reviews[0]) }) {
		return Review{}, errors.New("it holds several reviews that differ")
	}
	return reviews[0], nil
}

// quotedFrom spots a review that the candidate wrote into its own draft, and the model repeated.
func quotedFrom(draft Draft, object string) bool {
	return strings.Contains(marks.Fold(draft.Note+draft.Diff), marks.Fold(object))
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

func readReview(fields map[string]any, scores any, rubric marks.Rubric) (Review, error) {
	review := Review{Comment: cellOf(firstOf(fields, "comment", "summary"))}
	verdict, err := marks.ParseVerdict(cellOf(firstOf(fields, "verdict", "overall")))
	if err != nil {
		return review, err
	}
	if verdict != nil {
		review.Verdict = marks.VerdictOf(*verdict)
	}
	for _, given := range markObjects(scores) {
		id := cellOf(firstOf(given, "id", "criterion"))
		criterion, found := rubric.Find(id)
		if !found {
			return review, fmt.Errorf("the rubric has no criterion %s", marks.Quote(id))
		}
		if _, found := given["score"]; !found {
			return review, fmt.Errorf("it gives no score for %s", criterion.ID)
		}
		score, err := criterion.Parse(cellOf(given["score"]))
		if err != nil {
			return review, err
		}
		review.Marks = append(review.Marks, Mark{Criterion: criterion.ID, Score: score, Comment: cellOf(given["comment"])})
	}
	for _, criterion := range rubric {
		if !slices.ContainsFunc(review.Marks, func(mark Mark) bool { return mark.Criterion == criterion.ID }) {
			return review, fmt.Errorf("it leaves out %s", criterion.ID)
		}
	}
	if !slices.ContainsFunc(review.Marks, func(mark Mark) bool { return mark.Score != nil }) {
		return review, errors.New("it scores no criterion")
	}
	return review, nil
}

// markObjects reads marks given as a list, or as an object with a key for each criterion.
func markObjects(scores any) []map[string]any {
	var objects []map[string]any
	switch scores := scores.(type) {
	case []any:
		for _, item := range scores {
			object, _ := item.(map[string]any)
			objects = append(objects, foldKeys(object))
		}
	case map[string]any:
		for _, id := range slices.Sorted(maps.Keys(scores)) {
			object, isObject := scores[id].(map[string]any)
			if !isObject {
				object = map[string]any{"score": scores[id]}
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
		folded[marks.Fold(key)] = value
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
