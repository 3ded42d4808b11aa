package database

import (
	"context"
	"database/sql"
)

// Tx is one transaction. It prepares each statement only once.
type Tx struct {
	ctx        context.Context
	sql        *sql.Tx
	statements map[string]*sql.Stmt
}

func newTx(ctx context.Context, tx *sql.Tx) *Tx {
	// The transaction already ends with ctx. Watching it for each statement too costs a goroutine each.
	return &Tx{ctx: context.WithoutCancel(ctx), sql: tx, statements: map[string]*sql.Stmt{}}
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
