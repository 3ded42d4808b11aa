// Package packets loads frozen take-home prompts with their rubrics, and holds the built-in ones.
// It runs nothing: judging is package evaluate's job.
package packets

import (
	"fmt"
	"io/fs"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"killpoint/internal/text"
)

// Packet is a loaded, validated packet folder. Treat it as read-only.
type Packet struct {
	// Format is the version of the packet format.
	Format  int    `yaml:"format"`
	ID      string `yaml:"id"`
	Version int    `yaml:"version"`
	Title   string `yaml:"title"`
	// Main is the file, under repo/, that a lone source file replaces.
	Main string `yaml:"main"`
	// Editable holds globs under repo/; one that starts with "!" takes paths out again.
	Editable []string `yaml:"editable"`
	// Seed feeds every random choice, so that all candidates face the same ids and faults. It is 1 by default.
	Seed     int64       `yaml:"seed"`
	Criteria []Criterion `yaml:"criteria"`
	Findings []Finding   `yaml:"findings"`
	Pass     PassRule    `yaml:"pass"`
	Tests    []Test      `yaml:"tests"`
	Runtime  Runtime     `yaml:"runtime"`
	Limits   Limits      `yaml:"limits"`
	Search   Search      `yaml:"search"`
	// Vary lists the action names that a variation renames.
	Vary []string `yaml:"vary"`

	// Source is what Load was given: a built-in id, or a folder as an absolute path.
	Source string `yaml:"-"`
	// Digest covers Files and the grader's version.
	Digest string `yaml:"-"`
	// Variation is the seed of the renaming, or empty for the frozen packet.
	Variation string `yaml:"-"`
	// Files holds every file but the samples, by slash path from the packet's folder.
	Files map[string][]byte `yaml:"-"`
	// Repo holds all that the candidate sees, by slash path from repo/.
	Repo map[string][]byte `yaml:"-"`
	// Samples holds the starter, the reference if there is one, then the rest by name.
	Samples []Sample `yaml:"-"`

	// sampleFiles holds the samples as they were written, by slash path from samples/.
	sampleFiles map[string][]byte
}

// HasReferee reports whether the packet judges from outside the container, not by its tests alone.
func (p *Packet) HasReferee() bool {
	_, ok := p.Files[refereeFile]
	return ok
}

// CanEdit reports whether a change to a slash path under repo/ is run. The last glob that matches decides.
func (p *Packet) CanEdit(path string) bool {
	if !fs.ValidPath(path) {
		return false
	}
	editable := false
	for _, pattern := range p.Editable {
		glob, excluded := strings.CutPrefix(pattern, "!")
		if doublestar.MatchUnvalidated(glob, path) {
			editable = !excluded
		}
	}
	return editable
}

// Sample returns the sample with that name.
func (p *Packet) Sample(name string) (Sample, error) {
	var names []string
	for _, sample := range p.Samples {
		if sample.Name == name {
			return sample, nil
		}
		names = append(names, sample.Name)
	}
	return Sample{}, fmt.Errorf("packet %s has no sample %q; %s", p.ID, name, text.Hint(name, names))
}

// Criterion is one row of the rubric, with its defaults filled in.
type Criterion struct {
	ID string `yaml:"id" json:"id"`
	// Text is the rubric's wording: when the criterion holds.
	Text string `yaml:"text" json:"text"`
	// Max is 1 by default. A criterion worth 0 holds or breaks, and earns no points.
	Max int `yaml:"max" json:"max"`
	// Required is true by default: the submission fails if it scores under Min or, at Max 0, breaks it.
	Required bool `yaml:"required" json:"required"`
	// Min is Max by default.
	Min int `yaml:"min" json:"min"`
	// Estimate marks a score read from prose.
	Estimate bool `yaml:"estimate" json:"estimate,omitempty"`
	// Harm is "lost" or "repeated" when breaking the criterion loses or repeats work.
	Harm string `yaml:"harm" json:"harm,omitempty"`
}

// Finding is a named mistake that the referee may report.
type Finding struct {
	ID        string `yaml:"id" json:"id"`
	Criterion string `yaml:"criterion" json:"criterion"`
	Text      string `yaml:"text" json:"text"`
	Harm      string `yaml:"harm" json:"harm,omitempty"`
}

// PassRule is what a pass needs besides every required criterion.
type PassRule struct {
	MinScore int `yaml:"min_score"`
}

// Search suits the search to a large program. A zero means the harness's default.
type Search struct {
	// Depth is the packet's default depth, 1 or 2.
	Depth int `yaml:"depth"`
	// Sample is about how many histories of the next depth are drawn from the seed, at that default.
	Sample int `yaml:"sample"`
	// Budget is the search's budget from depth 2 on, in millions of units.
	Budget int `yaml:"budget"`
}

// Test is a command that runs inside the container, in the patched repo, and decides a criterion.
type Test struct {
	Criterion string   `yaml:"criterion"`
	Run       []string `yaml:"run"`
	// Report is "tap", "junit", or "exit" for a command such as a compiler that has only its exit code.
	Report string `yaml:"report"`
	// ReportFile is where the command writes its report, under the repo. Empty means standard output.
	ReportFile string `yaml:"report_file"`
	// Expect names the tests that must run and pass.
	Expect []string `yaml:"expect"`
	// Pristine holds globs of repo files that are put back as supplied before the command runs.
	Pristine []string `yaml:"pristine"`
	// Overlay is a folder of the packet, hidden from the candidate, that is laid over the patch.
	Overlay string `yaml:"overlay"`
	// Seconds bounds the command; 10 by default.
	Seconds int `yaml:"seconds"`
}

// Runtime says what the container holds.
type Runtime struct {
	// Node is the major version that the prompt names, such as "20", if any. A verdict reached on another has a caveat.
	Node string `yaml:"node"`
	// Python is the oldest version that the prompt allows, such as "3.11", if it names one.
	Python string `yaml:"python"`
	// Image is pulled if absent. Empty means the default Node image.
	Image string `yaml:"image"`
	// Programs names the host's programs that stand in for Image where there is no engine or registry.
	Programs []string `yaml:"programs"`
	// Toolchain is a folder of the packet with a package.json and its package-lock.json.
	Toolchain string `yaml:"toolchain"`
}

// Limits bound one submission. Zero means the default.
type Limits struct {
	MemoryMB  int `yaml:"memory_mb" json:"memory_mb,omitempty"`
	Processes int `yaml:"processes" json:"processes,omitempty"`
	ScratchMB int `yaml:"scratch_mb" json:"scratch_mb,omitempty"`
	Seconds   int `yaml:"seconds" json:"seconds,omitempty"`
}

// Change is one file written to, or deleted from, the repo.
type Change struct {
	Path    string `json:"path"`
	Content []byte `json:"content,omitempty"`
	Deleted bool   `json:"deleted,omitempty"`
}

// Sample is a labelled submission: a reply, or files laid over the repo.
type Sample struct {
	Name string
	// Reply is set for a sample written as a model's reply. Otherwise Changes is not nil.
	Reply   string
	Changes []Change
	// Outcome is "pass" or "fail".
	Outcome string
	// MustFail lists criteria of which at least one must lose points.
	MustFail []string
	// Findings lists findings that must all be reported.
	Findings []string
	// Scores pins the exact score of some criteria.
	Scores map[string]int
	Why    string
}
