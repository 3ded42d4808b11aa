// Package testreport reads TAP and JUnit reports and checks them against the tests that a packet
// declares. Reports come out of a container, so any bytes at all must be safe to read.
package testreport

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"killpoint/internal/text"
)

const (
	maxBytes         = 16 << 20
	maxDepth         = 32
	maxCases         = 100_000
	maxMessageLength = 1000
	separator        = " > "
)

var (
	errTooLarge = errors.New("it is too large")
	errTooDeep  = errors.New("it is nested too deeply")
)

// Status is what became of a test.
type Status string

// A test marked as "to do" counts as Skipped.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Skipped Status = "skipped"
)

// Case is one test. A suite is not a Case. Its JSON is what a referee's review is shown.
type Case struct {
	// Name is the test's title after those of its suites or its class, joined by " > ".
	Name    string `json:"name"`
	Status  Status `json:"status"`
	Message string `json:"-"`
}

// Report is what a test command said of itself.
type Report struct {
	Cases []Case
	// Complete is false for a report that is absent, cut short, abandoned or unreadable.
	Complete bool

	// parents are the tests that hold others and did not pass. They are no Cases, but their names must not pass.
	parents   []Case
	problem   error // why it is not complete
	nameBytes int
}

// CheckFormat refuses a format that Parse cannot read.
func CheckFormat(format string) error {
	if format != "tap" && format != "junit" {
		return fmt.Errorf("unknown test report format %q; use tap or junit", format)
	}
	return nil
}

// Parse reads a "tap" or "junit" report. The only error is an unknown format: whatever is wrong
// with the data makes the report incomplete.
func Parse(format string, data []byte) (Report, error) {
	if err := CheckFormat(format); err != nil {
		return Report{}, err
	}
	if len(data) > maxBytes {
		return Report{problem: errTooLarge}, nil
	}
	var report Report
	// Only a byte-order mark may choose the encoding, since the program under test can print any bytes before the report.
	data, _ = io.ReadAll(text.Stream(bytes.NewReader(data)))
	switch {
	case len(bytes.TrimSpace(data)) == 0:
		report.problem = errors.New("it is empty")
	case format == "tap":
		report.problem = report.readTAP(string(data))
	default:
		report.problem = report.readJUnit(data)
	}
	report.Complete = report.problem == nil
	return report, nil
}

func (r *Report) add(cases *[]Case, path []string, status Status, message string) error {
	path = slices.DeleteFunc(slices.Clone(path), func(title string) bool { return title == "" })
	name := strings.Join(path, separator)
	// A long suite name is repeated for each of its tests, so names can outgrow the report.
	if r.nameBytes += len(name); r.nameBytes > maxBytes || len(*cases) == maxCases {
		return errTooLarge
	}
	*cases = append(*cases, Case{Name: name, Status: status, Message: shortLine(message)})
	return nil
}

// Check reports whether the report is complete and each expected test is in it and passed, every
// time that it appears. Other tests do not count. With no names, some test must pass and none fail.
func (r Report) Check(expected []string) (ok bool, why string) {
	var problems []string
	for _, name := range expected {
		if problem := r.checkOne(name); problem != "" {
			problems = append(problems, problem)
		}
	}
	if failed, found := r.first(Failed); found && len(expected) == 0 {
		problems = append(problems, failed.describe(failed.Name))
	}
	switch {
	case len(problems) > 1:
		return false, fmt.Sprintf("%s (and %d more of the %d declared tests did not pass)", problems[0], len(problems)-1, len(expected))
	case len(problems) == 1:
		return false, problems[0]
	case !r.Complete:
		return false, r.incomplete()
	}
	if _, found := r.first(Passed); !found {
		return false, "no test ran"
	}
	return true, ""
}

func (r Report) checkOne(name string) string {
	seen := false
	for _, c := range slices.Concat(r.Cases, r.parents) {
		if !c.Matches(name) {
			continue
		}
		if c.Status != Passed {
			return c.describe(name)
		}
		seen = true
	}
	if seen {
		return ""
	}
	missing := fmt.Sprintf("test %q never reported a result", name)
	// A suite's name, or a test's without its parameters, is the usual slip.
	if i := slices.IndexFunc(r.Cases, func(c Case) bool { return strings.Contains(c.Name, name) }); i >= 0 && r.Complete {
		return fmt.Sprintf("%s; the nearest name in the report is %q", missing, shortLine(r.Cases[i].Name))
	}
	// A file that does not load is reported under its own name, and explains the absence.
	if failed, found := r.first(Failed); found {
		return missing + "; " + failed.describe(failed.Name)
	}
	if !r.Complete {
		return missing + "; " + r.incomplete()
	}
	return missing
}

func (r Report) first(status Status) (Case, bool) {
	for _, c := range slices.Concat(r.Cases, r.parents) {
		if c.Status == status {
			return c, true
		}
	}
	return Case{}, false
}

func (r Report) incomplete() string {
	if r.problem == nil {
		return "the report is incomplete"
	}
	return "the report is incomplete: " + r.problem.Error()
}

func (c Case) describe(name string) string {
	said := fmt.Sprintf("test %q failed", shortLine(name))
	if c.Status == Skipped {
		said = fmt.Sprintf("test %q was skipped", shortLine(name))
	}
	if c.Message != "" {
		said += ": " + c.Message
	}
	return said
}

// Matches reports whether a declared name means this test: its title alone, or after its innermost
// suites or its class, joined by " > ", a space, a dot or, as in pytest's ids, "::".
func (c Case) Matches(name string) bool {
	if file, rest, ok := strings.Cut(name, ".py::"); ok && c.Matches(strings.ReplaceAll(file, "/", ".")+"::"+rest) {
		return true
	}
	outer, title := "", c.Name
	if i := strings.LastIndex(c.Name, separator); i >= 0 {
		outer, title = c.Name[:i], c.Name[i+len(separator):]
	}
	// Gradle and the JUnit console write a method's name with brackets, and Surefire without.
	qualifier, ok := strings.CutSuffix(strings.TrimSuffix(name, "()"), strings.TrimSuffix(title, "()"))
	if !ok || qualifier == "" {
		return ok && name != ""
	}
	return strings.HasSuffix(dotted.Replace("."+outer+"."), dotted.Replace("."+qualifier))
}

var dotted = strings.NewReplacer(separator, ".", "::", ".", " ", ".")

func shortLine(message string) string {
	return strings.Join(strings.Fields(text.Mend(text.Clip(message, maxMessageLength), "")), " ")
}
