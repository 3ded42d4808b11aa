// Package verify grades a packet's samples and checks the verdicts against their labels: it tests
// the judge, not the submissions. It records nothing.
package verify

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"killpoint/evaluate"
	"killpoint/packets"
	"killpoint/sandbox"
)

// Options say how to grade. The zero value grades every sample, one for each core at a time.
type Options struct {
	Grading evaluate.Options
	Jobs    int
	// Only names the samples to grade, which the packet must have. With only some, the checks of the packet's coverage are skipped.
	Only []string
	// Graded, if set, is called after each sample, from several goroutines.
	Graded func()
}

// Packet grades the samples. An error means that grading could not start, or was interrupted.
func Packet(ctx context.Context, p *packets.Packet, box *sandbox.Sandbox, options Options) (Report, error) {
	samples := slices.DeleteFunc(slices.Clone(p.Samples), func(sample packets.Sample) bool {
		return len(options.Only) > 0 && !slices.Contains(options.Only, sample.Name)
	})
	grader, err := evaluate.NewGrader(ctx, p, box, options.Grading)
	if err != nil {
		return Report{}, err
	}
	defer grader.Close()

	checked := make([]Sample, len(samples))
	var group errgroup.Group
	group.SetLimit(cmp.Or(options.Jobs, runtime.GOMAXPROCS(0)))
	for i, sample := range samples {
		group.Go(func() error {
			verdict := grader.Grade(ctx, evaluate.Submission{Reply: sample.Reply, Changes: sample.Changes})
			if checked[i] = checkSample(sample, verdict); options.Graded != nil {
				options.Graded()
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return Report{}, err
	}
	return newReport(p, checked), nil
}
