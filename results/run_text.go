package results

import (
	"fmt"
	"strings"

	"killpoint/internal/text"
)

// runLabel is a run's id, with its name if it has one.
func runLabel(run Run) string {
	if run.Name == "" {
		return run.ID
	}
	return fmt.Sprintf("%s (%s)", run.ID, run.Name)
}

// Unfinished says what a run lacks and how to finish it. It is empty for a finished run.
func Unfinished(run Run) string {
	var lacks []string
	if missing := run.MissingShards; len(missing) > 0 {
		numbers := text.Cut(strings.Trim(strings.ReplaceAll(fmt.Sprint(missing), " ", ", "), "[]"), 60)
		subject := fmt.Sprintf("shard %s of %d is", numbers, run.Parts[0].Shard.Count)
		if len(missing) > 1 {
			subject = fmt.Sprintf("shards %s of %d are", numbers, run.Parts[0].Shard.Count)
		}
		lacks = append(lacks, subject+" missing (`killpoint import FILE` adds one)")
	}
	if left := run.Pending + run.Interrupted; left > 0 {
		lacks = append(lacks, fmt.Sprintf("%d of %s did not finish (`killpoint run --resume %s`)", left, text.Count(run.Planned, "attempt"), run.ID))
	}
	if len(lacks) == 0 {
		return ""
	}
	return fmt.Sprintf("run %s is unfinished: %s", runLabel(run), strings.Join(lacks, ", and "))
}
