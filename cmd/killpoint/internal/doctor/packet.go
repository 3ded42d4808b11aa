package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"killpoint/evaluate"
	"killpoint/internal/text"
	"killpoint/packets"
	"killpoint/sandbox"
)

const maxOutputRunes = 400

// checkPacket sets a packet up as a run does. It also returns the limits that its image cannot enforce.
func checkPacket(ctx context.Context, box *sandbox.Sandbox, source string, limits packets.Limits) (_ Check, warnings []string) {
	name := "packet " + source
	const remedy = "mend the cause above, or try the other --sandbox"
	p, err := packets.Load(source)
	if err != nil {
		return fault(name, err, remedy), nil
	}
	grader, err := evaluate.NewGrader(ctx, p, box, evaluate.Options{Limits: limits, Depth: 1})
	if err != nil {
		return fault(name, err, remedy), nil
	}
	defer grader.Close()
	image, err := box.Prepare(ctx, sandbox.Runtime{Image: p.Runtime.Image, Programs: p.Runtime.Programs})
	if err != nil {
		return fault(name, err, remedy), nil
	}

	check := Check{name, OK, "its toolchain is ready, and the sandbox runs it in " + image.Name(), ""}
	switch sample, found := soundSample(p); {
	case needsOnlyNode(p): // which the grader has started
	case !found:
		check = Check{name, Warning, "its programs are in " + image.Name() + ", but nothing shows that its tests can pass there", "add a reference sample"}
	default:
		// A program that starts may still lack a compiler, a module or memory. Only real work shows that.
		if verdict := grader.Grade(ctx, evaluate.Submission{Reply: sample.Reply, Changes: sample.Changes}); verdict.Outcome != evaluate.Pass {
			check = Check{name, Fault, fmt.Sprintf("its sample %s should pass, and does not in %s: %s", sample.Name, image.Name(), cause(verdict)),
				"use --sandbox docker, with a runtime.image that holds all that the tests need; `killpoint packet verify` says more"}
		}
	}
	return check, image.Warnings()
}

func needsOnlyNode(p *packets.Packet) bool {
	return p.HasReferee() && p.Runtime.Toolchain == "" && len(p.Runtime.Programs) == 0 &&
		!slices.ContainsFunc(p.Tests, func(test packets.Test) bool { return test.Run[0] != "node" })
}

// soundSample finds the reference, or else another sample that is labelled a pass.
func soundSample(p *packets.Packet) (sound packets.Sample, found bool) {
	for _, sample := range p.Samples {
		if sample.Outcome == string(evaluate.Pass) && (!found || sample.Name == "reference") {
			sound, found = sample, true
		}
	}
	return sound, found
}

func cause(verdict evaluate.Verdict) string {
	why := verdict.Detail
	if i := slices.IndexFunc(verdict.Criteria, func(c evaluate.Criterion) bool { return !c.Passed }); i >= 0 && verdict.Outcome == evaluate.Fail {
		why = cmp.Or(verdict.Criteria[i].Summary, why)
	}
	return text.Clip(strings.Join(strings.Fields(why), " "), maxOutputRunes)
}
