package prompts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"killpoint/internal/secret"
	"killpoint/internal/text"
	"killpoint/packets"
	"killpoint/prompts/internal/workspace"
	"killpoint/sandbox"
)

// ErrHostNotAllowed is NewAgent's refusal of an agent that has neither an image nor AllowHost.
var ErrHostNotAllowed = errors.New("the agent would run on this machine, unconfined, and that has not been allowed")

// AgentConfig says how to run a coding agent.
type AgentConfig struct {
	// Command is a shell command line. The prompt is on its stdin, and in the file named by
	// $KILLPOINT_PROMPT_FILE and by the placeholder {prompt_file}.
	Command string
	// Folder is where a host command's own script is found, if its path is relative; the current one by default.
	Folder string
	// Image, if set, is where the agent runs, with network access.
	Image *sandbox.Image
	// Limits bound that container. Zero means a default that suits an agent.
	Limits sandbox.Limits
	// AllowHost must come from the user's explicit choice. Without it an agent needs an Image.
	AllowHost bool
	// Env holds NAME, to pass that variable on, or NAME=VALUE. A container gets only these.
	Env []string
	// Secrets are further values to keep out of the transcript and the patch, such as other candidates' keys.
	Secrets []string
	// Timeout ends the agent and all that it started; 10 minutes by default.
	Timeout time.Duration
}

// Agent is a coding agent's command line.
type Agent struct {
	config AgentConfig
	// env holds the named variables as NAME=VALUE.
	env      []string
	redactor *secret.Redactor
}

// NewAgent checks the configuration. It starts nothing.
func NewAgent(config AgentConfig) (*Agent, error) {
	switch {
	case strings.TrimSpace(config.Command) == "":
		return nil, errors.New("the agent has no command")
	case config.Image == nil && !config.AllowHost:
		return nil, ErrHostNotAllowed
	case config.Timeout < 0:
		return nil, errors.New("the agent's timeout cannot be negative")
	}
	config.Timeout = cmp.Or(config.Timeout, 10*time.Minute)
	env, err := resolveEnv(config.Env)
	if err != nil {
		return nil, err
	}
	return &Agent{config: config, env: env, redactor: secret.New(agentSecrets(config, env)...)}, nil
}

// Command is the command line without its secrets, fit to record.
func (a *Agent) Command() string { return a.redactor.Work(a.config.Command, "") }

// transcriptHalf leaves room, within 1 MiB, for the line that says how much was left out.
const transcriptHalf = 1<<19 - 1<<10

// session is one run of the agent's command.
type session struct {
	exit       int
	timedOut   bool
	took       time.Duration
	transcript *text.Ends
	comparison *workspace.Comparison
}

// Answer implements Answerer.
func (a *Agent) Answer(ctx context.Context, p *packets.Packet) (Answer, error) {
	if ctx.Err() != nil {
		return Answer{}, interrupted()
	}
	run, place := a.runOnHost, "on this machine"
	if a.config.Image != nil {
		run, place = a.runInContainer, "in its container"
	}
	message := Message(p)
	s := &session{transcript: &text.Ends{HeadBytes: transcriptHalf, TailBytes: transcriptHalf}, comparison: workspace.Compare(p.Repo)}
	err := run(ctx, p.Repo, message, s)

	answer := Answer{Transcript: text.Mend(a.redacted(s.transcript), "?"), Latency: s.took}
	switch {
	case err != nil && ctx.Err() != nil:
		return answer, interrupted()
	case err != nil:
		return answer, &Failure{Reason: ReasonSandbox, Detail: fmt.Sprintf("could not run the agent %s: %s", place, oneLine(a.redactor.Text(err.Error())))}
	}
	answer.FinishReason = fmt.Sprintf("exit %d", s.exit)
	if s.timedOut {
		answer.FinishReason = "deadline"
	}
	a.addChanges(&answer, s.comparison, message)
	if failure := a.judgeEnding(p, &answer, s); failure != nil {
		return answer, failure
	}
	return answer, nil
}

func (a *Agent) redacted(transcript *text.Ends) string {
	head, tail, omitted := transcript.Parts()
	if omitted == 0 {
		return a.redactor.Text(head + tail)
	}
	head, tail = a.redactor.Cut(a.redactor.Text(head), a.redactor.Text(tail))
	return fmt.Sprintf("%s\n[%d bytes left out]\n%s", head, omitted, tail)
}

func (a *Agent) addChanges(answer *Answer, comparison *workspace.Comparison, message string) {
	for _, change := range comparison.Changes() {
		path := a.redactor.Work(change.Path, message)
		content := a.redactor.Work(string(change.Content), message)
		if path != change.Path || content != string(change.Content) {
			answer.Warnings = append(answer.Warnings, "a secret was taken out of "+oneLine(path)+" before it was graded")
			change.Path, change.Content = path, []byte(content)
		}
		answer.Changes = append(answer.Changes, change)
	}
	if skipped := comparison.Skipped; len(skipped) > 0 {
		names := oneLine(a.redactor.Work(strings.Join(skipped, ", "), message))
		answer.Warnings = append(answer.Warnings, "left out of the patch, as not readable regular files: "+names)
	}
}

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
