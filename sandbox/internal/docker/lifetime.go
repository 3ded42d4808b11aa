package docker

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	cerrdefs "github.com/containerd/errdefs"
	containers "github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"golang.org/x/sync/errgroup"

	"killpoint/sandbox/internal/owner"
)

const (
	// ownerLabel names the harness that made a container.
	ownerLabel  = "killpoint.owner"
	removeTime  = 15 * time.Second
	removeTries = 5
)

// create makes a labelled container. Its name is chosen first, so that it can be removed
// even when the engine's answer is lost.
func (e *engine) create(ctx context.Context, config *containers.Config, host *containers.HostConfig) (name string, warnings []string, err error) {
	if err := ctx.Err(); err != nil {
		return "", nil, err
	}
	name = "killpoint-" + strings.ToLower(rand.Text()[:16])
	config.Labels = map[string]string{ownerLabel: owner.Self()}
	// The call outlives ctx for a little. Otherwise the engine could create the container after the removal below had missed it.
	limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTime)
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(pingTime, cancel) })()
	created, err := e.api.ContainerCreate(limited, config, host, nil, nil, name)
	if err != nil {
		_ = e.remove(name)
		return "", nil, e.failed("creating a container", err)
	}
	return name, created.Warnings, nil
}

// remove kills and removes a container. It takes no context, as it must work after a cancellation.
func (e *engine) remove(name string) error {
	ctx, cancel := context.WithTimeout(context.Background(), removeTime)
	defer cancel()
	for try := 1; ; try++ {
		err := e.api.ContainerRemove(ctx, name, containers.RemoveOptions{Force: true, RemoveVolumes: true})
		if err == nil || cerrdefs.IsNotFound(err) {
			return nil
		}
		// A conflict is a start or another removal that is under way.
		// Podman gives an internal error when the container ends by itself just as it is being killed.
		transient := cerrdefs.IsConflict(err) || cerrdefs.IsInternal(err) && try < removeTries
		if !transient || ctx.Err() != nil {
			return e.failed("removing the container "+name, err)
		}
		time.Sleep(50 * time.Millisecond)
	}
}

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
