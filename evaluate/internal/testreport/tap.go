package testreport

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var (
	tapPoint     = regexp.MustCompile(`^(not )?ok(?:\s+(\d+))?(?:\s+-)?(?:\s+|$)`)
	tapPlan      = regexp.MustCompile(`^1\.\.(\d{1,9})\s*(?:#|$)`)
	tapDirective = regexp.MustCompile(`(?i)(?:^|\s)#\s*(skip\S*|todo\b|time=\S*)`)
	tapBailOut   = regexp.MustCompile(`(?i)^bail out!(.*)`)
	tapEscapes   = strings.NewReplacer(`\#`, "#", `\\`, `\`)
)

// point is one "ok" or "not ok" line.
type point struct {
	title    string
	status   Status
	message  string
	children []*point
	suite    bool
	// timed marks node:test's points. There a test can have subtests, and a suite says that it is one.
	timed bool
	// braced marks a point whose subtests follow it in braces, as vitest's do. Others' come first.
	braced bool
}

// level holds the points at one indentation.
type level struct {
	indent   int
	points   []*point
	numbered int
	planned  int
	hasPlan  bool
}

type tapReader struct {
	rest   string
	levels []*level
	// orphans are finished subtests that wait for their parent's line.
	orphans    []*point
	orphansRan bool   // they had a plan, so they were not stray output
	lastError  string // the latest comment that names an error
	points     int
	problem    error
}

func (r *Report) readTAP(text string) error {
	t := tapReader{rest: text, levels: []*level{{}}}
	for t.rest != "" && t.problem == nil {
		t.readLine()
	}
	top := t.enter(0)
	if !top.hasPlan {
		t.fail(errors.New("it has no plan such as 1..2, so the tests did not finish"))
	}
	t.checkPlan(top)
	t.fail(r.addPoints(nil, &point{status: Passed}, append(top.points, t.orphans...)))
	return t.problem
}

func (t *tapReader) fail(problem error) {
	if t.problem == nil {
		t.problem = problem
	}
}

// peek returns the next line without its indentation, and the text after it.
func (t *tapReader) peek() (indent int, line, rest string) {
	raw, rest, _ := strings.Cut(t.rest, "\n")
	line = strings.TrimLeft(raw, " \t")
	return len(raw) - len(line), strings.TrimRight(line, " \t\r"), rest
}

func (t *tapReader) readLine() {
	indent, line, rest := t.peek()
	t.rest = rest
	if bail := tapBailOut.FindStringSubmatch(line); bail != nil {
		t.fail(errors.New(shortLine("the tests bailed out " + bail[1])))
	} else if plan := tapPlan.FindStringSubmatch(line); plan != nil {
		// Plans add up, so that a command may print one report after another.
		l := t.enter(indent)
		count, _ := strconv.Atoi(plan[1])
		l.planned, l.hasPlan = l.planned+count, true
	} else if match := tapPoint.FindStringSubmatch(line); match != nil {
		t.readPoint(indent, match, line[len(match[0]):])
	} else if strings.HasPrefix(line, "#") && strings.Contains(line, "Error") && !strings.HasPrefix(line, "# Subtest") {
		t.lastError = line[1:]
	}
}

// enter closes the levels deeper than indent and returns the one at indent.
func (t *tapReader) enter(indent int) *level {
	for {
		top := t.levels[len(t.levels)-1]
		if top.indent == indent {
			return top
		}
		if top.indent < indent {
			if len(t.levels) > maxDepth {
				t.fail(errTooDeep)
			}
			t.levels = append(t.levels, &level{indent: indent})
			continue
		}
		t.levels = t.levels[:len(t.levels)-1]
		t.checkPlan(top)
		if outer := t.levels[len(t.levels)-1].points; len(outer) > 0 && outer[len(outer)-1].braced {
			outer[len(outer)-1].children = append(outer[len(outer)-1].children, top.points...)
		} else {
			t.orphans, t.orphansRan = append(t.orphans, top.points...), top.hasPlan
		}
	}
}

func (t *tapReader) checkPlan(l *level) {
	// Where the real points have numbers, a stray "ok" from the program under test is not one of them.
	if l.hasPlan && l.planned != len(l.points) && (l.numbered == 0 || l.planned != l.numbered) {
		t.fail(fmt.Errorf("it planned %d tests and reported %d", l.planned, len(l.points)))
	}
}

func (t *tapReader) readPoint(indent int, match []string, description string) {
	if t.points++; t.points > maxCases {
		t.fail(errTooLarge)
	}
	l := t.enter(indent)
	p := &point{status: Passed, children: t.orphans}
	hasSubtests := t.orphansRan
	t.orphans, t.orphansRan = nil, false
	if match[1] != "" {
		p.status = Failed
	}
	if match[2] != "" {
		l.numbered++
	}
	l.points = append(l.points, p)

	nextIndent, next, _ := t.peek()
	p.readDescription(description)
	// vitest writes the brace after a directive, and Test2 before it.
	opens := strings.HasSuffix(description, " {") || strings.HasSuffix(p.title, " {")
	if opens && (next == "}" || nextIndent > indent && next != "---") {
		p.title, p.message = strings.TrimSuffix(p.title, " {"), strings.TrimSuffix(p.message, " {")
		p.braced, hasSubtests = true, true
	}
	if next == "---" && nextIndent > indent {
		t.readYAML(p)
	} else if p.status == Failed && strings.HasPrefix(next, "#") && !strings.HasPrefix(next, "# Subtest") {
		p.message = next[1:]
	}
	// This is all that node:test says of a file that does not load; the cause came in comments.
	if p.message == "test failed" && t.lastError != "" {
		p.message = t.lastError
	}
	t.lastError = ""
	p.suite = p.suite || hasSubtests && !p.timed
}

func (p *point) readDescription(description string) {
	directives := tapDirective.FindAllStringIndex(description, 4)
	for _, at := range directives {
		if !strings.Contains(description[at[0]:at[1]], "time=") {
			p.status, p.message = Skipped, description[at[1]:]
		}
	}
	if len(directives) > 0 {
		description = description[:directives[0][0]]
	}
	p.title = tapEscapes.Replace(strings.TrimSpace(description))
}

// readYAML passes over a diagnostic block, in which anything may look like TAP, and takes the few
// fields that matter. The block is often not valid YAML.
func (t *tapReader) readYAML(p *point) {
	blockIndent, _, rest := t.peek()
	t.rest = rest
	inMessage := false
	for t.rest != "" {
		indent, line, rest := t.peek()
		if line != "" && indent < blockIndent {
			return
		}
		t.rest = rest
		key, value, _ := strings.Cut(line, ":")
		value = strings.TrimSpace(value)
		switch {
		case line == "..." && indent == blockIndent:
			return
		case line == "" || indent > blockIndent && inMessage:
			if len(p.message) < maxMessageLength && line != "" {
				p.message += " " + line
			}
		case (key == "error" || key == "message") && p.message == "":
			if inMessage = strings.HasPrefix(value, "|") || strings.HasPrefix(value, ">"); !inMessage {
				p.message = unquote(value)
			}
		case indent == blockIndent:
			inMessage = false
			p.timed = p.timed || key == "duration_ms"
			p.suite = p.suite || key == "type" && unquote(value) == "suite"
		}
	}
}

func unquote(value string) string {
	if len(value) >= 2 && value[0] == value[len(value)-1] && strings.ContainsRune("'\"`", rune(value[0])) {
		return value[1 : len(value)-1]
	}
	return value
}

func (r *Report) addPoints(path []string, parent *point, points []*point) error {
	if len(path) > maxDepth {
		return errTooDeep
	}
	for _, p := range points {
		// A point with no title goes by its parent's name, so it can do no better than its parent.
		if p.status == Passed && (parent.status == Skipped || p.title == "") {
			p.status, p.message = parent.status, parent.message
		}
		if err := r.addPoints(append(path, p.title), p, p.children); err != nil {
			return err
		}
		cases := &r.Cases
		if p.suite {
			// Only node:test tells a suite, which is no test, from a test with subtests.
			if cases = &r.parents; p.status == Passed || p.timed {
				continue
			}
		}
		if err := r.add(cases, append(path, p.title), p.status, p.message); err != nil {
			return err
		}
	}
	return nil
}
