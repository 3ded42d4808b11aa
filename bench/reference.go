package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"killpoint/evaluate"
	"killpoint/packets"
)

// usualPacket is the one whose time the others are measured in.
const usualPacket = "invoice-export"

// references times each packet's reference at its default depth and, if that is less than the usual one, once at the usual.
func (l *lab) references(ctx context.Context) error {
	ids := slices.DeleteFunc(slices.Clone(l.chosenPackets(packets.Builtin())), func(id string) bool { return id == usualPacket })
	figures := newTable("Packet", "Sandbox", "Time", "Ratio", "Peak memory")
	for _, sandbox := range l.sandboxes {
		var all []*series
		for _, id := range append([]string{usualPacket}, ids...) {
			all = append(all, &series{name: id, once: func(int) (trial, error) {
				return l.measurePasses(ctx, l.binary, sandbox, []string{id, "sample:reference"})
			}})
		}
		if err := l.runRounds(1, all...); err != nil {
			return err
		}
		for _, s := range all {
			ratio := fmt.Sprintf("%.1f", medianRatio(s.seconds, all[0].seconds))
			figures.add(s.name, sandbox, inSeconds(median(s.seconds)), ratio, fmt.Sprintf("%.0f MiB", s.peakMiB))
		}
		for _, id := range ids {
			packet, err := packets.Load(id)
			if err != nil {
				return err
			}
			if packet.Search.Depth == 0 || packet.Search.Depth >= evaluate.DefaultDepth {
				continue
			}
			depth := strconv.Itoa(evaluate.DefaultDepth)
			deep, err := l.measurePasses(ctx, l.binary, sandbox, []string{id, "sample:reference", "--depth", depth})
			if err != nil {
				return err
			}
			ratio := fmt.Sprintf("%.1f", deep.seconds/median(all[0].seconds))
			figures.add(id+", `--depth "+depth+"`", sandbox, inSeconds(deep.seconds), ratio, fmt.Sprintf("%.0f MiB", deep.peakMiB))
		}
	}
	printSection("A sound answer", fmt.Sprintf("One `grade` of each packet's reference: the median of %d interleaved rounds.", l.rounds), figures)
	return nil
}

// measurePasses runs one grade. Any verdict but a pass is an error, since failing can be quicker.
func (l *lab) measurePasses(ctx context.Context, binary, sandbox string, args []string) (trial, error) {
	command := l.command(ctx, binary, sandbox, append([]string{"grade"}, args...))
	return measure(func() error {
		_, err := readVerdicts(command)
		return err
	})
}
