package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"killpoint/packets"
)

// submission is an answer whose right outcome is known.
type submission struct {
	sample  string
	correct bool
	files   map[string][]byte
}

// reply writes the files as a model would: each whole, in a fence under its name.
func (s submission) reply() string {
	var reply strings.Builder
	for _, path := range slices.Sorted(maps.Keys(s.files)) {
		fmt.Fprintf(&reply, "### %s\n\n```js\n%s```\n\n", path, s.files[path])
	}
	return reply.String()
}

var labelPattern = regexp.MustCompile(`submission-(\d+)\s*$`)

func label(place int) string {
	return fmt.Sprintf("submission-%d", place)
}

// placeOf reads the label that ends a text, or returns -1.
func placeOf(text string) int {
	match := labelPattern.FindStringSubmatch(text)
	if match == nil {
		return -1
	}
	place, _ := strconv.Atoi(match[1])
	return place
}

// labelledSamples returns every sample of the packet, right and wrong.
func labelledSamples(p *packets.Packet) []submission {
	var all []submission
	for _, sample := range p.Samples {
		files := map[string][]byte{p.Main: p.Repo[p.Main]}
		for _, change := range sample.Changes {
			files[change.Path] = change.Content
		}
		all = append(all, submission{sample: sample.Name, correct: sample.Outcome == "pass", files: files})
	}
	return all
}

// correctSubmissions makes count different submissions of the passing samples that are one file.
// With ownTests, each also has the tests that the reference adds.
func correctSubmissions(p *packets.Packet, count int, ownTests bool) []submission {
	var sources []submission
	added := map[string][]byte{}
	for _, s := range labelledSamples(p) {
		if s.correct && len(s.files) == 1 {
			sources = append(sources, s)
		}
		if ownTests && s.sample == "reference" {
			added = s.files
		}
	}
	made := make([]submission, count)
	for i := range made {
		source := sources[i%len(sources)]
		files := maps.Clone(added)
		files[p.Main] = fmt.Appendf(nil, "%s\nexport const revision = %d;\n", source.files[p.Main], i)
		made[i] = submission{sample: source.sample, correct: true, files: files}
	}
	return made
}
