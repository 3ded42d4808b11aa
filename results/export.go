package results

import (
	"context"
	"database/sql"
	"io"

	"killpoint/results/internal/database"
	"killpoint/results/internal/exportfile"
)

// Export writes the runs of a query, each of them whole, as JSON Lines, and returns them.
// The same records always give the same bytes.
func (s *Store) Export(ctx context.Context, w io.Writer, q Query) ([]Run, error) {
	runs, err := s.selectRuns(ctx, q)
	if err != nil {
		return nil, err
	}
	out, err := exportfile.NewWriter(w)
	if err != nil {
		return runs, err
	}
	if err := s.read(ctx, func(tx *txn) error { return tx.dump(runs, out) }); err != nil {
		return runs, err
	}
	return runs, out.Close()
}

// dump writes the records in an order in which each names only those before it.
func (tx *txn) dump(runs []Run, out *exportfile.Writer) error {
	sent := map[int64]bool{}
	for _, run := range runs {
		seq, err := tx.findRun(run.ID)
		if err != nil {
			return err
		}
		if err := tx.dumpPackets(seq, sent, out); err != nil {
			return err
		}
		if err := tx.dumpRun(seq, out); err != nil {
			return err
		}
	}
	return nil
}

func (tx *txn) dumpPackets(run int64, sent map[int64]bool, out *exportfile.Writer) error {
	seqs, err := database.Column[int64](tx.Tx, "SELECT asked FROM attempts WHERE "+inRun+
		" UNION SELECT packet FROM verdicts WHERE attempt IN (SELECT seq FROM attempts WHERE "+inRun+")", run, run)
	if err != nil {
		return err
	}
	for _, seq := range seqs {
		packet, err := sharedRow(tx, "packets", tx.packets, seq)
		if err == nil && !sent[seq] {
			err = out.Add(exportfile.Packet, packet)
		}
		if err != nil {
			return err
		}
		sent[seq] = true
	}
	return nil
}

func (tx *txn) dumpRun(seq int64, out *exportfile.Writer) error {
	run, err := tx.run(seq)
	if err != nil {
		return err
	}
	if err := out.Add(exportfile.Run, runData{ID: run.ID, Name: run.Name, Kind: run.Kind, Parts: run.Parts}); err != nil {
		return err
	}
	const query = `SELECT attempts.seq, attempts.id, parts.id, candidate, asked, number, source
		FROM parts JOIN attempts ON part = parts.seq WHERE run = ? ORDER BY shard, attempts.seq`
	return tx.Each(query, []any{seq}, func(rows *sql.Rows) error {
		var d attemptRecords
		var attempt, candidate, asked int64
		if err := rows.Scan(&attempt, &d.ID, &d.Part, &candidate, &asked, &d.Number, &d.Source); err != nil {
			return err
		}
		var a Attempt
		if err := tx.resolve(&a, candidate, asked, asked, 0); err != nil {
			return err
		}
		d.Candidate, d.Packet = *a.Candidate, a.Asked.Digest
		if err := tx.fillRecords(attempt, &d); err != nil {
			return err
		}
		return out.Add(exportfile.Attempt, packAttempt(d))
	})
}

func (tx *txn) fillRecords(attempt int64, d *attemptRecords) (err error) {
	if d.Answer, err = tx.answer(attempt); err != nil {
		return err
	}
	if d.Verdicts, err = tx.verdicts(attempt, verdictsOldestFirst); err != nil {
		return err
	}
	d.Reviews, err = tx.reviews("attempt = ?", attempt)
	return err
}
