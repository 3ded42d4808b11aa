package doctor

import (
	"context"
	"slices"

	"killpoint/cmd/killpoint/internal/config"
	"killpoint/evaluate"
	"killpoint/packets"
	"killpoint/sandbox"
)

// Sandbox checks that a sandbox opens, and that it runs each of the config's packets or else each built-in one.
func Sandbox(ctx context.Context, options sandbox.Options, file config.Config, report func(Check)) {
	box, err := sandbox.Open(ctx, options)
	if err != nil {
		report(fault("sandbox", err, "start a Docker engine, or use Linux with user namespaces and Node 20 or later"))
		report(Check{"toolchains", Skipped, "there is no sandbox to prepare them in", ""})
		return
	}
	defer box.Close()
	report(Check{"sandbox", OK, box.Describe(), ""})

	if len(file.Packets) == 0 {
		file.Packets = packets.Builtin()
	}
	var warned []string
	for _, source := range file.Packets {
		image, err := prepare(ctx, box, source, file.Limits)
		if err != nil {
			report(fault("packet "+source, err, "mend the cause above, or try the other --sandbox"))
			continue
		}
		report(Check{"packet " + source, OK, "its toolchain is ready, and the sandbox runs it in " + image.Name(), ""})
		for _, warning := range image.Warnings() {
			if !slices.Contains(warned, warning) {
				warned = append(warned, warning)
				report(Check{"limits", Warning, warning, "verdicts will carry this as a caveat; the other --sandbox may enforce it"})
			}
		}
	}
}

// prepare sets a packet up for grading, as a run does before it spends a token.
func prepare(ctx context.Context, box *sandbox.Sandbox, source string, limits packets.Limits) (*sandbox.Image, error) {
	p, err := packets.Load(source)
	if err != nil {
		return nil, err
	}
	grader, err := evaluate.NewGrader(ctx, p, box, evaluate.Options{Limits: limits})
	if err != nil {
		return nil, err
	}
	grader.Close()
	return box.Prepare(ctx, sandbox.Runtime{Image: p.Runtime.Image, Programs: p.Runtime.Programs})
}
