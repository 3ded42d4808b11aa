package docker

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	cerrdefs "github.com/containerd/errdefs"
	containers "github.com/docker/docker/api/types/container"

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
