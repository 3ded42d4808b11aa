package report

import (
	"cmp"
	"context"
	"encoding/xml"
	"fmt"
	"io"
	"strconv"
	"strings"

	"killpoint/evaluate"
	"killpoint/internal/text"
	"killpoint/results/internal/page"
	"killpoint/results/internal/record"
	"killpoint/results/internal/store"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

// junitCase has the same name from run to run, so that a CI server can follow it.
type junitCase struct {
	Class   string      `xml:"classname,attr"`
	Name    string      `xml:"name,attr"`
	Seconds float64     `xml:"time,attr"`
	Failure *junitFault `xml:"failure"`
	Error   *junitFault `xml:"error"`
	Output  string      `xml:"system-out,omitempty"`
}

type junitFault struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Body    string `xml:",chardata"`
}

// WriteJUnit prints a suite for each row and a case for each attempt. A fail is a failure with its
// timelines; whatever has no score, a missing shard included, is an error.
func (r *Report) WriteJUnit(ctx context.Context, w io.Writer, s *store.Store) error {
	attempts := map[rowKey][]record.Attempt{}
	err := Walk(ctx, s, r.Runs, r.query, func(_ record.Run, batch []record.Attempt) {
		for _, a := range batch {
			attempts[keyOf(a)] = append(attempts[keyOf(a)], a)
		}
	})
	if err != nil {
		return err
	}
	all := junitSuites{Name: "killpoint"}
	for _, row := range r.Rows {
		suite := &junitSuite{Name: text.Line(row.Label()), Properties: rowProperties(row)}
		for _, a := range attempts[row.key()] {
			c, err := r.junitCase(ctx, s, row, a)
			if err != nil {
				return err
			}
			suite.add(c)
		}
		all.add(suite)
	}
	for _, run := range r.Runs {
		if len(run.MissingShards) > 0 {
			suite := &junitSuite{Name: "shards", Properties: []junitProperty{{"run", run.ID}}}
			suite.add(junitCase{Class: "shards", Name: "run " + run.ID, Error: &junitFault{Type: "unfinished", Message: text.Line(Unfinished(run))}})
			all.add(suite)
		}
	}
	document, err := xml.MarshalIndent(all, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, document)
	return err
}

func (s *junitSuite) add(c junitCase) {
	s.Cases = append(s.Cases, c)
	s.Tests++
	if c.Failure != nil {
		s.Failures++
	}
	if c.Error != nil {
		s.Errors++
	}
}

func (all *junitSuites) add(s *junitSuite) {
	all.Suites = append(all.Suites, s)
	all.Tests += s.Tests
	all.Failures += s.Failures
	all.Errors += s.Errors
}

func rowProperties(row *Row) []junitProperty {
	return []junitProperty{
		{"candidate_kind", row.Kind},
		{"packet_digest", text.Line(row.PacketDigest)},
		{"pass_rate", number(row.PassRate)},
		{"score_includes_estimate", strconv.FormatBool(row.Estimated)},
	}
}

func (r *Report) junitCase(ctx context.Context, s *store.Store, row *Row, a record.Attempt) (junitCase, error) {
	name := fmt.Sprintf("%s #%d", row.CandidateLabel, a.Number)
	if a.Source != "" {
		name += " " + a.Source
	}
	if len(r.Runs) > 1 {
		name += " in run " + a.Run
	}
	c := junitCase{Class: text.Line(row.PacketLabel), Name: text.Line(name), Output: "killpoint show " + a.ID}
	if a.Usage.LatencyMS != nil {
		c.Seconds = float64(*a.Usage.LatencyMS) / 1000
	}
	switch a.Outcome {
	case evaluate.Pass:
		return c, nil
	case "":
		c.Error = &junitFault{Type: "unfinished", Message: "no verdict yet", Body: "killpoint run --resume " + a.Run}
		return c, nil
	}
	grading, err := s.Verdict(ctx, a.ID)
	if err != nil {
		return c, err
	}
	if grading == nil {
		return c, fmt.Errorf("the store is damaged: attempt %s has lost its verdict", a.ID)
	}
	if a.Outcome == evaluate.Fail {
		c.Failure = faultOf(grading.Verdict)
	} else {
		c.Error = faultOf(grading.Verdict)
	}
	return c, nil
}

func faultOf(v evaluate.Verdict) *junitFault {
	fault := &junitFault{Type: text.Line(v.Reason)}
	if v.Reason != "criteria" {
		fault.Message = text.Cut(fmt.Sprintf("%s: %s", v.Reason, cmp.Or(v.Detail, string(v.Outcome))), 300)
		fault.Body = text.Block(v.Detail)
		return fault
	}
	var lost, blocks []string
	for _, c := range v.Criteria {
		if !c.Passed {
			name := Criterion{ID: c.ID, Estimate: c.Estimate}.Label()
			lost = append(lost, name)
			heading := fmt.Sprintf("FAIL %s %d/%d: %s", name, c.Score, c.Max, c.Summary)
			blocks = append(blocks, text.Line(heading)+"\n"+page.Timeline(c.Timeline))
		}
	}
	fault.Message = text.Line(fmt.Sprintf("scored %d/%d; lost %s", v.Score, v.MaxScore, strings.Join(lost, ", ")))
	fault.Body = strings.Join(blocks, "\n")
	return fault
}
