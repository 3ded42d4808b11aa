package store

import (
	"context"
	"database/sql"

	"killpoint/results/internal/record"
)

// Sink takes records in an order in which each names only those before it.
type Sink interface {
	Run(record.Run) error
	Packet(record.Packet) error
	Attempt(record.Dossier) error
}

// Dump hands all the records of some runs to a sink, as they were at one moment.
func (s *Store) Dump(ctx context.Context, runs []string, sink Sink) error {
	return s.read(ctx, func(tx *txn) error {
		sent := map[int64]bool{}
		for _, ref := range runs {
			seq, err := tx.findRun(ref)
			if err != nil {
				return err
			}
			if err := tx.dumpPackets(seq, sent, sink); err != nil {
				return err
			}
			if err := tx.dumpRun(seq, sink); err != nil {
				return err
			}
		}
		return nil
	})
}

func (tx *txn) dumpPackets(run int64, sent map[int64]bool, sink Sink) error {
	seqs, err := column[int64](tx, "SELECT asked FROM attempts WHERE "+inRun+
		" UNION SELECT packet FROM verdicts WHERE attempt IN (SELECT seq FROM attempts WHERE "+inRun+")", run, run)
	if err != nil {
		return err
	}
	for _, seq := range seqs {
		packet, err := shared(tx, "packets", tx.packets, seq)
		if err == nil && !sent[seq] {
			err = sink.Packet(*packet)
		}
		if err != nil {
			return err
		}
		sent[seq] = true
	}
	return nil
}

func (tx *txn) dumpRun(seq int64, sink Sink) error {
	run, err := tx.run(seq)
	if err != nil {
		return err
	}
	if err := sink.Run(run); err != nil {
		return err
	}
	const query = `SELECT attempts.seq, attempts.id, parts.id, candidate, asked, number, source
		FROM parts JOIN attempts ON part = parts.seq WHERE run = ? ORDER BY shard, attempts.seq`
	return tx.each(query, []any{seq}, func(rows *sql.Rows) error {
		var d record.Dossier
		var attempt, candidate, asked int64
		if err := rows.Scan(&attempt, &d.ID, &d.Part, &candidate, &asked, &d.Number, &d.Source); err != nil {
			return err
		}
		var a record.Attempt
		if err := tx.resolve(&a, candidate, asked, asked, 0); err != nil {
			return err
		}
		d.Candidate, d.Packet = *a.Candidate, a.Asked.Digest
		if err := tx.fillDossier(attempt, &d); err != nil {
			return err
		}
		return sink.Attempt(d)
	})
}

func (tx *txn) fillDossier(attempt int64, d *record.Dossier) (err error) {
	if d.Answer, err = tx.answer(attempt); err != nil {
		return err
	}
	if d.Verdicts, err = tx.verdicts(attempt, oldestFirst); err != nil {
		return err
	}
	d.Reviews, err = tx.reviews("attempt = ?", attempt)
	return err
}
