// Command bench measures the killpoint binary from outside, as a user drives it, and prints markdown
// tables. It needs Linux and, unless only the native sandbox is measured, a local Docker engine.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

type part struct {
	name, about string
	run         func(*lab, context.Context) error
	// frozen makes the part grade frozenPacket instead of the built-in packet.
	frozen bool
}

var parts = []part{
	{"speed", "time and memory for correct submissions in format 1, against the yardstick", (*lab).speed, true},
	{"baseline", "time and memory for each packet's sound samples, against commit " + baselineCommit, (*lab).baseline, false},
	{"accuracy", "false passes and false fails on the packet's samples", (*lab).accuracy, false},
	{"scale", "ten times the attempts", (*lab).scale, false},
	{"overlap", "a run against a slow endpoint", (*lab).overlap, false},
	{"median", "the time of a verdict, for each built-in packet", (*lab).verdictTimes, false},
	{"reference", "time and memory for each packet's reference, against that of " + usualPacket, (*lab).references, false},
	{"soak", "many verdicts in one process: flips and leaks", (*lab).soak, false},
}

type options struct {
	binary, peers          string
	sandboxes, packets     []string
	attempts, rounds, jobs int
	verdicts               int
	delay                  time.Duration
	realProcesses          bool
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	settings, chosen, err := parseArguments()
	if err != nil {
		return err
	}
	if runtime.GOOS != "linux" {
		return errors.New("the benchmark reads /proc, so it needs Linux")
	}
	l, err := newLab(ctx, settings)
	if err != nil {
		return err
	}
	defer l.close()
	if l.peers != "" && !onlyLoopback() {
		return l.startOverOffline(ctx)
	}

	l.describe(ctx)
	for _, p := range chosen {
		if err := l.choosePacket(p.frozen); err != nil {
			return err
		}
		if err := p.run(l, ctx); err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
	}
	return nil
}

func parseArguments() (options, []part, error) {
	var o options
	flag.StringVar(&o.binary, "killpoint", "", "measure this `binary` instead of building the checkout's")
	flag.StringVar(&o.peers, "peers", "", "add Inspect AI and promptfoo, installed in this `folder`, to speed and accuracy; needs root")
	flag.IntVar(&o.attempts, "n", 20, "submissions in speed, scale and overlap")
	flag.IntVar(&o.rounds, "rounds", 3, "rounds of speed, reference and baseline")
	flag.IntVar(&o.jobs, "jobs", 2, "containers at a time")
	flag.IntVar(&o.verdicts, "verdicts", 1000, "verdicts in the soak")
	flag.DurationVar(&o.delay, "delay", 5*time.Second, "the endpoint's time for a reply in overlap")
	flag.BoolVar(&o.realProcesses, "real-processes", false, "add killpoint's flag of that name to speed and accuracy, as rows of its own")
	flag.Func("packet", "limit median, reference and baseline to this packet; repeatable", func(id string) error {
		o.packets = append(o.packets, id)
		return nil
	})
	sandboxes := flag.String("sandbox", "docker,native", "the sandboxes to measure; the yardstick needs docker")
	flag.Usage = usage
	flag.Parse()

	o.sandboxes = strings.Split(*sandboxes, ",")
	if o.peers != "" && !slices.Contains(o.sandboxes, "docker") {
		return o, nil, errors.New("the peers drive Docker containers; add docker to -sandbox")
	}
	if min(o.attempts, o.rounds, o.jobs) < 1 || o.verdicts < soakStages {
		return o, nil, fmt.Errorf("-n, -rounds and -jobs must be at least 1, and -verdicts at least %d", soakStages)
	}
	chosen, err := chooseParts(flag.Args())
	return o, chosen, err
}

func chooseParts(names []string) ([]part, error) {
	if len(names) == 0 {
		return nil, errors.New("name a part, such as speed; -help lists them")
	}
	if slices.Equal(names, []string{"all"}) {
		return parts, nil
	}
	var chosen []part
	for _, name := range names {
		i := slices.IndexFunc(parts, func(p part) bool { return p.name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no part %q; flags come first, and -help lists the parts", name)
		}
		chosen = append(chosen, parts[i])
	}
	return chosen, nil
}

func usage() {
	fmt.Fprint(os.Stderr, "usage: go run ./bench [FLAG...] PART...\n\nParts, or all:\n")
	for _, p := range parts {
		fmt.Fprintf(os.Stderr, "  %-9s %s\n", p.name, p.about)
	}
	fmt.Fprint(os.Stderr, "\nFlags:\n")
	flag.PrintDefaults()
}
