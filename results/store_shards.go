package results

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"killpoint/results/internal/database"
)

// maxShards bounds the list of missing shards.
const maxShards = 10_000

// shardWindow is how far apart the shards of one run may start. It is well under a day, so that
// tonight's shard never fills a gap in last night's run of the same name.
const shardWindow = 12 * time.Hour

// shardOrder sorts a plan's attempts, so that machines agree however each listed its candidates.
func shardOrder(attempts []Planned) []int {
	order := make([]int, len(attempts))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int {
		a, b := attempts[i], attempts[j]
		return cmp.Or(cmp.Compare(a.Packet, b.Packet), cmp.Compare(a.Candidate, b.Candidate), cmp.Compare(a.Number, b.Number))
	})
	return order
}

// shareOf gives the attempts to the shards in turn, and returns one shard's, in the plan's order.
func shareOf(attempts []Planned, shard Shard) []Planned {
	mine := make([]bool, len(attempts))
	for turn, i := range shardOrder(attempts) {
		mine[i] = turn%shard.Count == shard.Index-1
	}
	var share []Planned
	for i, attempt := range attempts {
		if mine[i] {
			share = append(share, attempt)
		}
	}
	return share
}

// planDigest leaves out what may differ between the machines of one run, such as the base URL.
func planDigest(plan Plan) (string, error) {
	candidates := map[string]Candidate{}
	for _, c := range plan.Candidates {
		if _, twice := candidates[c.Name]; twice {
			return "", fmt.Errorf("two candidates are named %q: give each its own name", c.Name)
		}
		c, err := normalizeCandidate(c)
		if err != nil {
			return "", err
		}
		candidates[c.Name] = c
	}
	hash := sha256.New()
	if plan.Depth > 0 {
		fmt.Fprintf(hash, "depth %d\n", plan.Depth)
	}
	for _, i := range shardOrder(plan.Attempts) {
		attempt := plan.Attempts[i]
		c := candidates[attempt.Candidate]
		fmt.Fprintf(hash, "%q %q %q %q %q %d\n", attempt.Packet, c.Name, c.Kind, c.Model, c.Parameters, attempt.Number)
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil)), nil
}

func samePlan(a, b Part) bool {
	return a.PlanDigest == b.PlanDigest && a.Shard.Count == b.Shard.Count
}

// whyNotJoin says why parts cannot join a run that has the same name. It is empty if they can.
func whyNotJoin(run, parts []Part) string {
	for _, have := range run {
		for _, part := range parts {
			switch {
			case have.ID == part.ID:
			case have.Started.Sub(part.Started).Abs() > shardWindow:
				return fmt.Sprintf("it started over %.0f hours apart", shardWindow.Hours())
			case !samePlan(have, part):
				return "its plan differs in the packets, candidates, parameters, repeats, depth or number of shards"
			case have.Shard == part.Shard:
				return fmt.Sprintf("it has its own shard %s", part.Shard)
			}
		}
	}
	return ""
}

// joinShards joins incoming shards to each other, in the order in which they started, before any is
// matched with a stored run. Otherwise an older run that lacks a shard could take one of tonight's.
func joinShards(runs []Run) []Run {
	runs = slices.Clone(runs)
	slices.SortStableFunc(runs, func(a, b Run) int { return a.Parts[0].Started.Compare(b.Parts[0].Started) })
	var gathered []Run
	for _, run := range runs {
		home := len(gathered) - 1
		for ; home >= 0; home-- {
			if other := gathered[home]; other.Name == run.Name && other.Kind == run.Kind && whyNotJoin(other.Parts, run.Parts) == "" {
				break
			}
		}
		if home < 0 {
			run.Parts = slices.Clone(run.Parts)
			gathered = append(gathered, run)
			continue
		}
		for _, part := range run.Parts {
			if !hasPart(gathered[home].Parts, part.ID) {
				gathered[home].Parts = append(gathered[home].Parts, part)
			}
		}
	}
	return gathered
}

func hasPart(parts []Part, id string) bool {
	return slices.ContainsFunc(parts, func(p Part) bool { return p.ID == id })
}

// findOrAddRun returns the stored run that new parts of a run join: the preferred one if they fit it, else
// the nearest in time that has the same name and that they fit, else a new one.
func (tx *txn) findOrAddRun(run Run, parts []Part, preferred int64) (seq int64, isNew bool, err error) {
	if parts[0].Shard.Count > 1 {
		namesakes, err := tx.namesakes(run, parts[0].Started, preferred)
		if err != nil {
			return 0, false, err
		}
		for _, seq := range namesakes {
			var other Run
			if err := tx.readParts(seq, &other); err != nil {
				return 0, false, err
			}
			if whyNotJoin(other.Parts, parts) == "" {
				return seq, false, nil
			}
		}
	}
	// A run has the id of one of its parts.
	if !hasPart(parts, run.ID) {
		run.ID = parts[0].ID
	}
	seq, err = tx.Exec("INSERT INTO runs (id, name, kind) VALUES (?, ?, ?)", run.ID, run.Name, run.Kind)
	return seq, true, err
}

func (tx *txn) namesakes(run Run, near time.Time, preferred int64) ([]int64, error) {
	return database.Column[int64](tx.Tx, `SELECT run FROM parts JOIN runs ON runs.seq = run WHERE name = ? AND kind = ?
		GROUP BY run ORDER BY run = ? DESC, min(abs(started - ?))`, run.Name, run.Kind, preferred, near.UnixMicro())
}

// whyApart says why a run is not one with the nearest of the same name, if there is one.
func (tx *txn) whyApart(seq int64, run Run) (string, error) {
	namesakes, err := tx.namesakes(run, run.Started, seq)
	if err != nil || len(namesakes) < 2 {
		return "", err
	}
	other, err := tx.run(namesakes[1])
	if reason := whyNotJoin(other.Parts, run.Parts); err == nil && reason != "" {
		return fmt.Sprintf("kept apart from run %s of the same name: %s", other.ID, reason), nil
	}
	return "", err
}
