package main

import (
	"context"
	"maps"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"
)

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
