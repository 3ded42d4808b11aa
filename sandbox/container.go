package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"killpoint/internal/text"
	"killpoint/sandbox/internal/backend"
)

// ErrClosed is the error of a container that Close ended. Any other means that the sandbox lost it.
var ErrClosed = backend.ErrClosed

// Limits bound one container. Zero means the default.
type Limits struct {
	// MemoryMB is 512 by default.
	MemoryMB int
	// Processes counts threads too, and is 128 by default.
	Processes int
	// ScratchMB is shared half and half by /work and /tmp, and is 64 by default.
	ScratchMB int
}

func (l Limits) withDefaults() (backend.Limits, error) {
	limits := backend.Limits{
		MemoryMB:  cmp.Or(l.MemoryMB, 512),
		Processes: cmp.Or(l.Processes, 128),
		ScratchMB: cmp.Or(l.ScratchMB, 64),
	}
	const most = 1 << 20
	for _, limit := range []struct {
		name         string
		value, least int
	}{
		{"memory limit in MiB", limits.MemoryMB, 16},
		{"process limit", limits.Processes, 16},
		{"scratch limit in MiB", limits.ScratchMB, 1},
	} {
		if limit.value < limit.least || limit.value > most {
			return limits, fmt.Errorf("the %s is %d; it must be between %d and %d", limit.name, limit.value, limit.least, most)
		}
	}
	return limits, nil
}

// Spec describes a container to talk to.
type Spec struct {
	// Command becomes process 1: the container ends with it, it adopts orphans, and no process
	// inside can kill it. It must exit when its stdin ends, as that is how a container on Docker
	// learns that the harness died. A command that does not exist exits with 127.
	Command []string
	Limits  Limits
}

// Exit is how a command ended.
type Exit struct {
	// Code is 128 plus the signal's number for a command that was killed.
	Code int
	// OutOfMemory is true if any process of the container was killed for its memory.
	OutOfMemory bool
}

// Container is a running command. One goroutine may read while another writes, waits or closes.
type Container struct {
	backend backend.Container
	stderr  *text.Ends
	close   func() error
}

// Start runs a command in a new container, which lives until Close. ctx bounds only the start.
func (i *Image) Start(ctx context.Context, spec Spec) (*Container, error) {
	if err := checkCommand(spec.Command); err != nil {
		return nil, err
	}
	return i.start(ctx, backend.Spec{Command: spec.Command}, spec.Limits)
}

func checkCommand(command []string) error {
	if len(command) == 0 || command[0] == "" {
		return errors.New("a container needs a command")
	}
	if strings.Contains(command[0], "=") || strings.HasPrefix(command[0], "-") {
		return fmt.Errorf("%q is not a program; to set a variable, start the command with env", command[0])
	}
	return nil
}

func (i *Image) start(ctx context.Context, spec backend.Spec, limits Limits) (*Container, error) {
	var err error
	if spec.Limits, err = limits.withDefaults(); err != nil {
		return nil, err
	}
	c := &Container{stderr: backend.NewOutput()}
	spec.Stderr = c.stderr
	if c.backend, err = i.backend.Start(ctx, spec); err != nil {
		return nil, err
	}
	c.close = sync.OnceValue(func() error {
		defer i.sandbox.forget(c)
		return c.backend.Close()
	})
	if !i.sandbox.track(c) {
		return nil, errors.Join(errors.New("the sandbox was closed"), c.Close())
	}
	return c, nil
}

// Read reads the command's stdout. It gives io.EOF when the command has ended,
// and another error if the container was closed or its engine lost.
func (c *Container) Read(p []byte) (int, error) { return c.backend.Read(p) }

// Write writes to the command's stdin. Unlike other errors here, its error may only mean
// that the command has ended: Wait tells.
func (c *Container) Write(p []byte) (int, error) { return c.backend.Write(p) }

// CloseStdin ends the command's input, and leaves its output open.
func (c *Container) CloseStdin() error { return c.backend.CloseStdin() }

// Stderr gives the command's stderr so far, less the middle of one over 1 MiB.
func (c *Container) Stderr() string { return c.stderr.String() }

// Wait waits for the command to end, which one that fills its stdout cannot do until that is read.
// It fails for a command that Close ended.
func (c *Container) Wait(ctx context.Context) (Exit, error) {
	exit, err := c.backend.Wait(ctx)
	return Exit(exit), err
}

// Close kills and removes the container, and unblocks Read and Write. It may be called again.
func (c *Container) Close() error { return c.close() }
