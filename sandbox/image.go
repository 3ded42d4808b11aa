package sandbox

import (
	"context"

	"killpoint/sandbox/internal/backend"
)

// Runtime says what containers hold. Its zero value is Node and nothing else.
type Runtime struct {
	// Image is pulled if the engine lacks it. Empty means the default Node image.
	Image string
	// Programs are bare names on the host's PATH. With their libraries they stand in for Image
	// in the native sandbox, and on Docker where no registry answers. With no Image the
	// default is node; an Image with no Programs has no stand-in.
	Programs []string
	// PackageJSON and PackageLock, if set, name npm packages to install, read-only, at
	// /node_modules. Their commands are on PATH. Tools such as vitest keep caches in the nearest
	// node_modules, so a Job gets an empty one in /work; a command of Start must make its own.
	PackageJSON, PackageLock []byte
}

// Image starts containers that all hold the same files. It is safe for concurrent use.
type Image struct {
	sandbox   *Sandbox
	backend   backend.Image
	toolchain bool
}

// Prepare pulls, imports or installs whatever the runtime needs. That is slow only the first time.
func (s *Sandbox) Prepare(ctx context.Context, runtime Runtime) (*Image, error) {
	if runtime.Image == "" && len(runtime.Programs) == 0 {
		runtime.Programs = []string{"node"}
	}
	prepared, err := s.backend.Prepare(ctx, backend.Runtime(runtime))
	if err != nil {
		return nil, err
	}
	return &Image{sandbox: s, backend: prepared, toolchain: backend.Runtime(runtime).HasToolchain()}, nil
}

// Name says what really runs: the image, or the host's programs that stand in for it.
func (i *Image) Name() string { return i.backend.Name() }

// Warnings names each limit or guard that this host cannot enforce.
func (i *Image) Warnings() []string { return i.backend.Warnings() }
