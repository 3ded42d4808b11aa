package prompts

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"killpoint/packets"
)

// providerFault matches the words in which agents report that their model could not be reached.
var providerFault = regexp.MustCompile(`(?im)\b(litellm|openai|anthropic)\.\w+(Error|Timeout)|^\W*API Error\b|\bAI_\w+Error\b|` +
	`^\W*error: (stream disconnected|exceeded retry limit|unexpected status|quota exceeded)|\bhit (your|your usage|a token) limit\b|` +
	`\b(insufficient_quota|invalid_api_key|overloaded_error|rate_limit_error|authentication_error)\b`)

// judgeEnding decides whether what the agent left is its answer. An agent's exit code says little:
// some exit 1 at their limit on turns, and aider exits 0 when its provider is down. So a patch is
// graded unless the agent broke off at a provider's fault, and the lack of one counts against the
// agent only when it exited with 0 in time.
func (a *Agent) judgeEnding(p *packets.Packet, answer *Answer, s *session) *Failure {
	ending := fmt.Sprintf("exited with code %d", s.exit)
	if s.timedOut {
		ending = fmt.Sprintf("was stopped at its deadline of %s", a.config.Timeout)
	}
	endedWell := s.exit == 0 && !s.timedOut
	// A file that grading would ignore, such as the agent's own state, is no sign that it began work.
	changed := slices.ContainsFunc(answer.Changes, func(change packets.Change) bool { return p.CanEdit(change.Path) })
	failure := &Failure{Reason: ReasonEndpoint}

	lines := lastLines(answer.Transcript, 12)
	faultAt := slices.IndexFunc(lines, providerFault.MatchString)
	switch {
	case faultAt >= 0 && (!endedWell || !changed):
		failure.Detail = "the agent lost its model and " + ending + ": " + oneLine(lines[faultAt])
	case faultAt >= 0:
		answer.Warnings = append(answer.Warnings, "near its end the agent reported: "+oneLine(lines[faultAt]))
		return nil
	case endedWell:
		return nil
	case changed:
		answer.Warnings = append(answer.Warnings, "the agent "+ending+"; its changes were graded as they stood")
		return nil
	case s.timedOut:
		failure.Detail = "the agent " + ending + " with nothing changed"
		failure.Remedy = "see its transcript for what it was waiting on, or give it longer"
	case s.exit == 126 || s.exit == 127 || s.exit == 9009: // 9009 is cmd.exe's
		failure.Detail = "the agent could not start: " + oneLine(strings.Join(lastLines(answer.Transcript, 3), " "))
		failure.Remedy = "it runs in a fresh folder, so name its program and files by absolute path or put the program on PATH"
	default:
		failure.Detail = "the agent " + ending + " with nothing changed"
		if len(lines) > 0 {
			failure.Detail += ": " + oneLine(strings.Join(lastLines(answer.Transcript, 3), " "))
		}
	}
	return failure
}

// lastLines returns up to count lines that are not blank.
func lastLines(output string, count int) []string {
	lines := slices.DeleteFunc(strings.Split(output, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	return lines[max(len(lines)-count, 0):]
}
