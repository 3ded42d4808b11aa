package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"killpoint/cmd/killpoint/internal/config"
	"killpoint/evaluate"
	"killpoint/internal/text"
	"killpoint/packets"
	"killpoint/prompts"
	"killpoint/results"
	"killpoint/sandbox"
)

func doctorCommand() *cli.Command {
	return &cli.Command{
		Name:      "doctor",
		Usage:     "check the sandbox, toolchains, endpoints and store",
		ArgsUsage: "[PACKET...]",
		Description: `It prepares and proves the sandbox for each packet: the config file's, or else every built-in
one. It asks an endpoint only for its list of models, which costs no tokens.

Examples:
  killpoint doctor
  killpoint doctor ack-before-write --model qwen3 --base-url http://localhost:11434/v1`,
		Flags: append([]cli.Flag{
			listFlag("", "model", "a `MODEL` to look for, or a config file's candidate", "m"),
			configFlag(), sandboxFlag(), storeFlag(), jsonFlag(),
		}, addressFlags()...),
		Action: runDoctor,
	}
}

// checkLine is the outcome of one check.
type checkLine struct {
	Check string `json:"check"`
	// Status is ok, warning, skipped or fault.
	Status string `json:"status"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"`
}

type doctor struct {
	c      *cli.Context
	faults int
}

func runDoctor(c *cli.Context) error {
	kind, err := sandboxKind(c)
	if err != nil {
		return err
	}
	d := &doctor{c: c}
	file, err := loadConfig(c)
	if err != nil {
		d.fault("config", err, "mend the file")
	} else if path := cmp.Or(c.String("config"), config.Find()); path != "" {
		d.report(checkLine{"config", "ok", path + " has " + text.Count(len(file.Candidates), "candidate"), ""})
	}
	if c.Args().Present() {
		file.Packets = c.Args().Slice()
	} else if len(file.Packets) == 0 {
		file.Packets = packets.Builtin()
	}

	d.checkSandbox(kind, file)
	d.checkEndpoints(file)
	d.checkStore()
	if d.faults > 0 {
		return exitf(exitUsage, "found %s", text.Count(d.faults, "fault"))
	}
	return c.Err()
}

func (d *doctor) report(line checkLine) {
	if d.c.Err() != nil {
		return
	}
	if d.c.Bool("json") {
		_ = printJSON(d.c, line)
		return
	}
	var out page
	out.Hang(text.Pad(strings.Replace(line.Status, "fault", "FAIL", 1), 9), line.Check+": "+line.Detail)
	if line.Remedy != "" {
		out.Hang(text.Pad("", 9)+"remedy: ", line.Remedy)
	}
	_ = out.write(d.c)
}

// fault prefers the remedy that the error brings to the general one.
func (d *doctor) fault(check string, err error, general string) {
	d.faults++
	detail, remedy, _ := strings.Cut(err.Error(), "\nhint: ")
	if failure, ok := errors.AsType[*prompts.Failure](err); ok {
		detail, remedy = failure.Detail, failure.Remedy
	}
	d.report(checkLine{check, "fault", detail, cmp.Or(remedy, general)})
}

func (d *doctor) checkSandbox(kind string, file config.Config) {
	box, err := sandbox.Open(d.c.Context, sandbox.Options{Kind: kind, Progress: func(line string) { notef(d.c, "%s", line) }})
	if err != nil {
		d.fault("sandbox", err, "start a Docker engine, or use Linux with user namespaces and Node 20 or later")
		d.report(checkLine{"toolchains", "skipped", "there is no sandbox to prepare them in", ""})
		return
	}
	defer box.Close()
	d.report(checkLine{"sandbox", "ok", box.Describe(), ""})

	var warned []string
	for _, source := range file.Packets {
		image, err := d.prove(box, source, file.Limits)
		if err != nil {
			d.fault("packet "+source, err, "mend the cause above, or try the other --sandbox")
			continue
		}
		d.report(checkLine{"packet " + source, "ok", "its toolchain is ready, and the sandbox runs it in " + image.Name(), ""})
		for _, warning := range image.Warnings() {
			if !slices.Contains(warned, warning) {
				warned = append(warned, warning)
				d.report(checkLine{"limits", "warning", warning, "verdicts will carry this as a caveat; the other --sandbox may enforce it"})
			}
		}
	}
}

// prove does what a run does before it spends a token.
func (d *doctor) prove(box *sandbox.Sandbox, source string, limits packets.Limits) (*sandbox.Image, error) {
	p, err := packets.Load(source)
	if err != nil {
		return nil, err
	}
	grader, err := evaluate.NewGrader(d.c.Context, p, box, evaluate.Options{Limits: limits})
	if err != nil {
		return nil, err
	}
	grader.Close()
	return box.Prepare(d.c.Context, sandbox.Runtime{Image: p.Runtime.Image, Programs: p.Runtime.Programs})
}

// anyModel stands in where there is an address to check and no model to look for.
const anyModel = "(any model)"

func (d *doctor) checkEndpoints(file config.Config) {
	names := d.c.StringSlice("model")
	if len(names) == 0 {
		for _, candidate := range file.Candidates {
			names = append(names, candidate.Name)
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !modelNamed(file, name).IsModel() })
	if len(names) == 0 && (d.c.IsSet("base-url") || modelNamed(file, anyModel).WithDefaultURL().BaseURL != "") {
		names = []string{anyModel}
	}
	if len(names) == 0 {
		d.report(checkLine{"endpoint", "skipped", "none is set; to check one, pass --base-url or set OPENAI_BASE_URL", ""})
	}

	for _, name := range names {
		check := strings.TrimSuffix("endpoint "+name, " "+anyModel)
		endpoint, err := openEndpoint(d.c, file, name)
		var found string
		if err == nil {
			found, err = endpoint.Check(d.c.Context)
		}
		if err != nil {
			d.fault(check, err, "mend the setting, or set the variable")
			continue
		}
		found = strings.Replace(found, ", but does not list "+anyModel, "", 1)
		status := "ok"
		if strings.Contains(found, ", but ") {
			status = "warning"
		}
		d.report(checkLine{check, status, endpoint.BaseURL() + " " + found, ""})
	}
}

func (d *doctor) checkStore() {
	const remedy = "choose another file with --store or KILLPOINT_STORE"
	path := storePath(d.c)
	store, err := openExistingStore(d.c)
	if errors.Is(err, results.ErrNoStore) {
		if err := canCreate(path); err != nil {
			d.fault("store", err, remedy)
			return
		}
		d.report(checkLine{"store", "ok", path + " will be made by the first run", ""})
		return
	}
	if err == nil {
		defer store.Close()
		err = store.Check(d.c.Context)
	}
	if err != nil {
		d.fault("store", err, remedy)
		return
	}
	d.report(checkLine{"store", "ok", path + " is sound and can be written", ""})
}

// canCreate tries a file in the nearest folder that exists, and leaves nothing behind.
func canCreate(path string) error {
	const newStoreBytes = 256 << 10
	folder := filepath.Dir(path)
	for _, err := os.Stat(folder); errors.Is(err, os.ErrNotExist) && folder != filepath.Dir(folder); _, err = os.Stat(folder) {
		folder = filepath.Dir(folder)
	}
	file, err := os.CreateTemp(folder, ".killpoint-doctor-")
	if err == nil {
		// A full disk still has room for an empty file.
		_, err = file.Write(make([]byte, newStoreBytes))
		err = errors.Join(err, file.Close(), os.Remove(file.Name()))
	}
	if err != nil {
		return fmt.Errorf("%s cannot be made: %w", path, err)
	}
	return nil
}
