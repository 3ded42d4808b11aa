package main

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// A harness grades the submissions that the endpoint is serving, working in an empty folder.
type harness struct {
	name  string
	grade func(ctx context.Context, dir string, submissions []submission) ([]judgement, error)
}

// judgement says whether a harness passed the submission with that index.
type judgement struct {
	index  int
	passed bool
}

// trial is one measured run of a harness.
type trial struct {
	seconds, peakMiB float64
	// falsePasses and falseFails name the samples that were misjudged.
	falsePasses, falseFails []string
}

// harnesses returns all that speed and accuracy compare, the yardstick first.
func (l *lab) harnesses() ([]harness, error) {
	var all []harness
	if slices.Contains(l.sandboxes, "docker") {
		all = append(all, harness{"Yardstick: bare `docker run`", l.yardstick})
	}
	if l.peers != "" {
		peers, err := l.installedPeers()
		if err != nil {
			return nil, err
		}
		all = append(all, peers...)
	}
	for _, sandbox := range l.sandboxes {
		all = append(all, l.killpoint(sandbox))
	}
	if l.realProcesses {
		for _, sandbox := range l.sandboxes {
			h := l.killpoint(sandbox, "--real-processes")
			h.name += ", `--real-processes`"
			all = append(all, h)
		}
	}
	return all, nil
}

// try times a harness from its start to its exit, with an endpoint that takes delay over each reply.
func (l *lab) try(ctx context.Context, h harness, submissions []submission, delay time.Duration) (trial, error) {
	dir, err := l.newFolder()
	if err != nil {
		return trial{}, err
	}
	l.serve(submissions, delay)

	var judgements []judgement
	result, err := measure(func() (err error) {
		judgements, err = h.grade(ctx, dir, submissions)
		return err
	})
	if err == nil {
		result.falsePasses, result.falseFails, err = misjudged(submissions, judgements)
	}
	if err != nil {
		return trial{}, fmt.Errorf("%s: %w", h.name, err)
	}
	progress("%s: %d submissions in %.2f s", h.name, len(submissions), result.seconds)
	return result, nil
}

func measure(work func() error) (trial, error) {
	peak := watchMemory()
	started := time.Now()
	err := work()
	return trial{seconds: time.Since(started).Seconds(), peakMiB: peak()}, err
}

// tryCorrect refuses the time of a harness that failed a correct submission, since failing can be quicker.
func (l *lab) tryCorrect(ctx context.Context, h harness, submissions []submission, delay time.Duration) (trial, error) {
	result, err := l.try(ctx, h, submissions, delay)
	if err == nil && len(result.falseFails) > 0 {
		err = fmt.Errorf("%s failed correct submissions: %v", h.name, result.falseFails)
	}
	return result, err
}

// misjudged compares judgements with the labels. Each submission must have exactly one.
func misjudged(submissions []submission, judgements []judgement) (falsePasses, falseFails []string, err error) {
	if len(judgements) != len(submissions) {
		return nil, nil, fmt.Errorf("%d verdicts for %d submissions", len(judgements), len(submissions))
	}
	slices.SortFunc(judgements, func(a, b judgement) int { return a.index - b.index })
	for i, s := range submissions {
		switch j := judgements[i]; {
		case j.index != i:
			return nil, nil, fmt.Errorf("not every submission has one verdict; see %s", label(i))
		case j.passed && !s.correct:
			falsePasses = append(falsePasses, s.sample)
		case !j.passed && s.correct:
			falseFails = append(falseFails, s.sample)
		}
	}
	return falsePasses, falseFails, nil
}

func (l *lab) accuracy(ctx context.Context) error {
	harnesses, err := l.harnesses()
	if err != nil {
		return err
	}
	correct := 0
	for _, s := range l.samples {
		if s.correct {
			correct++
		}
	}

	figures := newTable("Harness", "False passes", "False fails")
	for _, h := range harnesses {
		result, err := l.try(ctx, h, l.samples, 0)
		if err != nil {
			return err
		}
		progress("  false passes: %v\n  false fails: %v", result.falsePasses, result.falseFails)
		figures.add(h.name, fmt.Sprintf("%d of %d", len(result.falsePasses), len(l.samples)-correct),
			fmt.Sprintf("%d of %d", len(result.falseFails), correct))
	}
	printSection("Accuracy", "The samples of "+l.packetName()+" are model-written, model-labelled and made to be hard, "+
		"and killpoint is tested against them.\nThese are no real-world error rates. "+
		"The other harnesses run the two supplied tests, so their rows measure those tests.", figures)
	return nil
}
