package packets

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"killpoint/internal/text"
	"killpoint/internal/yamlfile"
)

const (
	currentFormat      = 2
	defaultFormat      = 1 // for a packet that names none
	defaultSeed        = 1
	defaultTestSeconds = 10
	usualSeconds       = 60 // what a submission gets when limits.seconds is not set
	defaultPythonImage = "python:3.11.11-slim-bookworm"
	maxDefaultDepth    = 2
	maxBudget          = 200
	maxPoints          = 1000
	maxLimit           = 1 << 20 // keeps megabytes and seconds from overflowing when they are converted
)

var idPattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

// manifest checks packet.yaml against the packet's files and fills in its defaults.
type manifest struct {
	*Packet
	file *yamlfile.File
}

func parseManifest(dir string, files map[string][]byte) (*Packet, error) {
	name := filepath.Join(dir, manifestFile)
	p := &Packet{Format: defaultFormat, Version: 1, Seed: defaultSeed, Files: files, Repo: under(files, repoDir)}
	m := manifest{p, yamlfile.Decode(name, files[manifestFile], p)}
	// A newer format's keys are unknown here, and listing them would hide the real cause.
	if p.Format > currentFormat {
		return nil, fmt.Errorf("%s: format: the packet has format %d and this killpoint reads format %d; upgrade killpoint", name, p.Format, currentFormat)
	}
	if err := m.file.Err(); err != nil {
		return nil, err
	}
	m.checkHeader()
	m.checkEditable()
	m.checkCriteria()
	m.checkFindings()
	for i := range p.Tests {
		m.checkTest(fmt.Sprintf("tests[%d]", i), &p.Tests[i])
	}
	m.allowTimeForTests()
	m.checkRuntime()
	m.checkVary()
	if err := m.file.Err(); err != nil {
		return nil, err
	}
	return p, nil
}

func (m manifest) checkHeader() {
	m.checkRange("format", m.Format, 1, currentFormat)
	m.checkID("id", m.ID, nil)
	if m.Version < 1 {
		m.file.Errorf("version", "must be 1 or more")
	}
	m.Title = cmp.Or(strings.TrimSpace(m.Title), m.ID)
	m.checkRange("limits.memory_mb", m.Limits.MemoryMB, 0, maxLimit)
	m.checkRange("limits.processes", m.Limits.Processes, 0, maxLimit)
	m.checkRange("limits.scratch_mb", m.Limits.ScratchMB, 0, maxLimit)
	m.checkRange("limits.seconds", m.Limits.Seconds, 0, maxLimit)
	m.checkRange("search.depth", m.Search.Depth, 0, maxDefaultDepth)
	m.checkRange("search.sample", m.Search.Sample, 0, maxLimit)
	m.checkRange("search.budget", m.Search.Budget, 0, maxBudget)
}

func (m manifest) checkEditable() {
	if len(m.Editable) == 0 {
		m.file.Errorf("editable", `missing; list the paths that a candidate may change, such as ["src/**"]`)
	}
	for i, pattern := range m.Editable {
		glob, excluded := strings.CutPrefix(pattern, "!")
		if m.checkGlob(fmt.Sprintf("editable[%d]", i), &glob); excluded {
			glob = "!" + glob
		}
		m.Editable[i] = glob
	}
	if !checkPath(m.file, "main", &m.Main) {
		return
	}
	if _, ok := m.Repo[m.Main]; !ok {
		m.file.Errorf("main", "%q is not a file under repo/; %s", m.Main, text.Hint(m.Main, slices.Sorted(maps.Keys(m.Repo))))
	} else if len(m.Editable) > 0 && !m.CanEdit(m.Main) {
		m.file.Errorf("main", "%q is not editable; add it to editable", m.Main)
	}
}

func (m manifest) checkCriteria() {
	if len(m.Criteria) == 0 {
		m.file.Errorf("criteria", "missing; list at least one, with an id and a text")
		return
	}
	total, anyRequired := 0, false
	for i := range m.Criteria {
		field, criterion := fmt.Sprintf("criteria[%d]", i), &m.Criteria[i]
		m.checkID(field+".id", criterion.ID, m.criterionIDs()[:i])
		m.checkCriterion(field, criterion)
		total += criterion.Max
		anyRequired = anyRequired || criterion.Required && (criterion.Min > 0 || criterion.Max == 0)
	}
	m.checkRange("pass.min_score", m.Pass.MinScore, 0, total)
	if !anyRequired && m.Pass.MinScore == 0 {
		m.file.Errorf("criteria", "every submission would pass; require a criterion or set pass.min_score")
	}
}

func (m manifest) checkCriterion(field string, c *Criterion) {
	if !m.file.Has(field + ".max") {
		c.Max = 1
	}
	if !m.file.Has(field + ".min") {
		c.Min = c.Max
	}
	if !m.file.Has(field + ".required") {
		c.Required = true
	}
	if m.checkRange(field+".max", c.Max, 0, maxPoints) {
		m.checkRange(field+".min", c.Min, 0, c.Max)
	}
	if c.Text = strings.TrimSpace(c.Text); c.Text == "" {
		m.file.Errorf(field+".text", "missing; say when the criterion holds")
	}
	m.checkHarm(field+".harm", c.Harm)
	tested := slices.ContainsFunc(m.Tests, func(t Test) bool { return t.Criterion == c.ID })
	if !tested && !m.HasReferee() {
		m.file.Errorf(field, "nothing decides %q; the packet has no %s, so name it in an entry of tests", c.ID, refereeFile)
	}
}

func (m manifest) checkFindings() {
	for i := range m.Findings {
		field, finding := fmt.Sprintf("findings[%d]", i), &m.Findings[i]
		m.checkID(field+".id", finding.ID, m.findingIDs()[:i])
		checkChoice(m.file, field+".criterion", finding.Criterion, m.criterionIDs())
		if finding.Text = strings.TrimSpace(finding.Text); finding.Text == "" {
			m.file.Errorf(field+".text", "missing; describe the mistake")
		}
		m.checkHarm(field+".harm", finding.Harm)
	}
}

func (m manifest) checkTest(field string, test *Test) {
	checkChoice(m.file, field+".criterion", test.Criterion, m.criterionIDs())
	if len(test.Run) == 0 || test.Run[0] == "" {
		m.file.Errorf(field+".run", "missing; give the command as a list, such as [node, --test]")
	}
	checkChoice(m.file, field+".report", test.Report, []string{"tap", "junit", "exit"})
	switch test.Report {
	case "exit":
		if len(test.Expect) > 0 || test.ReportFile != "" {
			m.file.Errorf(field+".report", `"exit" reads no report; remove expect and report_file, or use tap or junit`)
		}
	case "tap", "junit":
		if len(test.Expect) == 0 || slices.Contains(test.Expect, "") {
			m.file.Errorf(field+".expect", "missing; name each test that must pass, so that one that never ran cannot count")
		}
	}
	if test.ReportFile != "" {
		checkPath(m.file, field+".report_file", &test.ReportFile)
	}
	for i := range test.Pristine {
		item := fmt.Sprintf("%s.pristine[%d]", field, i)
		if m.checkGlob(item, &test.Pristine[i]) && !matchesAny(test.Pristine[i], m.Repo) {
			m.file.Errorf(item, "%q matches no file under repo/", test.Pristine[i])
		}
	}
	if test.Overlay != "" && m.checkFolder(field+".overlay", &test.Overlay) {
		if strings.HasPrefix(test.Overlay+"/", repoDir+"/") {
			m.file.Errorf(field+".overlay", "candidates see all of repo/; keep hidden files in a folder beside it")
		}
	}
	test.Seconds = cmp.Or(test.Seconds, defaultTestSeconds)
	m.checkRange(field+".seconds", test.Seconds, 1, maxLimit)
}

// allowTimeForTests keeps the usual limit from cutting short a test that was given longer.
func (m manifest) allowTimeForTests() {
	total := 0
	for _, test := range m.Tests {
		total += test.Seconds
	}
	if m.Limits.Seconds == 0 && !m.HasReferee() && total > usualSeconds {
		m.Limits.Seconds = total
	}
}

func (m manifest) checkRuntime() {
	m.checkVersion("runtime.node", m.Runtime.Node, "20")
	m.checkVersion("runtime.python", m.Runtime.Python, "3.11")
	if m.refereesPython() {
		m.checkPython()
	}
	for i, program := range m.Runtime.Programs {
		// A path would let a third party's packet bring any file of the host into its container.
		if !programPattern.MatchString(program) {
			m.file.Errorf(fmt.Sprintf("runtime.programs[%d]", i), "%q must be the bare name of a program on PATH, such as python3", program)
		}
	}
	if m.Runtime.Toolchain == "" || !m.checkFolder("runtime.toolchain", &m.Runtime.Toolchain) {
		return
	}
	for _, name := range []string{"package.json", "package-lock.json"} {
		if _, ok := m.Files[m.Runtime.Toolchain+"/"+name]; !ok {
			m.file.Errorf("runtime.toolchain", "%s/ has no %s; \"npm install --package-lock-only\" writes the lock file", m.Runtime.Toolchain, name)
		}
	}
}

// checkPython also gives the packet a sandbox with Python in it, and no Node.
func (m manifest) checkPython() {
	if m.Format < currentFormat {
		m.file.Errorf("format", "a referee can search Python only in format 2; \"killpoint packet new --language python DIR\" starts such a packet")
	}
	if m.Runtime.Image == "" && len(m.Runtime.Programs) == 0 {
		m.Runtime.Image, m.Runtime.Programs = defaultPythonImage, []string{"python3"}
	}
}

func (p *Packet) refereesPython() bool { return p.HasReferee() && filepath.Ext(p.Main) == ".py" }

func (p *Packet) criterionIDs() []string {
	ids := make([]string, len(p.Criteria))
	for i, criterion := range p.Criteria {
		ids[i] = criterion.ID
	}
	return ids
}

func (p *Packet) findingIDs() []string {
	ids := make([]string, len(p.Findings))
	for i, finding := range p.Findings {
		ids[i] = finding.ID
	}
	return ids
}
