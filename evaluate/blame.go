package evaluate

import (
	"context"
	"errors"

	"killpoint/evaluate/internal/explore"
	"killpoint/evaluate/internal/probe"
)

// gradeByReferee examines a draft, first with lives that share a process. Whatever that pass cannot
// vouch for is settled by a second, in a new container and with a process for each life. So a broken
// limit or a lost container counts against a submission only when it has happened twice.
func (g *Grader) gradeByReferee(ctx context.Context, work *draft) (Verdict, error) {
	if err := work.parse(ctx); err != nil {
		return Verdict{}, err
	}
	var unshareable *explore.Unshareable
	var halt *probe.Halt
	verdict, err := g.examine(ctx, work, !g.options.RealProcesses && work.onlyModules())
	if !errors.As(err, &unshareable) && !errors.As(err, &halt) {
		return verdict, err
	}

	fallback := err.Error()
	verdict, err = g.examine(ctx, work, false)
	if errors.As(err, &halt) {
		stopped := halted(g.packet, halt)
		stopped.NodeVersion = verdict.NodeVersion
		return stopped, nil
	}
	if err == nil {
		verdict.Exploration.Fallback = fallback
	}
	return verdict, err
}

// examine makes one pass in a container of its own. If that container stops answering while the
// sandbox is healthy, the error is as a rule a *probe.Halt.
func (g *Grader) examine(ctx context.Context, work *draft, shared bool) (Verdict, error) {
	box, err := g.containers.take(ctx)
	if err != nil {
		return Verdict{}, err
	}
	defer g.containers.discard(box)
	defer context.AfterFunc(ctx, func() { _ = box.Close() })()

	exam := &examination{Grader: g, probe: box.probe, work: work}
	verdict, err := exam.run(ctx, shared)
	verdict.NodeVersion = box.probe.NodeVersion

	var lost *probe.Lost
	if !errors.As(err, &lost) || ctx.Err() != nil {
		return verdict, err
	}
	cause := box.causeOfLoss(ctx)
	if err := g.box.Healthy(ctx); err != nil {
		return verdict, err
	}
	return verdict, cause
}
