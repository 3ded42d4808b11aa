package results

import (
	"context"
	"database/sql"
	"io"
	"unicode/utf8"

	"killpoint/results/internal/database"
	"killpoint/results/internal/exportfile"
)

// attemptRecords is one attempt with all that was recorded about it, as it moves between stores.
type attemptRecords struct {
	ID string `json:"id"`
	// Part is the id of the part of a run that planned it.
	Part      string    `json:"part"`
	Candidate Candidate `json:"candidate"`
	// Packet is the digest of the packet that was planned.
	Packet   string    `json:"packet"`
	Number   int       `json:"number"`
	Source   string    `json:"source,omitempty"`
	Answer   *Answer   `json:"answer,omitempty"`
	Verdicts []Grading `json:"verdicts,omitempty"`
	Reviews  []Review  `json:"reviews,omitempty"`
	// The answer's reply is text where JSON can hold it exactly, and else base64.
	Reply       string `json:"reply,omitempty"`
	ReplyBase64 []byte `json:"reply_base64,omitempty"`
}

// runData is a run as an export holds it. The counts are worked out again on reading.
type runData struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Kind  string `json:"kind"`
	Parts []Part `json:"parts"`
}

// Export writes the runs of a query, each of them whole, as JSON Lines, and returns them.
// The same records always give the same bytes.
func (s *Store) Export(ctx context.Context, w io.Writer, q Query) ([]Run, error) {
	runs, err := s.selectRuns(ctx, q)
	if err != nil {
		return nil, err
	}
	out, sent := exportfile.NewWriter(w), map[int64]bool{}
	err = s.read(ctx, func(tx *txn) error {
		// Each record names only those before it.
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
	})
	if err != nil {
		return runs, err
	}
	return runs, out.Close()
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
		return out.Add(exportfile.Attempt, d)
	})
}

func (tx *txn) fillRecords(attempt int64, d *attemptRecords) (err error) {
	if d.Answer, err = tx.answer(attempt); err != nil {
		return err
	}
	if d.Answer != nil {
		if reply := d.Answer.Reply; utf8.ValidString(reply) {
			d.Reply = reply
		} else {
			d.ReplyBase64 = []byte(reply)
		}
	}
	if d.Verdicts, err = tx.verdicts(attempt, verdictsOldestFirst); err != nil {
		return err
	}
	d.Reviews, err = tx.reviews("attempt = ?", attempt)
	return err
}
