package exportfile

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"killpoint/internal/text"
)

// longestLine is far above any attempt within the limits on answers and kept output.
const longestLine = 256 << 20

var errNotExport = errors.New("this is not a killpoint export, which `killpoint export` makes (replies are read by `grade`, and reviews by `review import`)")

// Read calls fn for each record of a file. An error names its line.
func Read(ctx context.Context, data io.Reader, fn func(Line) error) error {
	r := reader{fn: fn}
	if err := r.read(ctx, data); err != nil {
		return fmt.Errorf("line %d: %w", max(1, r.number), err)
	}
	return nil
}

// Decode returns the record on a line.
func Decode[T any](l Line) (record T, err error) {
	if err := json.Unmarshal(l.Data, &record); err != nil {
		return record, fmt.Errorf("this %s cannot be read: %w", l.Type, err)
	}
	return record, nil
}

// reader checks the headers, checksums and end lines of one file, and hands on its records.
type reader struct {
	fn func(Line) error
	// number is the line in hand, from 1.
	number  int
	started bool
	// open is true between a header and its end line, and records counts the lines between.
	open    bool
	records int
}

func (r *reader) read(ctx context.Context, data io.Reader) error {
	lines := bufio.NewScanner(text.Stream(data))
	lines.Buffer(make([]byte, 64<<10), longestLine)
	for lines.Scan() && ctx.Err() == nil {
		r.number++
		if raw := bytes.TrimSpace(lines.Bytes()); len(raw) > 0 {
			if err := r.take(raw); err != nil {
				return err
			}
		}
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case lines.Err() != nil:
		r.number++
		return lines.Err()
	case !r.started:
		return errors.New("the file is empty: export the run again")
	case r.open:
		return damaged("the file stops here, before its end line, so it was cut short")
	}
	return nil
}

func (r *reader) take(raw []byte) error {
	var l Line
	err := json.Unmarshal(raw, &l)
	isHeader := err == nil && l.Type == headerLine && l.Format == formatName && l.Version > 0
	switch {
	case !r.started && !isHeader:
		return errNotExport
	case err != nil:
		return damaged("not a whole record (%v)", err)
	case isHeader && l.Version > formatVersion:
		return fmt.Errorf("the export has version %d, and this killpoint reads up to %d: upgrade killpoint", l.Version, formatVersion)
	case isHeader && r.open:
		return damaged("another export starts before the last has ended, so that one was cut short")
	case isHeader:
		r.started, r.open, r.records = true, true, 0
	case !r.open:
		return damaged("this line comes after the export's end")
	case l.Type == endLine && l.Records != r.records:
		return damaged("the end line counts %d records but %d came before it, so lines were lost or repeated", l.Records, r.records)
	case l.Type == endLine:
		r.open = false
	case l.Type != Packet && l.Type != Run && l.Type != Attempt:
		return damaged("unknown type of record %.40q", l.Type)
	case l.CRC32 != checksum(l.Data):
		return damaged("the checksum does not match, so the record was changed after it was exported")
	default:
		r.records++
		return r.fn(l)
	}
	return nil
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("%s: copy or export the file again", fmt.Sprintf(format, args...))
}
