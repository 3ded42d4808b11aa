package main

import (
	"context"
	"fmt"
)

func (l *lab) accuracy(ctx context.Context) error {
	harnesses, err := l.harnesses()
	if err != nil {
		return err
	}
	samples := l.samples
	correct := 0
	for _, s := range samples {
		if s.correct {
			correct++
		}
	}

	figures := newTable("Harness", "False passes", "False fails")
	for _, h := range harnesses {
		result, err := l.try(ctx, h, samples, 0)
		if err != nil {
			return err
		}
		progress("  false passes: %v\n  false fails: %v", result.falsePasses, result.falseFails)
		figures.add(h.name, fmt.Sprintf("%d of %d", len(result.falsePasses), len(samples)-correct),
			fmt.Sprintf("%d of %d", len(result.falseFails), correct))
	}
	printSection("Accuracy", "The samples of "+l.packetName()+" are model-written, model-labelled and made to be hard, "+
		"and killpoint is tested against them.\nThese are no real-world error rates. "+
		"The other harnesses run the two supplied tests, so their rows measure those tests.", figures)
	return nil
}
