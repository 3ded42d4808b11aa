package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"killpoint/evaluate"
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

func label(index int) string {
	return fmt.Sprintf("submission-%d", index)
}

// indexOf reads the label that ends a text, or returns -1.
func indexOf(text string) int {
	match := labelPattern.FindStringSubmatch(text)
	if match == nil {
		return -1
	}
	index, _ := strconv.Atoi(match[1])
	return index
}

// readSamples returns every sample of the packet, right and wrong. One that is written as a reply is
// applied here, so that no harness is marked on how it reads replies.
func (l *lab) readSamples() ([]submission, error) {
	p := l.packet
	var all []submission
	for _, sample := range p.Samples {
		files := map[string][]byte{p.Main: p.Repo[p.Main]}
		for _, change := range sample.Changes {
			files[change.Path] = change.Content
		}
		if sample.Changes == nil {
			if err := l.applyReply(sample.Reply, files); err != nil {
				return nil, fmt.Errorf("sample %s: %w", sample.Name, err)
			}
		}
		all = append(all, submission{sample: sample.Name, correct: sample.Outcome == "pass", files: files})
	}
	return all, nil
}

// applyReply puts the files that a reply changes into files.
func (l *lab) applyReply(reply string, files map[string][]byte) error {
	dir, err := l.newFolder()
	if err != nil {
		return err
	}
	if err := writeFiles(dir, l.packet.Repo); err != nil {
		return err
	}
	patch, err := evaluate.Apply(dir, l.packet.Main, reply)
	if err != nil {
		return err
	}
	for _, path := range patch.Files {
		if files[path], err = os.ReadFile(filepath.Join(dir, path)); err != nil {
			return err
		}
	}
	return nil
}

// correctSubmissions makes count different submissions of the passing samples that are one file.
// With ownTests, each also has the tests that the reference adds.
func (l *lab) correctSubmissions(count int, ownTests bool) []submission {
	main := l.packet.Main
	var sources []submission
	added := map[string][]byte{}
	for _, s := range l.samples {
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
		files[main] = fmt.Appendf(nil, "%s\nexport const revision = %d;\n", source.files[main], i)
		made[i] = submission{sample: source.sample, correct: true, files: files}
	}
	return made
}
