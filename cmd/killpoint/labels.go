package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"killpoint/evaluate"
	"killpoint/internal/text"
	"killpoint/results"
)

// candidateLabel marks a sample as one, whatever it was named.
func candidateLabel(candidate *results.Candidate) string {
	if candidate.Kind == results.KindSample && !strings.HasPrefix(candidate.Name, "sample:") {
		return text.Line(candidate.Name) + " (sample)"
	}
	return text.Line(candidate.Name)
}

func packetLabel(p *results.Packet) string {
	if p.Variation != "" {
		return fmt.Sprintf("%s v%d, varied by %s", p.ID, p.Version, p.Variation)
	}
	return fmt.Sprintf("%s v%d", p.ID, p.Version)
}

// parameterLabels gives "name: value" for each of a candidate's recorded parameters.
func parameterLabels(recorded json.RawMessage) []string {
	var parameters map[string]json.RawMessage
	_ = json.Unmarshal(recorded, &parameters)
	var labels []string
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		var value string
		if json.Unmarshal(parameters[name], &value) != nil {
			value = string(parameters[name])
		}
		labels = append(labels, name+": "+value)
	}
	return labels
}

func criterionLabel(id string, estimate bool) string {
	if estimate {
		return id + " (estimate)"
	}
	return id
}

// outcomeLabel gives "PASS 10/10", "FAIL no_patch" or "UNCONFIRMED endpoint".
func outcomeLabel(outcome evaluate.Outcome, reason string, score, maxScore int) string {
	word := strings.ToUpper(string(outcome))
	switch {
	case outcome == "":
		return "no verdict"
	case reason == "" || reason == "criteria":
		return fmt.Sprintf("%s %d/%d", word, score, maxScore)
	}
	return word + " " + reason
}

func verdictLabel(v evaluate.Verdict) string {
	return outcomeLabel(v.Outcome, v.Reason, v.Score, v.MaxScore)
}

func shortDigest(digest string) string {
	return digest[:min(len(digest), len("sha256:")+12)]
}

var plainWord = regexp.MustCompile(`^[\w./:@+-]+$`)

// commandText writes a command for the user to paste, with the store if that is not the default.
func commandText(c *cli.Context, words ...string) string {
	if path := storePath(c); path != defaultStore {
		words = append(words, "--store", path)
	}
	command := "killpoint"
	for _, word := range words {
		if !plainWord.MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		command += " " + text.Line(word)
	}
	return command
}
