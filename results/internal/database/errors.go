package database

import (
	"errors"
	"fmt"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

var errForeign = errors.New("not a killpoint store")

type newerError struct{ version int }

func (e *newerError) Error() string {
	return fmt.Sprintf("its schema is version %d and this killpoint reads up to %d", e.version, len(migrations))
}

// resultCode is SQLite's primary result code, or 0 for any other error.
func resultCode(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & 0xff
	}
	return 0
}

func (f *File) damaged(cause error) error {
	return fmt.Errorf("the store %s is damaged: %w\nhint: restore a copy, or go on in a new file with --store; "+
		"`killpoint export RUN` saves each run that can still be read, for `killpoint import`", f.path, cause)
}

// explain gives a database error its cause and the next step. Other errors pass through.
func (f *File) explain(err error) error {
	if _, newer := errors.AsType[*newerError](err); newer {
		return fmt.Errorf("the store %s is from a newer killpoint (%w); it was left unchanged: upgrade killpoint, or choose another file with --store", f.path, err)
	}
	code := resultCode(err)
	if code == codes.SQLITE_NOTADB || errors.Is(err, errForeign) {
		return fmt.Errorf("%s is not a killpoint store, and was left unchanged: choose another file with --store (an export is read with `killpoint import`)", f.path)
	}
	switch code {
	case 0:
		return err
	case codes.SQLITE_FULL:
		return fmt.Errorf("cannot write to the store %s: the disk is full; what was stored before is safe, so free some space and try again", f.path)
	case codes.SQLITE_IOERR:
		return fmt.Errorf("cannot use the store %s: %w; the disk may be full or over a quota; what was stored before is safe, so free some space and try again", f.path, err)
	case codes.SQLITE_CORRUPT:
		return f.damaged(err)
	case codes.SQLITE_BUSY:
		return fmt.Errorf("the store %s is locked by another process: wait for it to finish and try again", f.path)
	case codes.SQLITE_READONLY, codes.SQLITE_CANTOPEN, codes.SQLITE_PERM:
		return fmt.Errorf("cannot open the store %s for writing: check the permissions of the file and its folder, or choose another with --store", f.path)
	}
	return fmt.Errorf("the store %s: %w", f.path, err)
}
