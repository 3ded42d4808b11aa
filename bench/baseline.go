package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"killpoint/packets"
)

// baselineCommit is the first release, which searched kill points but no faults or races.
const baselineCommit = "87b24a9"

// baseline times each packet's sound samples with the binary and with that release, in turn.
func (l *lab) baseline(ctx context.Context) error {
	released, err := l.buildBaseline(ctx)
	if err != nil {
		return err
	}
	figures := newTable("Packet", "Sandbox", "Answers", baselineCommit, "This binary", "Ratio", "Peak memory")
	for _, sandbox := range l.sandboxes {
		all := comparison{before: make([]float64, l.rounds), after: make([]float64, l.rounds)}
		for _, id := range l.chosenPackets(packets.Default()) {
			one, err := l.compare(ctx, released, sandbox, id)
			if err != nil {
				return err
			}
			figures.add(one.cells(id, sandbox)...)
			all.include(one)
		}
		figures.add(all.cells("All", sandbox)...)
	}
	printSection("Against "+baselineCommit, fmt.Sprintf("One `grade` of all a packet's sound samples at the default depth, %d at a time: "+
		"the median of %d interleaved rounds.", l.jobs, l.rounds), figures)
	return nil
}

// comparison holds each round's seconds for the release and for the binary.
type comparison struct {
	answers       int
	before, after []float64
	peakMiB       float64
}

func (p *comparison) include(other comparison) {
	p.answers, p.peakMiB = p.answers+other.answers, max(p.peakMiB, other.peakMiB)
	for round := range p.before {
		p.before[round] += other.before[round]
		p.after[round] += other.after[round]
	}
}

func (p *comparison) cells(name, sandbox string) []any {
	return []any{
		name, sandbox, p.answers, inSeconds(median(p.before)), inSeconds(median(p.after)),
		fmt.Sprintf("%.2f", medianRatio(p.after, p.before)), fmt.Sprintf("%.0f MiB", p.peakMiB),
	}
}

func (l *lab) compare(ctx context.Context, released, sandbox, id string) (comparison, error) {
	answers, err := l.writeSoundSamples(id)
	if err != nil {
		return comparison{}, err
	}
	gradingWith := func(binary string) *series {
		return &series{once: func(count int) (trial, error) {
			return l.measurePasses(ctx, binary, sandbox, append([]string{id}, answers[:count]...))
		}}
	}
	before, after := gradingWith(released), gradingWith(l.binary)
	if err := l.runRounds(len(answers), before, after); err != nil {
		return comparison{}, err
	}
	progress("%s, %s: %.2f s, then %.2f s", id, sandbox, before.seconds, after.seconds)
	return comparison{len(answers), before.seconds, after.seconds, after.peakMiB}, nil
}

// writeSoundSamples saves the samples as a user's files, so that both binaries grade the same work.
func (l *lab) writeSoundSamples(id string) (paths []string, err error) {
	packet, err := packets.Load(id)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, sample := range packet.Samples {
		switch {
		case sample.Outcome != "pass":
		case sample.Changes == nil:
			files[sample.Name+".md"] = []byte(sample.Reply)
			paths = append(paths, filepath.Join(l.dir, id, sample.Name+".md"))
		default:
			for _, change := range sample.Changes {
				files[filepath.Join(sample.Name, change.Path)] = change.Content
			}
			paths = append(paths, filepath.Join(l.dir, id, sample.Name))
		}
	}
	return paths, writeFiles(filepath.Join(l.dir, id), files)
}

func (l *lab) buildBaseline(ctx context.Context) (string, error) {
	source := filepath.Join(l.dir, baselineCommit)
	for _, args := range [][]string{{"clone", "--quiet", "--no-checkout", l.checkout, source}, {"-C", source, "checkout", "--quiet", baselineCommit}} {
		if _, err := execute(exec.CommandContext(ctx, "git", args...)); err != nil {
			return "", err
		}
	}
	binary := filepath.Join(source, "killpoint")
	return binary, build(ctx, source, binary)
}

func build(ctx context.Context, source, binary string) error {
	command := exec.CommandContext(ctx, "go", "build", "-o", binary, "./cmd/killpoint")
	command.Dir, command.Env = source, append(os.Environ(), "CGO_ENABLED=0")
	_, err := execute(command)
	return err
}
