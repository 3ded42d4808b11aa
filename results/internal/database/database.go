// Package database is the store's SQLite file, which several processes may write at once. It opens
// the file, keeps its schema up to date, runs transactions and explains their errors.
package database

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"sync"
)

// File is an open store. It is safe for concurrent use.
type File struct {
	path string
	db   *sql.DB
	// writing queues this process's writers, which would otherwise poll SQLite's lock.
	writing sync.Mutex
	// unwritable is why the store could be opened only for reading.
	unwritable error
}

// Close closes the store.
func (f *File) Close() error { return f.explain(f.db.Close()) }

// Check reads the whole file for damage, and proves that it can be written.
func (f *File) Check(ctx context.Context) error {
	var result string
	if err := f.db.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&result); err != nil {
		return f.explain(err)
	}
	if result != "ok" {
		return fmt.Errorf("the store %s is damaged: %s; restore a copy, or import your exports into a new file with --store",
			f.path, strings.Join(strings.Fields(result), " "))
	}
	return f.Write(ctx, func(tx *Tx) error { return migrate(tx.ctx, tx.sql) })
}

// Read runs fn on one consistent view of the store.
func (f *File) Read(ctx context.Context, fn func(*Tx) error) error {
	return f.explain(f.transact(ctx, true, func(tx *sql.Tx) error { return fn(newTx(ctx, tx)) }))
}

// Write stores all that fn writes, or nothing.
func (f *File) Write(ctx context.Context, fn func(*Tx) error) error {
	if f.unwritable != nil {
		return f.explain(f.unwritable)
	}
	f.writing.Lock()
	defer f.writing.Unlock()
	return f.explain(f.transact(ctx, false, func(tx *sql.Tx) error { return fn(newTx(ctx, tx)) }))
}

func (f *File) transact(ctx context.Context, readOnly bool, fn func(*sql.Tx) error) error {
	tx, err := f.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: readOnly})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err = fn(tx); err == nil {
		err = tx.Commit()
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}
