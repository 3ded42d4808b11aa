package pipeline

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"killpoint/results"
)

const rescueFormat = 1

// rescued is an answer that the store could not take. It has been paid for, so it waits in a file of
// its own for the next resume.
type rescued struct {
	Format  int            `json:"format"`
	Attempt string         `json:"attempt"`
	Reply   string         `json:"reply"`
	Answer  results.Answer `json:"answer"`
}

// rescuePaths has a second place in case the store's disk is the one that is full.
func (p *Pipeline) rescuePaths(attempt string) []string {
	name := filepath.Base(attempt) + ".answer.json"
	paths := []string{p.StorePath + "-" + name}
	if cache, err := os.UserCacheDir(); err == nil {
		paths = append(paths, filepath.Join(cache, "killpoint", "rescued", name))
	}
	return paths
}

// rescue saves an answer outside the store, and returns a message that says where. If it cannot be
// saved anywhere, the message holds the answer itself.
func (p *Pipeline) rescue(attempt string, answer results.Answer) string {
	data, _ := json.Marshal(rescued{rescueFormat, attempt, answer.Reply, answer})
	paths := p.rescuePaths(attempt)
	for _, path := range paths {
		if os.MkdirAll(filepath.Dir(path), 0o700) == nil && os.WriteFile(path, data, 0o600) == nil {
			return fmt.Sprintf("the store could not take the answer of attempt %s; it is saved in %s, where a resume will find it", attempt, path)
		}
		_ = os.Remove(path)
	}
	return fmt.Sprintf("the answer of attempt %s could not be saved anywhere; put the next line in %s before you resume\n%s", attempt, paths[0], data)
}

// storeRescued stores an attempt's rescued answer, if it has one, and returns the attempt as it then is.
func (p *Pipeline) storeRescued(ctx context.Context, attempt results.Attempt) (results.Attempt, error) {
	if attempt.Answered {
		return attempt, nil
	}
	for _, path := range p.rescuePaths(attempt.ID) {
		data, err := os.ReadFile(path)
		if err != nil {
			continue
		}
		var saved rescued
		if json.Unmarshal(data, &saved) != nil || saved.Format != rescueFormat || saved.Attempt != attempt.ID {
			return attempt, fmt.Errorf("cannot read the rescued answer %s\nhint: remove the file to ask for that answer again", path)
		}
		saved.Answer.Reply = saved.Reply
		if err := p.Store.AddAnswer(ctx, attempt.ID, saved.Answer); err != nil && !errors.Is(err, results.ErrAnswered) {
			return attempt, err
		}
		_ = os.Remove(path)
		return p.Store.Attempt(ctx, attempt.ID)
	}
	return attempt, nil
}
