package database

import (
	_ "embed"
	"fmt"
)

// applicationID marks the file's header as ours. It spells "KLPT".
const applicationID = 0x4b4c5054

//go:embed schema/1.sql
var schema1 string

// migrations[n] takes a store from version n to n+1. A released entry never changes.
var migrations = []string{schema1}

// schemaVersion only reads, so a file that it refuses is left as it was. An empty file has version 0.
func schemaVersion(tx *Tx) (int, error) {
	var application, version, tables int
	err := tx.sql.QueryRowContext(tx.ctx, `SELECT
		(SELECT application_id FROM pragma_application_id),
		(SELECT user_version FROM pragma_user_version),
		(SELECT count(*) FROM sqlite_schema)`).Scan(&application, &version, &tables)
	switch {
	case err != nil:
		return 0, err
	case application == 0 && version == 0 && tables == 0:
		return 0, nil
	case application != applicationID || version < 1:
		return 0, errForeign
	case version > len(migrations):
		return 0, &newerError{version}
	}
	return version, nil
}

// migrate checks the version again under the write lock, since another process may have come first.
func migrate(tx *Tx) error {
	version, err := schemaVersion(tx)
	if err != nil {
		return err
	}
	for _, step := range migrations[version:] {
		if _, err := tx.sql.ExecContext(tx.ctx, step); err != nil {
			return err
		}
	}
	_, err = tx.sql.ExecContext(tx.ctx, fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d", applicationID, len(migrations)))
	return err
}
