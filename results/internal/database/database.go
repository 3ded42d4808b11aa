// Package database is the store's SQLite file, which several processes may write at once. It opens
// the file, keeps its schema up to date, runs transactions and explains their errors.
package database

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
)

// File is an open store. It is safe for concurrent use.
type File struct {
	path string
	db   *sql.DB
	// writing queues this process's writers, which would otherwise poll SQLite's lock.
	writing sync.Mutex
	// unwritable is why the store could be opened only for reading.
	unwritable error
	// sound is set once the whole file has been read and no damage found.
	sound atomic.Bool
}

// Close closes the store.
func (f *File) Close() error { return f.explain(f.db.Close()) }

// Check reads the whole file for damage, and proves that it can be written.
func (f *File) Check(ctx context.Context) error {
	f.sound.Store(false)
	return f.Write(ctx, migrate)
}

// checkOnce reads the whole file before the first write. A write to a damaged file can succeed, spread the damage and be lost.
func (f *File) checkOnce(ctx context.Context) error {
	if f.sound.Load() {
		return nil
	}
	var result string
	if err := f.db.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&result); err != nil {
		return cmp.Or(ctx.Err(), f.explain(err))
	}
	if result != "ok" {
		return f.damaged(errors.New(strings.Join(strings.Fields(result), " ")))
	}
	f.sound.Store(true)
	return nil
}

// Read runs fn on one consistent view of the store.
func (f *File) Read(ctx context.Context, fn func(*Tx) error) error {
	return f.explain(f.transact(ctx, true, fn))
}

// Write stores all that fn writes, or nothing. It refuses a damaged file.
func (f *File) Write(ctx context.Context, fn func(*Tx) error) error {
	if f.unwritable != nil {
		return f.explain(f.unwritable)
	}
	f.writing.Lock()
	defer f.writing.Unlock()
	if err := f.checkOnce(ctx); err != nil {
		return err
	}
	return f.explain(f.transact(ctx, false, fn))
}

func (f *File) transact(ctx context.Context, readOnly bool, fn func(*Tx) error) error {
	tx, err := f.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: readOnly})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	// The transaction already ends with ctx. Watching it for each statement too costs a goroutine each.
	err = fn(&Tx{ctx: context.WithoutCancel(ctx), sql: tx, statements: map[string]*sql.Stmt{}})
	if err == nil {
		err = tx.Commit()
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// Tx is one transaction. It prepares each statement only once.
type Tx struct {
	ctx        context.Context
	sql        *sql.Tx
	statements map[string]*sql.Stmt
}

func (tx *Tx) prepared(query string) (*sql.Stmt, error) {
	if statement, ok := tx.statements[query]; ok {
		return statement, nil
	}
	statement, err := tx.sql.PrepareContext(tx.ctx, query)
	if err == nil {
		tx.statements[query] = statement
	}
	return statement, err
}

// Exec runs a statement and, after an insert, returns the new row's number, its seq.
func (tx *Tx) Exec(query string, args ...any) (int64, error) {
	statement, err := tx.prepared(query)
	if err != nil {
		return 0, err
	}
	result, err := statement.ExecContext(tx.ctx, args...)
	if err != nil {
		return 0, err
	}
	return result.LastInsertId()
}

// Each calls fn for every row. Inside fn, other queries may run, but not this one.
func (tx *Tx) Each(query string, args []any, fn func(*sql.Rows) error) error {
	statement, err := tx.prepared(query)
	if err != nil {
		return err
	}
	rows, err := statement.QueryContext(tx.ctx, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := fn(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Column returns the first column of every row.
func Column[T any](tx *Tx, query string, args ...any) ([]T, error) {
	var values []T
	err := tx.Each(query, args, func(rows *sql.Rows) error {
		var value T
		err := rows.Scan(&value)
		values = append(values, value)
		return err
	})
	return values, err
}

// First returns the first column of the first row, or the zero value when there is no row.
func First[T any](tx *Tx, query string, args ...any) (value T, err error) {
	values, err := Column[T](tx, query, args...)
	if len(values) > 0 {
		value = values[0]
	}
	return value, err
}
