package results

import (
	"context"
	"fmt"
	"io"

	"killpoint/results/internal/exportfile"
)

// Source is an export to read. It is read twice.
type Source struct {
	// Name stands for it in errors.
	Name string
	Data io.ReadSeeker
}

// Import adds what the store lacks of the runs in the sources: all of it or, on any error, nothing.
// Shards of one plan become one run.
func (s *Store) Import(ctx context.Context, sources ...Source) ([]Imported, error) {
	// The first reading finds damage before the store is locked, and gathers the runs, so that
	// shards from different files can be joined.
	var runs []Run
	err := eachRecord(ctx, sources, func(l exportfile.Line) error {
		if l.Type != exportfile.Run {
			return nil
		}
		data, err := exportfile.Decode[runData](l)
		if err != nil {
			return err
		}
		run := Run{ID: data.ID, Name: data.Name, Kind: data.Kind, Parts: data.Parts}
		runs = append(runs, run)
		return checkRun(run)
	})
	if err != nil {
		return nil, err
	}
	return s.merge(ctx, runs, func(m *merger) error {
		return eachRecord(ctx, sources, func(l exportfile.Line) error { return mergeLine(m, l) })
	})
}

func mergeLine(m *merger, l exportfile.Line) error {
	switch l.Type {
	case exportfile.Packet:
		packet, err := exportfile.Decode[Packet](l)
		if err != nil {
			return err
		}
		return m.addPacket(packet)
	case exportfile.Attempt:
		attempt, err := exportfile.Decode[attemptData](l)
		if err != nil {
			return err
		}
		return m.addAttempt(attempt.unpack())
	}
	return nil
}

func eachRecord(ctx context.Context, sources []Source, fn func(exportfile.Line) error) error {
	for _, source := range sources {
		if _, err := source.Data.Seek(0, io.SeekStart); err != nil {
			return fmt.Errorf("%s: %w", source.Name, err)
		}
		if err := exportfile.Read(ctx, source.Data, fn); err != nil {
			return fmt.Errorf("%s: %w", source.Name, err)
		}
	}
	return nil
}
