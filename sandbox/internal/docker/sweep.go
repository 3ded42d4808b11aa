package docker

import (
	"context"
	"time"

	containers "github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"golang.org/x/sync/errgroup"

	"killpoint/sandbox/internal/owner"
)

// sweep removes the containers of dead harnesses. One that it misses is left for the next.
func (e *engine) sweep(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, callTime)
	defer cancel()
	listed, _ := e.api.ContainerList(ctx, containers.ListOptions{All: true, Filters: filters.NewArgs(filters.Arg("label", ownerLabel))})
	var removing errgroup.Group
	removing.SetLimit(4)
	for _, found := range listed {
		if ctx.Err() != nil {
			break
		}
		removing.Go(func() error {
			if !e.abandoned(ctx, found) {
				return nil
			}
			return e.remove(found.ID)
		})
	}
	if err := removing.Wait(); err != nil {
		e.progress("a dead run's container is left: " + err.Error())
	}
}

// abandoned reports whether a container's harness is dead. One on another machine cannot be checked. But a live
// harness starts a container at once and removes it soon after it ends, so one that has long been idle is abandoned.
func (e *engine) abandoned(ctx context.Context, found containers.Summary) bool {
	harness := found.Labels[ownerLabel]
	if state := owner.Check(harness); state != owner.Unknown {
		return state == owner.Dead
	}
	if harness == "" || found.State == containers.StateRunning {
		return false
	}
	details, err := e.api.ContainerInspect(ctx, found.ID)
	if err != nil || details.State == nil || details.State.Running {
		return false
	}
	since, margin := details.State.FinishedAt, time.Minute
	if found.State != containers.StateExited {
		since, margin = details.Created, time.Hour // never started: a toolchain may still be being copied into it
	}
	// Both times are by the engine's clock.
	then, thenErr := time.Parse(time.RFC3339Nano, since)
	now, nowErr := time.Parse(time.RFC3339Nano, e.info.SystemTime)
	return thenErr == nil && nowErr == nil && now.Sub(then) > margin
}
