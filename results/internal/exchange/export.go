package exchange

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"

	"killpoint/results/internal/record"
	"killpoint/results/internal/store"
)

// Export writes whole runs. The same records always give the same bytes.
func Export(ctx context.Context, w io.Writer, s *store.Store, runs []string) error {
	buffered := bufio.NewWriter(w)
	out := &writer{lines: newEncoder(buffered)}
	if err := out.lines.Encode(line{Type: headerLine, Format: formatName, Version: formatVersion}); err != nil {
		return err
	}
	if err := s.Dump(ctx, runs, out); err != nil {
		return err
	}
	if err := out.lines.Encode(line{Type: endLine, Records: out.records}); err != nil {
		return err
	}
	return buffered.Flush()
}

func newEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

type writer struct {
	lines   *json.Encoder
	records int
}

func (w *writer) Packet(p record.Packet) error   { return w.write(packetLine, p) }
func (w *writer) Attempt(d record.Dossier) error { return w.write(attemptLine, pack(d)) }

func (w *writer) Run(run record.Run) error {
	return w.write(runLine, runData{ID: run.ID, Name: run.Name, Kind: run.Kind, Parts: run.Parts})
}

func (w *writer) write(kind string, value any) error {
	var buffer bytes.Buffer
	if err := newEncoder(&buffer).Encode(value); err != nil {
		return err
	}
	data := bytes.TrimSpace(buffer.Bytes())
	w.records++
	return w.lines.Encode(line{Type: kind, Data: data, CRC32: checksum(data)})
}
