// Package doctor checks what a run needs: its config file, sandbox, toolchains, endpoints and store.
// It spends no tokens and leaves no store behind.
package doctor

import (
	"cmp"
	"errors"
	"strings"

	"killpoint/cmd/killpoint/internal/config"
	"killpoint/internal/text"
	"killpoint/prompts"
)

// The statuses of a Check. Only a Fault would stop a run.
const (
	OK      = "ok"
	Warning = "warning"
	Skipped = "skipped"
	Fault   = "fault"
)

// Check is the outcome of one check.
type Check struct {
	Name   string `json:"check"`
	Status string `json:"status"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"`
}

// fault takes the remedy from the error if it has one, and else gives the general one.
func fault(name string, err error, general string) Check {
	detail, remedy, _ := strings.Cut(err.Error(), "\nhint: ")
	if failure, ok := errors.AsType[*prompts.Failure](err); ok {
		detail, remedy = failure.Detail, failure.Remedy
	}
	return Check{name, Fault, detail, cmp.Or(remedy, general)}
}

// Config judges what came of loading the config file at path.
func Config(path string, file config.Config, loadErr error) Check {
	if loadErr != nil {
		return fault("config", loadErr, "mend the file")
	}
	return Check{"config", OK, path + " has " + text.Count(len(file.Candidates), "candidate"), ""}
}
