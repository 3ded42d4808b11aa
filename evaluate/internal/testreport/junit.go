package testreport

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"regexp"
	"slices"
	"strings"

	"killpoint/internal/text"
)

// illegalInXML matches control characters, which runners copy into reports from coloured output.
var illegalInXML = regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f]|&#0*(?:[0-8]|1[124-9]|2[0-9]|3[01]);|&#x0*(?:[0-8bcefBCEF]|1[0-9a-fA-F]);`)

// readJUnit streams the XML instead of building a tree, whose depth the report would choose.
func (r *Report) readJUnit(data []byte) error {
	// The XML parser would give up at the first byte that is not UTF-8.
	data = illegalInXML.ReplaceAll([]byte(text.Mend(string(data), "?")), nil)
	// On standard output a report comes amid other text, and there may be several.
	for found := false; ; found = true {
		start := bytes.Index(data, []byte("<testsuite"))
		if start < 0 && found {
			return nil
		}
		if start < 0 {
			return errors.New("it has no <testsuite> element")
		}
		j := junitReader{report: r, decoder: xml.NewDecoder(bytes.NewReader(data[start:]))}
		if err := j.readDocument(); err != nil {
			return err
		}
		data = data[start+int(j.decoder.InputOffset()):]
	}
}

type junitReader struct {
	report  *Report
	decoder *xml.Decoder
	// titles has an entry for each open element, which is empty unless that is a suite.
	titles  []string
	current *junitCase
	// seen holds the names of the latest suite's tests.
	seen map[string]bool
}

type junitCase struct {
	depth   int
	path    []string
	status  Status
	message string
	// parent is the test that this one is a part of, which fails with it though the report does not say so.
	parent []string
	// wantsText is set inside a failure that has no message attribute.
	wantsText bool
}

func (j *junitReader) readDocument() error {
	for {
		token, err := j.decoder.Token()
		if err != nil {
			return errors.New(shortLine("it is cut short or is not XML: " + err.Error()))
		}
		switch token := token.(type) {
		case xml.StartElement:
			if len(j.titles) == maxDepth {
				return errTooDeep
			}
			j.open(token)
		case xml.CharData:
			if j.current != nil && j.current.wantsText && j.current.message == "" {
				j.current.message = shortLine(string(token))
			}
		case xml.EndElement:
			if err := j.close(); err != nil || len(j.titles) == 0 {
				return err
			}
		}
	}
}

func (j *junitReader) open(element xml.StartElement) {
	title := ""
	switch tag, c := element.Name.Local, j.current; {
	case tag == "testsuite":
		title, j.seen = attribute(element, "name"), map[string]bool{}
	case tag == "testcase" && c == nil:
		j.current = j.newCase(element)
	case c == nil:
	case slices.Contains([]string{"failure", "error", "flakyFailure", "flakyError", "rerunFailure", "rerunError"}, tag):
		c.status, c.message, c.wantsText = Failed, cmp.Or(c.message, attribute(element, "message")), true
	case tag == "skipped" && c.status == Passed:
		c.status = Skipped
	}
	j.titles = append(j.titles, title)
}

func (j *junitReader) newCase(element xml.StartElement) *junitCase {
	c := &junitCase{depth: len(j.titles), path: slices.Clone(j.titles), status: Passed}
	class, name := attribute(element, "classname"), attribute(element, "name")
	if class == "test" {
		// node:test gives every test this class, writes a test with subtests as a suite, and escapes quotes twice.
		c.parent, name = slices.Clone(c.path), strings.ReplaceAll(name, "&quot;", `"`)
	} else if !slices.Contains(c.path, class) {
		c.path = append(c.path, class)
	}
	// Catch2 and doctest write each section as a case of its own, "test/section".
	if test, _, ok := strings.Cut(name, "/"); ok && attribute(element, "status") == "run" {
		c.parent = append(slices.Clone(c.path), test)
	}
	c.path = append(c.path, name)
	// GoogleTest and CTest give the outcome in attributes.
	for _, outcome := range []string{attribute(element, "status"), attribute(element, "result")} {
		switch strings.ToLower(outcome) {
		case "notrun", "disabled", "skip", "skipped", "suppressed", "pending", "ignored", "untested", "todo", "xfail":
			c.status = Skipped
		case "fail", "failed", "failure", "error", "aborted", "timedout":
			c.status = Failed
		}
	}
	return c
}

func (j *junitReader) close() error {
	j.titles = j.titles[:len(j.titles)-1]
	c := j.current
	if c == nil {
		return nil
	}
	if c.wantsText = false; c.depth != len(j.titles) {
		return nil
	}
	j.current = nil
	return j.add(c)
}

func (j *junitReader) add(c *junitCase) error {
	if c.status == Passed && c.path[len(c.path)-1] == "" {
		return nil // pytest leaves a case with no name when it is interrupted
	}
	// pytest's names are unique, and it writes a failed try that was run again as a pass.
	if name := strings.Join(c.path, separator); slices.Contains(j.titles, "pytest") {
		if j.seen[name] && c.status == Passed {
			c.status, c.message = Failed, "it passed only when it was run again"
		}
		j.seen[name] = true
	}
	if c.status == Failed && c.parent != nil {
		if err := j.report.add(&j.report.parents, c.parent, Failed, c.message); err != nil {
			return err
		}
	}
	return j.report.add(&j.report.Cases, c.path, c.status, c.message)
}

func attribute(element xml.StartElement, name string) string {
	for _, attr := range element.Attr {
		if attr.Name.Local == name {
			return strings.TrimSpace(attr.Value)
		}
	}
	return ""
}
