package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"killpoint/packets"
)

const (
	scaleFactor = 10
	askJobs     = 4
)

// series is one thing's time in each round.
type series struct {
	name string
	// once grades the first count submissions.
	once    func(count int) (trial, error)
	seconds []float64
	peakMiB float64
}

// runRounds runs every series once a round. An untimed start comes first, to fill the page cache and
// to install a packet's toolchain.
func (l *lab) runRounds(count int, all ...*series) error {
	for _, s := range all {
		if _, err := s.once(1); err != nil {
			return err
		}
	}
	for range l.rounds {
		for _, s := range all {
			result, err := s.once(count)
			if err != nil {
				return err
			}
			s.seconds, s.peakMiB = append(s.seconds, result.seconds), max(s.peakMiB, result.peakMiB)
		}
	}
	return nil
}

func (l *lab) speed(ctx context.Context) error {
	harnesses, err := l.harnesses()
	if err != nil {
		return err
	}
	var rows []*series
	addRow := func(h harness, ownTests bool) {
		once := func(count int) (trial, error) { return l.tryCorrect(ctx, h, l.correctSubmissions(count, ownTests), 0) }
		rows = append(rows, &series{name: h.name, once: once})
	}
	for _, h := range harnesses {
		addRow(h, false)
	}
	for _, sandbox := range l.sandboxes {
		h := l.killpoint(sandbox)
		h.name += ", with own tests"
		addRow(h, true)
	}
	if err := l.runRounds(l.attempts, rows...); err != nil {
		return err
	}

	figures := newTable("Harness", "Median time", "Range", "Ratio to the first row", "Peak memory")
	for _, row := range rows {
		figures.add(row.name, inSeconds(median(row.seconds)),
			fmt.Sprintf("%.2f–%.2f s", slices.Min(row.seconds), slices.Max(row.seconds)),
			fmt.Sprintf("%.2f", medianRatio(row.seconds, rows[0].seconds)), fmt.Sprintf("%.0f MiB", row.peakMiB))
	}
	printSection("Speed", fmt.Sprintf("%d distinct correct submissions to %s, %d at a time, in %d interleaved rounds. "+
		"Only killpoint does more than run the two supplied tests.\n"+
		"Memory is resident, summed over a harness's processes, without its containers or the engine.",
		l.attempts, l.packetName(), l.jobs, l.rounds), figures)
	return nil
}

func (l *lab) scale(ctx context.Context) error {
	few, many := l.attempts, l.attempts*scaleFactor
	figures := newTable("Sandbox", fmt.Sprint(few, " attempts"), fmt.Sprint(many, " attempts"), "Ratio", "Peak memory")
	for _, sandbox := range l.sandboxes {
		var trials [2]trial
		for i, count := range []int{few, many} {
			var err error
			if trials[i], err = l.tryCorrect(ctx, l.killpoint(sandbox), l.correctSubmissions(count, false), 0); err != nil {
				return err
			}
		}
		short, long := trials[0], trials[1]
		figures.add(sandbox, inSeconds(short.seconds), inSeconds(long.seconds), fmt.Sprintf("%.1f", long.seconds/short.seconds),
			fmt.Sprintf("%.0f and %.0f MiB", short.peakMiB, long.peakMiB))
	}
	printSection("Scale", "One run of each size.", figures)
	return nil
}

func (l *lab) overlap(ctx context.Context) error {
	requests := timeOfRequests(l.attempts, askJobs, l.delay).Seconds()
	figures := newTable("Sandbox", "The requests alone", "The run", "Extra")
	for _, sandbox := range l.sandboxes {
		h := l.killpoint(sandbox, "--ask-jobs", strconv.Itoa(askJobs))
		result, err := l.tryCorrect(ctx, h, l.correctSubmissions(l.attempts, false), l.delay)
		if err != nil {
			return err
		}
		figures.add(sandbox, inSeconds(requests), inSeconds(result.seconds), inSeconds(result.seconds-requests))
	}
	printSection("Overlap", fmt.Sprintf("%d attempts, %d requests at a time, and %s a reply.", l.attempts, askJobs, l.delay), figures)
	return nil
}

// timeOfRequests is the least that count requests can take.
func timeOfRequests(count, atATime int, each time.Duration) time.Duration {
	waves := (count + atATime - 1) / atATime
	return time.Duration(waves) * each
}

func (l *lab) verdictTimes(ctx context.Context) error {
	figures := newTable("Packet", "Sandbox", "Samples", "Median", "Slowest")
	for _, id := range l.chosenPackets(packets.Builtin()) {
		packet, err := packets.Load(id)
		if err != nil {
			return err
		}
		var names []string
		for _, sample := range packet.Samples {
			names = append(names, sample.Name)
		}
		for _, sandbox := range l.sandboxes {
			progress("%s, %s: grading %d samples", packet.ID, sandbox, len(names))
			verdicts, err := l.gradeSamples(ctx, sandbox, packet.Source, names)
			if err != nil {
				return err
			}
			var seconds []float64
			for _, v := range verdicts {
				seconds = append(seconds, float64(v.GradingMS)/1000)
			}
			figures.add(packet.ID, sandbox, len(seconds), inSeconds(median(seconds)), inSeconds(slices.Max(seconds)))
		}
	}
	printSection("The time of a verdict", fmt.Sprintf("Each verdict's `grading_ms`, over all of a packet's samples, %d at a time.", l.jobs), figures)
	return nil
}
