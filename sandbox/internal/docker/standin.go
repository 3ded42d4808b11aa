package docker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"

	images "github.com/docker/docker/api/types/image"

	"killpoint/sandbox/internal/backend"
	"killpoint/sandbox/internal/hostroot"
)

// standIn is an image made of the host's programs, which the engine may not have yet.
type standIn struct {
	engine *engine
	root   *hostroot.Root
	digest string
	// err says why the host's programs cannot make an image.
	err error
}

func (e *engine) findStandIn(ctx context.Context, programs []string) standIn {
	s := standIn{engine: e}
	inGoSpelling := map[string]string{"x86_64": "amd64", "aarch64": "arm64"}
	architecture := cmp.Or(inGoSpelling[e.info.Architecture], e.info.Architecture)
	switch {
	case len(programs) == 0:
		s.err = errors.New("no programs are named")
	case runtime.GOOS != "linux":
		s.err = errors.New("only a Linux host's programs run in a container; name an image that has them")
	case architecture != runtime.GOARCH:
		s.err = fmt.Errorf("the host's programs are for %s and the engine is %s; name an image that has them", runtime.GOARCH, architecture)
	default:
		if s.root, s.err = hostroot.Find(ctx, programs); s.err == nil {
			s.digest, s.err = s.root.Digest()
		}
	}
	return s
}

func (s standIn) tag() string { return "killpoint-host:" + s.digest }

func (s standIn) present(ctx context.Context) (*image, error) {
	if s.err != nil {
		return nil, s.err
	}
	found, err := s.engine.inspect(ctx, s.tag())
	if err != nil {
		return nil, err
	}
	found.name = fmt.Sprintf("%s (%s)", s.tag(), s.root.Name)
	return found, nil
}

// obtain imports the image unless it is there.
func (s standIn) obtain(ctx context.Context) (*image, error) {
	if s.err != nil {
		return nil, s.err
	}
	// The lock only saves work: two imports at once both give a good image.
	if unlock, err := backend.Lock(ctx, "host-"+s.digest); err == nil {
		defer unlock()
	}
	if found, err := s.present(ctx); err == nil {
		return found, nil
	}
	s.engine.progress(fmt.Sprintf("making an image of the %s (once)", s.root.Name))
	archive := streamed(s.root.WriteTar)
	defer archive.Close()
	source := images.ImportSource{Source: archive, SourceName: "-"}
	options := images.ImportOptions{Tag: s.digest, Changes: []string{"ENV PATH=" + hostroot.SearchPath}}
	messages, err := s.engine.api.ImageImport(ctx, source, s.tag(), options)
	if err == nil {
		defer messages.Close()
		err = readMessages(messages, func() {})
	}
	if err != nil {
		return nil, s.engine.failed("importing an image", err)
	}
	return s.present(ctx)
}

// streamed turns a function that writes into a reader, without holding its output in memory.
func streamed(write func(io.Writer) error) io.ReadCloser {
	reader, writer := io.Pipe()
	go func() { _ = writer.CloseWithError(write(writer)) }()
	return reader
}
