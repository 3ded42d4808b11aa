package main

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"killpoint/prompts"
)

//go:embed peers
var peerFiles embed.FS

const exitPromptfooFailures = 100

// onlyLoopback reports whether this process has no way off the machine.
func onlyLoopback() bool {
	interfaces, err := net.Interfaces()
	return err == nil && !slices.ContainsFunc(interfaces, func(i net.Interface) bool {
		return i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0
	})
}

// startOverOffline runs the whole benchmark again in a network namespace that has only loopback, since
// promptfoo calls home even with its telemetry off. The engine's socket is a file, so it is still in reach.
func (l *lab) startOverOffline(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	args := []string{"--net", "sh", "-c", `ip link set lo up && exec "$@"`, "sh", self, "-killpoint", l.binary}
	command := exec.CommandContext(ctx, "unshare", append(args, os.Args[1:]...)...)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	if err := command.Run(); err != nil {
		return fmt.Errorf("in a network namespace, which takes root, unshare and ip: %w", err)
	}
	return nil
}

// installedPeers reads the peers' versions from their files, without running them.
func (l *lab) installedPeers() (_ []harness, err error) {
	if l.peers, err = filepath.Abs(l.peers); err != nil {
		return nil, err
	}
	var promptfoo struct{ Version string }
	err = readJSON(filepath.Join(l.peers, "promptfoo/node_modules/promptfoo/package.json"), &promptfoo)
	records, _ := filepath.Glob(filepath.Join(l.peers, "inspect/lib/*/site-packages/inspect_ai-*.dist-info/METADATA"))
	if err != nil || len(records) == 0 {
		return nil, fmt.Errorf("%[1]s lacks a peer\nhint: bench/peers/install %[1]s", l.peers)
	}
	return []harness{
		{"Inspect AI " + procField(records[0], "Version"), l.inspect},
		{"promptfoo " + promptfoo.Version, l.promptfoo},
	}, nil
}

func (l *lab) inspect(ctx context.Context, dir string, submissions []submission) ([]judgement, error) {
	command, err := l.peerCommand(ctx, dir, "inspect/bin/inspect", "eval", "inspect_task.py",
		"--model", "openai-api/bench/"+modelName, "-T", "count="+strconv.Itoa(len(submissions)),
		"--max-subprocesses", strconv.Itoa(l.jobs), "--display", "none", "--log-format", "json", "--log-dir", "logs")
	if err != nil {
		return nil, err
	}
	command.Env = append(command.Env, "BENCH_BASE_URL="+l.endpoint.URL, "BENCH_API_KEY=none")
	if _, err := execute(command); err != nil {
		return nil, err
	}

	var log struct {
		Error   struct{ Message string }
		Samples []struct {
			Output struct{ Completion string }
			Scores map[string]struct{ Value string }
		}
	}
	logs, _ := filepath.Glob(filepath.Join(dir, "logs/*.json"))
	if len(logs) != 1 {
		return nil, fmt.Errorf("it wrote %d logs", len(logs))
	}
	if err := readJSON(logs[0], &log); err != nil {
		return nil, err
	}
	if log.Error.Message != "" {
		return nil, errors.New(log.Error.Message)
	}
	var judgements []judgement
	for _, sample := range log.Samples {
		judgements = append(judgements, judgement{indexOf(sample.Output.Completion), sample.Scores["supplied_tests"].Value == "C"})
	}
	return judgements, nil
}

func (l *lab) promptfoo(ctx context.Context, dir string, submissions []submission) ([]judgement, error) {
	command, err := l.peerCommand(ctx, dir, "promptfoo/node_modules/.bin/promptfoo", "eval", "--config", "promptfoo.yaml",
		"--repeat", strconv.Itoa(len(submissions)), "--max-concurrency", strconv.Itoa(l.jobs),
		"--no-cache", "--no-progress-bar", "--no-table", "--output", "results.json")
	if err != nil {
		return nil, err
	}
	command.Env = append(command.Env, "OPENAI_BASE_URL="+l.endpoint.URL, "OPENAI_API_KEY=none",
		"PROMPTFOO_DISABLE_TELEMETRY=1", "PROMPTFOO_DISABLE_UPDATE=1", "PROMPTFOO_DISABLE_SHARING=1")
	if _, err := execute(command, exitPromptfooFailures); err != nil {
		return nil, err
	}

	var output struct {
		Results struct {
			Results []struct {
				Success  bool
				Error    string
				Response struct{ Output string }
			}
		}
	}
	if err := readJSON(filepath.Join(dir, "results.json"), &output); err != nil {
		return nil, err
	}
	var judgements []judgement
	for _, result := range output.Results.Results {
		// promptfoo counts a broken assertion as a failed answer. supplied_tests.cjs gives a real failure these words.
		if !result.Success && !strings.Contains(result.Error, "the supplied tests failed") {
			return nil, errors.New(result.Error)
		}
		judgements = append(judgements, judgement{indexOf(result.Response.Output), result.Success})
	}
	return judgements, nil
}

// peerCommand lays out a peer's task in dir. It is the only way that a peer is started.
func (l *lab) peerCommand(ctx context.Context, dir, program string, args ...string) (*exec.Cmd, error) {
	if !onlyLoopback() {
		return nil, errors.New("a peer may run only where there is no network but loopback")
	}
	container, _ := json.Marshal(l.containerCommand("{repo}"))
	files := map[string][]byte{"message.txt": []byte(prompts.Message(l.packet)), "container.json": container}
	for path, content := range l.packet.Repo {
		files["repo/"+path] = content
	}
	for _, name := range []string{"inspect_task.py", "promptfoo.yaml", "supplied_tests.cjs"} {
		files[name], _ = peerFiles.ReadFile("peers/" + name)
	}

	command := exec.CommandContext(ctx, filepath.Join(l.peers, program), args...)
	command.Dir = dir
	// promptfoo needs a newer Node than killpoint does, so the peers' folder may hold one.
	path := filepath.Join(l.peers, "node/bin") + ":" + os.Getenv("PATH")
	// All rounds share a home folder, so that a peer's first-run setup is paid for only once.
	command.Env = []string{"PATH=" + path, "DOCKER_HOST=" + os.Getenv("DOCKER_HOST"), "HOME=" + l.dir}
	return command, writeFiles(dir, files)
}

const exitTestsFailed = 1

// containerCommand runs the two supplied tests on the repo in a folder. The peers run the same.
// The timeout is for the samples that never end.
func (l *lab) containerCommand(repo string) []string {
	return []string{
		"docker", "run", "--rm", "--network=none", "--volume=" + repo + ":/work:ro", "--workdir=/work", l.image,
		"node", "--test", "--test-timeout=10000", "test/crash-window.test.js",
	}
}

// yardstick does the least that any harness on Docker must: one container for each submission.
// It asks no endpoint and stores nothing.
func (l *lab) yardstick(ctx context.Context, dir string, submissions []submission) ([]judgement, error) {
	judgements := make([]judgement, len(submissions))
	var group errgroup.Group
	group.SetLimit(l.jobs)
	for i, s := range submissions {
		group.Go(func() error {
			files := maps.Clone(l.packet.Repo)
			for path, content := range s.files {
				// The tests stay as supplied.
				if !strings.HasPrefix(path, "test/") {
					files[path] = content
				}
			}
			repo := filepath.Join(dir, label(i))
			if err := writeFiles(repo, files); err != nil {
				return err
			}
			words := l.containerCommand(repo)
			command := exec.CommandContext(ctx, words[0], words[1:]...)
			if _, err := execute(command, exitTestsFailed); err != nil {
				return err
			}
			judgements[i] = judgement{i, command.ProcessState.Success()}
			return nil
		})
	}
	return judgements, group.Wait()
}
