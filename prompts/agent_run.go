package prompts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"killpoint/prompts/internal/proctree"
	"killpoint/prompts/internal/workspace"
	"killpoint/sandbox"
)

const promptVariable = "KILLPOINT_PROMPT_FILE"

// layout puts the prompt beside the git copy, where it cannot become part of the patch.
func layout(repo map[string][]byte, message string) map[string][]byte {
	files := map[string][]byte{"prompt.md": []byte(message)}
	for name, content := range workspace.WithGit(repo) {
		files["repo/"+name] = content
	}
	return files
}

func (a *Agent) runOnHost(ctx context.Context, repo map[string][]byte, message string, s *session) error {
	scratch, err := os.MkdirTemp("", "killpoint-agent-")
	if err != nil {
		return err
	}
	defer func() { _ = workspace.Remove(scratch) }()
	if scratch, err = filepath.Abs(scratch); err != nil {
		return err
	}
	if err := workspace.Write(scratch, layout(repo, message)); err != nil {
		return err
	}
	dir, promptFile := filepath.Join(scratch, "repo"), filepath.Join(scratch, "prompt.md")
	// Opened first, so that it stays this folder whatever the agent puts at its path.
	folder, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	prompt, err := os.Open(promptFile)
	if err != nil {
		return err
	}
	defer prompt.Close()

	limited, cancel := context.WithTimeout(ctx, a.config.Timeout)
	defer cancel()
	began := time.Now()
	s.exit, err = proctree.Run(limited, proctree.Command{
		Line:    withPromptFile(withAbsoluteProgram(a.config.Command), promptFile),
		Dir:     dir,
		Env:     hostEnv(append(slices.Clone(a.env), "PWD="+dir, promptVariable+"="+promptFile)),
		Stdin:   prompt,
		Output:  &s.transcript,
		Scratch: scratch,
	})
	s.took = time.Since(began)
	if err != nil {
		return err
	}
	if s.exit != 0 && ctx.Err() != nil {
		return ctx.Err()
	}
	s.timedOut = s.exit != 0 && limited.Err() != nil
	s.comparison.AddFolder(folder)
	return nil
}

// hostEnv is the user's environment, less what would point git at the user's own repository, as it
// does inside a hook, and what would point an agent at the user's results.
func hostEnv(extra []string) []string {
	dropped := []string{
		"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR", "GIT_PREFIX",
		"KILLPOINT_STORE", "OLDPWD",
	}
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(dropped, name)
	})
	return append(inherited, extra...)
}

// withAbsoluteProgram lets "./agent.sh" mean what the user saw when typing it.
func withAbsoluteProgram(line string) string {
	program, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
	if !strings.ContainsAny(program, `/\`) || filepath.IsAbs(program) {
		return line
	}
	absolute, err := filepath.Abs(program)
	if info, missing := os.Stat(absolute); err != nil || missing != nil || info.IsDir() {
		return line
	}
	return proctree.Quote(absolute) + " " + rest
}

var plainPath = regexp.MustCompile(`^[\w/\\:.-]+$`)

// withPromptFile fills in the placeholder, whether or not the user has put it in quotes.
func withPromptFile(line, path string) string {
	if plainPath.MatchString(path) {
		return strings.ReplaceAll(line, "{prompt_file}", path)
	}
	quoted := proctree.Quote(path)
	return strings.NewReplacer(`"{prompt_file}"`, quoted, `'{prompt_file}'`, quoted, "{prompt_file}", quoted).Replace(line)
}

func (a *Agent) runInContainer(ctx context.Context, repo map[string][]byte, message string, s *session) error {
	const promptFile = "/work/prompt.md"
	limits := a.config.Limits
	limits.MemoryMB = cmp.Or(limits.MemoryMB, 4096)
	limits.Processes = cmp.Or(limits.Processes, 1024)
	limits.ScratchMB = cmp.Or(limits.ScratchMB, 2048)

	began := time.Now()
	result, err := a.config.Image.Run(ctx, sandbox.Job{
		Files:   layout(repo, message),
		Command: []string{"sh", "-c", "exec 2>&1; cd repo || exit 126\n" + withPromptFile(a.config.Command, promptFile)},
		Stdin:   []byte(message),
		Collect: []string{"repo"},
		Exclude: []string{".git", "node_modules", ".venv", "__pycache__"},
		Timeout: a.config.Timeout,
		Limits:  limits,
		Env:     append(slices.Clone(a.env), promptVariable+"="+promptFile),
		Network: true,
	})
	s.took = time.Since(began)
	s.transcript.add(result.Stdout)
	s.transcript.add(result.Stderr)
	if err != nil {
		return err
	}
	s.exit, s.timedOut = result.Exit.Code, result.TimedOut
	if result.Exit.OutOfMemory && (s.exit != 0 || result.Incomplete) {
		return fmt.Errorf("it ran out of its %d MiB of memory", limits.MemoryMB)
	}
	if result.Incomplete {
		// The files that are missing would read as deletions.
		return errors.New("its files could not all be brought back: it left over 32 MiB or 10,000 files, or its container died")
	}
	for _, name := range result.Skipped {
		s.comparison.Skipped = append(s.comparison.Skipped, strings.TrimPrefix(name, "repo/"))
	}
	files := map[string][]byte{}
	for name, content := range result.Files {
		if name, inRepo := strings.CutPrefix(name, "repo/"); inRepo {
			files[name] = content
		}
	}
	s.comparison.AddFiles(files)
	return nil
}
