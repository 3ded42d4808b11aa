package packets

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"killpoint/internal/yamlfile"
)

const (
	labelsFile    = "labels.yaml"
	starterName   = "starter"
	referenceName = "reference"
)

// replyExtensions mark a sample that is read as a model's reply, not as the main file.
var replyExtensions = []string{".md", ".diff", ".patch"}

// label is one entry of labels.yaml.
type label struct {
	Outcome  string         `yaml:"outcome"`
	MustFail []string       `yaml:"must_fail"`
	Findings []string       `yaml:"findings"`
	Scores   map[string]int `yaml:"scores"`
	Why      string         `yaml:"why"`
	Base     string         `yaml:"base"`
	Delete   []string       `yaml:"delete"`
}

// sampleReader joins labels.yaml with the files beside it.
type sampleReader struct {
	packet *Packet
	file   *yamlfile.File
	labels map[string]label
	// own holds each sample's own reply or changes, before it is laid over its base.
	own map[string]Sample
}

func (p *Packet) readSamples(dir string) ([]Sample, error) {
	r := sampleReader{packet: p, labels: map[string]label{}, own: map[string]Sample{}}
	r.file = yamlfile.Decode(filepath.Join(dir, labelsFile), p.sampleFiles[labelsFile], &r.labels)
	if err := r.file.Err(); err != nil {
		return nil, err
	}
	r.labelByDefault(starterName, "fail")
	if err := r.readFiles(dir); err != nil {
		return nil, err
	}
	var samples []Sample
	for _, name := range r.names() {
		l := r.labels[name]
		r.checkLabel(name, l)
		sample := r.own[name]
		sample.Name, sample.Outcome, sample.Why = name, l.Outcome, strings.TrimSpace(l.Why)
		sample.MustFail, sample.Findings, sample.Scores = l.MustFail, l.Findings, l.Scores
		if sample.Reply == "" {
			sample.Changes = r.changes(name)
		}
		samples = append(samples, sample)
	}
	return samples, r.file.Err()
}

func (r sampleReader) labelByDefault(name, outcome string) {
	if l := r.labels[name]; l.Outcome == "" {
		l.Outcome = outcome
		r.labels[name] = l
	}
}

func (r sampleReader) names() []string {
	names := []string{starterName}
	if _, ok := r.labels[referenceName]; ok {
		names = append(names, referenceName)
	}
	for _, name := range slices.Sorted(maps.Keys(r.labels)) {
		if name != starterName && name != referenceName {
			names = append(names, name)
		}
	}
	return names
}

func (r sampleReader) readFiles(dir string) error {
	entries := map[string]string{} // the file or folder that holds each sample
	for _, file := range slices.Sorted(maps.Keys(r.packet.sampleFiles)) {
		if file == labelsFile || file == "README.md" || strings.HasPrefix(file, ".") {
			continue
		}
		entry, inner, inFolder := strings.Cut(file, "/")
		name, content := entry, r.packet.sampleFiles[file]
		if !inFolder {
			name, inner = strings.TrimSuffix(entry, path.Ext(entry)), r.packet.Main
		}
		if other, seen := entries[name]; seen && other != entry {
			return fmt.Errorf("%s: %s and %s are both the sample %q; keep one", dir, other, entry, name)
		}
		entries[name] = entry
		if name == referenceName {
			r.labelByDefault(name, "pass")
		}
		if _, ok := r.labels[name]; !ok {
			return fmt.Errorf("%s: has no label; add \"%s: {outcome: fail}\" or pass to %s", filepath.Join(dir, entry), name, labelsFile)
		}
		sample := r.own[name]
		if inFolder || !slices.Contains(replyExtensions, path.Ext(entry)) {
			sample.Changes = append(sample.Changes, Change{Path: inner, Content: content})
		} else if sample.Reply = string(content); sample.Reply == "" {
			return fmt.Errorf("%s: the reply is empty", filepath.Join(dir, entry))
		}
		r.own[name] = sample
	}
	return nil
}

func (r sampleReader) checkLabel(name string, l label) {
	p := r.packet
	own, hasFiles := r.own[name]
	switch {
	case !idPattern.MatchString(name):
		r.file.Errorf(name, "a sample's name must be at most 64 letters, digits, dots, dashes or underscores")
	case !hasFiles && name != starterName && len(l.Delete) == 0:
		r.file.Errorf(name, "the sample is missing; add %[1]s%[2]s, %[1]s.md or the folder %[1]s/ beside this file", name, path.Ext(p.Main))
	case own.Reply != "" && (l.Base != "" || len(l.Delete) > 0):
		r.file.Errorf(name, "a reply cannot have base or delete; write the sample as a folder")
	}
	checkChoice(r.file, name+".outcome", l.Outcome, []string{"pass", "fail"})
	for i, id := range l.MustFail {
		checkChoice(r.file, fmt.Sprintf("%s.must_fail[%d]", name, i), id, p.criterionIDs())
	}
	for i, id := range l.Findings {
		checkChoice(r.file, fmt.Sprintf("%s.findings[%d]", name, i), id, p.findingIDs())
	}
	for _, id := range slices.Sorted(maps.Keys(l.Scores)) {
		field := name + ".scores." + id
		if !checkChoice(r.file, field, id, p.criterionIDs()) {
			continue
		}
		if top := p.Criteria[slices.Index(p.criterionIDs(), id)].Max; l.Scores[id] < 0 || l.Scores[id] > top {
			r.file.Errorf(field, "must be from 0 to %d, not %d", top, l.Scores[id])
		}
	}
	for i := range l.Delete {
		checkPath(r.file, fmt.Sprintf("%s.delete[%d]", name, i), &l.Delete[i])
	}
	if l.Base != "" && checkChoice(r.file, name+".base", l.Base, r.names()) && r.own[l.Base].Reply != "" {
		r.file.Errorf(name+".base", "%q is a reply; a base must be a source file or a folder", l.Base)
	}
}

// changes lays a sample over its bases. The result is sorted and never nil.
func (r sampleReader) changes(name string) []Change {
	var layers []string
	for layer := name; layer != ""; layer = r.labels[layer].Base {
		if slices.Contains(layers, layer) {
			r.file.Errorf(name+".base", "the bases go round in a circle: %s", strings.Join(append(layers, layer), ", "))
			break
		}
		layers = append(layers, layer)
	}
	byPath := map[string]Change{}
	for _, layer := range slices.Backward(layers) {
		for i, deleted := range r.labels[layer].Delete {
			deleted = path.Clean(deleted)
			_, supplied := r.packet.Repo[deleted]
			if _, added := byPath[deleted]; !supplied && !added && layer == name {
				r.file.Errorf(fmt.Sprintf("%s.delete[%d]", name, i), "%q is neither under repo/ nor in the base", deleted)
			}
			if delete(byPath, deleted); supplied {
				byPath[deleted] = Change{Path: deleted, Deleted: true}
			}
		}
		for _, change := range r.own[layer].Changes {
			byPath[change.Path] = change
		}
	}
	changes := []Change{}
	for _, file := range slices.Sorted(maps.Keys(byPath)) {
		changes = append(changes, byPath[file])
	}
	return changes
}
