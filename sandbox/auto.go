package sandbox

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"killpoint/internal/text"
	"killpoint/sandbox/internal/backend"
	"killpoint/sandbox/internal/docker"
	"killpoint/sandbox/internal/native"
)

const (
	// proofLife is how long an engine that ran a container is taken on trust, so that few commands wait for a trial.
	proofLife = time.Hour
	trialTime = time.Minute
)

// openAny opens the first kind that can run a container.
func openAny(ctx context.Context, progress func(string)) (string, backend.Backend, error) {
	engine, dockerErr := docker.Open(ctx, progress)
	if dockerErr == nil {
		if dockerErr = prove(ctx, engine); dockerErr == nil {
			return Docker, engine, nil
		}
		_ = engine.Close()
	}
	builtin, nativeErr := native.Open(ctx, progress) // which makes a trial of its own
	if ctx.Err() != nil {
		return "", nil, ctx.Err()
	}
	if nativeErr != nil {
		return "", nil, fmt.Errorf("no sandbox is available, and submitted code never runs without one\n  docker: %w\n  native: %w", dockerErr, nativeErr)
	}
	if !errors.Is(dockerErr, docker.ErrNoEngine) {
		progress(fmt.Sprintf("using the native sandbox, because %v", dockerErr))
	}
	return Native, builtin, nil
}

// prove has an engine run the host's shell, which needs no pull. An engine may answer every call and yet run nothing.
func prove(ctx context.Context, engine backend.Backend) error {
	var proof string
	if dir, err := backend.CacheDir(); err == nil {
		proof = filepath.Join(dir, fmt.Sprintf("proven-%.8x", sha256.Sum256([]byte(engine.Describe()))))
	}
	if info, err := os.Stat(proof); err == nil && time.Since(info.ModTime()).Abs() < proofLife {
		return nil
	}
	shell, err := engine.Prepare(ctx, backend.Runtime{Programs: []string{"sh"}})
	if err != nil {
		return ctx.Err() // this host's shell does not suit the engine, as on a Mac, so the packet's own image will tell
	}
	if err := runNothing(ctx, shell); err != nil {
		return fmt.Errorf("%s cannot run a container: %w; if it is the snap of Docker, install the package docker.io or docker-ce instead", engine.Describe(), err)
	}
	_ = os.WriteFile(proof, []byte(engine.Describe()), 0o644) // without it, the next command makes a trial too
	return nil
}

func runNothing(ctx context.Context, shell backend.Image) error {
	ctx, cancel := context.WithTimeout(ctx, trialTime)
	defer cancel()
	limits, _ := Limits{}.withDefaults()
	stderr := backend.NewOutput()
	c, err := shell.Start(ctx, backend.Spec{Command: []string{"sh", "-c", ":"}, Limits: limits, Stderr: stderr})
	if err != nil {
		return err
	}
	defer c.Close()
	exit, err := c.Wait(ctx)
	if err == nil && exit.Code != 0 {
		err = fmt.Errorf("exit code %d: %s", exit.Code, text.Clip(strings.TrimSpace(stderr.String()), 200))
	}
	return err
}
