package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"killpoint/internal/display"
	"killpoint/internal/text"
	"killpoint/results/internal/report"
	"killpoint/results/internal/stats"
)

// mostUnconfirmed is the percentage of unconfirmed attempts up to which the scored ones speak for all.
const mostUnconfirmed = 10

// Check is the gate's answer for one candidate and packet.
type Check struct {
	Candidate string `json:"candidate"`
	Kind      string `json:"kind"`
	Packet    string `json:"packet"`
	Label     string `json:"label"`
	Status    Status `json:"status"`
	// Reasons explain a status other than OK. Notes decide nothing.
	Reasons []string `json:"reasons"`
	Notes   []string `json:"notes"`
	// Before and Now are nil for the side that lacks this candidate or packet.
	Before      *stats.Count `json:"baseline"`
	Now         *stats.Count `json:"run"`
	Unconfirmed int          `json:"unconfirmed"`
	// P is from Fisher's exact test, one-sided, with Holm's correction.
	P *float64 `json:"p"`
	// DetectableDrop is the smallest fall in the pass rate that would be found 80% of the time.
	DetectableDrop *float64 `json:"detectable_drop"`
	// Fell lists the criteria that fell, the furthest first, and Example is an attempt that shows it.
	Fell    []Fall `json:"criteria_that_fell,omitempty"`
	Example string `json:"example,omitempty"`

	before, now *report.Row
	// row is now or, without that, before.
	row *report.Row
}

// Fall is a criterion that has full marks less often than it had.
type Fall struct {
	ID       string  `json:"id"`
	Estimate bool    `json:"estimate"`
	Before   float64 `json:"baseline"`
	Now      float64 `json:"run"`

	example string
}

func newCheck(before, now *report.Row) *Check {
	row := cmp.Or(now, before)
	c := &Check{
		Candidate: row.Candidate, Kind: row.Kind, Packet: row.Packet, Label: row.Label(), Status: OK,
		Reasons: []string{}, Notes: []string{}, before: before, now: now, row: row,
	}
	if before != nil {
		c.Before = new(before.Count())
	}
	if now != nil {
		c.Now, c.Unconfirmed = new(now.Count()), now.Unconfirmed
	}
	return c
}

func (c *Check) comparable() bool {
	return c.before != nil && c.now != nil && c.before.PacketDigest == c.now.PacketDigest && !c.depthsDiffer() &&
		c.before.Kind == c.now.Kind && string(c.before.Parameters) == string(c.now.Parameters)
}

// depthsDiffer is false if a side has no score, as after an outage: then there is nothing to compare.
func (c *Check) depthsDiffer() bool {
	return c.before.Depth != c.now.Depth && c.before.Scored > 0 && c.now.Scored > 0
}

func (c *Check) tooManyUnconfirmed() bool {
	return c.now.Unconfirmed*100 > c.now.Planned*mostUnconfirmed
}

// evidence is the count to judge. When much has no score, what is left may be a biased sample, such
// as only the short replies. Then the run is worse only if it would be even had all the rest passed.
func (c *Check) evidence() stats.Count {
	if c.now.Pending > 0 || c.tooManyUnconfirmed() {
		return stats.Count{Passed: c.now.Planned - c.now.Failed, Scored: c.now.Planned}
	}
	return c.now.Count()
}

func (c *Check) conclude(status Status, format string, args ...any) {
	c.Status = graver(c.Status, status)
	c.Reasons = append(c.Reasons, fmt.Sprintf(format, args...))
}

func (c *Check) judge(d *Decision, comparisons int) {
	switch {
	case c.now == nil:
		c.conclude(CannotTell, "it is in the baseline but missing from this run; run it too, or pin a baseline without it")
		return
	case c.before != nil && !c.comparable():
		c.explainDifference(d)
		return
	}
	if len(d.Run.MissingShards) == 0 {
		c.judgeRate(d)
	}
	c.noteChanges(d)
	switch {
	case c.tooManyUnconfirmed():
		c.conclude(CannotTell, "%d of %s unconfirmed (%s), which is over %d%%%s", c.now.Unconfirmed,
			text.Count(c.now.Planned, "attempt"), report.Reasons(c.now.UnconfirmedBy), mostUnconfirmed, remedies(c.now, d.Run.ID))
	case c.now.Pending > 0 || len(d.Run.MissingShards) > 0:
		c.Status = graver(c.Status, CannotTell) // the run's own doubt says why
	case c.before != nil:
		c.judgePower(d.Alpha / float64(comparisons))
	}
}

func (c *Check) judgeRate(d *Decision) {
	allowance := ""
	if c.evidence() != c.now.Count() {
		allowance = ", even had every attempt with no score passed"
	}
	if c.P != nil && stats.Significant(*c.P, d.Alpha) {
		c.conclude(Worse, "the pass rate fell from %s to %s (%s%s)", rate(c.Before), rate(c.Now), display.PValue(*c.P), allowance)
	}
	if c.now.Scored > 0 && c.evidence().Rate() < d.MinPassRate-1e-9 {
		c.conclude(Worse, "the pass rate of %s is under the floor of %s%s", rate(c.Now), display.Percent(d.MinPassRate), allowance)
	}
	if c.Status == Worse {
		c.explainFall()
	}
}

func (c *Check) judgePower(alpha float64) {
	drop, detectable := stats.DetectableDrop(c.before.Count(), c.now.Scored, alpha)
	switch {
	case detectable:
		c.DetectableDrop = &drop
	case c.before.Scored == 0:
		c.conclude(CannotTell, "the baseline has no scored attempt; pin a run that has")
	case c.before.Passed == 0:
		c.Notes = append(c.Notes, "nothing passed in the baseline, so it cannot fall")
	case c.Status == OK:
		c.conclude(CannotTell, "too few attempts to detect even a total collapse, with %s in the baseline and %d scored now; use -n %d or more for both",
			rate(c.Before), c.now.Scored, stats.AttemptsForCollapse(c.before.Count(), alpha))
	}
}

func remedies(row *report.Row, run string) string {
	advice := ""
	if row.UnconfirmedBy["token_limit"] > 0 {
		advice += "; the endpoint cut replies off, so raise its token limit"
	}
	if row.UnconfirmedBy["endpoint"]+row.UnconfirmedBy["sandbox"] > 0 {
		advice += fmt.Sprintf("; once the outage is over, `killpoint run --resume %s` tries them again", run)
	}
	if row.UnconfirmedBy["search"]+row.UnconfirmedBy["unmodelled"] > 0 {
		advice += "; search and unmodelled come from the answers themselves, so a resume or a regrade gives the same"
	}
	return advice
}

func (c *Check) explainDifference(d *Decision) {
	digests := fmt.Sprintf("the packet digests differ (baseline %s, run %s)", display.Digest(c.before.PacketDigest), display.Digest(c.now.PacketDigest))
	pinAnew := fmt.Sprintf("pin anew with `killpoint baseline %s`", d.Run.ID)
	regrade := d.Baseline.ID
	if c.now.Depth > 0 {
		regrade += fmt.Sprintf(" --depth %d", c.now.Depth)
	}
	regrade = fmt.Sprintf("regrade the baseline with `killpoint regrade %s` (import a file first, and export it again after)", regrade)
	switch {
	case c.before.Variation != c.now.Variation:
		c.conclude(Incomparable, "%s, because a varied packet is kept apart from the frozen one and from other seeds; use the baseline's --vary, or %s", digests, pinAnew)
	case c.before.PacketDigest != c.now.PacketDigest && c.before.MessageHash != c.now.MessageHash:
		c.conclude(Incomparable, "%s and the prompt changed, so a regrade cannot help; %s", digests, pinAnew)
	case c.before.PacketDigest != c.now.PacketDigest:
		c.conclude(Incomparable, "%s but the prompt is the same; %s, or %s", digests, regrade, pinAnew)
	case c.depthsDiffer():
		c.conclude(Incomparable, "the depths differ (baseline %s, run %s); run at the baseline's, or %s, or %s",
			report.DepthName(c.before.Depth), report.DepthName(c.now.Depth), regrade, pinAnew)
	}
	if c.before.Kind != c.now.Kind {
		c.conclude(Incomparable, "the baseline's candidate is of kind %s and this one of kind %s; rename one, or %s", c.before.Kind, c.now.Kind, pinAnew)
	}
	if changes := report.ParameterChanges(c.before, c.now); len(changes) > 0 {
		c.conclude(Incomparable, "the request parameters differ: %s; run with the baseline's, or %s", strings.Join(changes, ", "), pinAnew)
	}
}

func (c *Check) explainFall() {
	var fell []string
	c.Fell = falls(c.before, c.now)
	for _, f := range c.Fell {
		label := report.Criterion{ID: f.ID, Estimate: f.Estimate}.Label()
		fell = append(fell, fmt.Sprintf("%s from %s to %s", label, display.Percent(f.Before), display.Percent(f.Now)))
		c.Example = cmp.Or(c.Example, f.example)
	}
	if len(fell) > 0 {
		c.Reasons = append(c.Reasons, "criteria that fell: "+strings.Join(fell, ", "))
	}
	if c.now.FailedBy["criteria"] < c.now.Failed {
		c.Reasons = append(c.Reasons, "some replies held no usable patch; the fails by reason: "+report.Reasons(c.now.FailedBy))
	}
	c.Example = cmp.Or(c.Example, c.now.Example)
	c.Reasons = append(c.Reasons, fmt.Sprintf("look at `killpoint show %s`", c.Example))
}

// falls relies on rows under one digest having the same criteria in the same order.
func falls(before, now *report.Row) []Fall {
	if before == nil || before.Scored == 0 {
		return nil
	}
	var fell []Fall
	for i, criterion := range now.Criteria[:min(len(now.Criteria), len(before.Criteria))] {
		if was := *before.Criteria[i].PassRate; *criterion.PassRate < was {
			fell = append(fell, Fall{ID: criterion.ID, Estimate: criterion.Estimate, Before: was, Now: *criterion.PassRate, example: criterion.Example})
		}
	}
	slices.SortStableFunc(fell, func(a, b Fall) int { return cmp.Compare(b.Before-b.Now, a.Before-a.Now) })
	return fell
}

func (c *Check) noteChanges(d *Decision) {
	if c.now.Unconfirmed > 0 && !c.tooManyUnconfirmed() {
		c.Notes = append(c.Notes, fmt.Sprintf("%d unconfirmed (%s); had they failed, the pass rate would be %s",
			c.now.Unconfirmed, report.Reasons(c.now.UnconfirmedBy), display.Percent(*c.now.WorstRate)))
	}
	if c.before == nil {
		if d.Baseline != nil {
			c.Notes = append(c.Notes, "it is not in the baseline, so it is not compared")
		}
		return
	}
	if c.before.Unconfirmed*100 > c.before.Planned*mostUnconfirmed {
		c.Notes = append(c.Notes, fmt.Sprintf("%d of the baseline's %d attempts are unconfirmed, so its rate may be biased", c.before.Unconfirmed, c.before.Planned))
	}
	was, is := c.before.ServedModels, c.now.ServedModels
	if !slices.Equal(c.before.Models, c.now.Models) {
		c.Notes = append(c.Notes, "the "+report.Changed("model", c.before.Models, c.now.Models))
	} else if len(was) > 0 && len(is) > 0 && !slices.Equal(was, is) {
		c.Notes = append(c.Notes, "the "+report.Changed("served model", was, is))
	}
}

func rate(c *stats.Count) string {
	switch {
	case c == nil:
		return "-"
	case c.Scored == 0:
		return "0/0"
	}
	return fmt.Sprintf("%d/%d (%s)", c.Passed, c.Scored, display.Percent(c.Rate()))
}
