package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"time"

	"killpoint/results/internal/record"
)

// txn is one transaction. It prepares each statement, and decodes each shared row, only once.
type txn struct {
	ctx        context.Context
	sql        *sql.Tx
	statements map[string]*sql.Stmt
	packets    map[int64]*record.Packet
	candidates map[int64]*record.Candidate
	summaries  map[int64]*record.Summary
}

func newTxn(ctx context.Context, tx *sql.Tx) *txn {
	return &txn{
		// The transaction already ends with ctx. Watching it for each statement too costs a goroutine each.
		ctx:        context.WithoutCancel(ctx),
		sql:        tx,
		statements: map[string]*sql.Stmt{},
		packets:    map[int64]*record.Packet{},
		candidates: map[int64]*record.Candidate{},
		summaries:  map[int64]*record.Summary{0: {}},
	}
}

func (tx *txn) prepared(query string) (*sql.Stmt, error) {
	if statement, ok := tx.statements[query]; ok {
		return statement, nil
	}
	statement, err := tx.sql.PrepareContext(tx.ctx, query)
	if err == nil {
		tx.statements[query] = statement
	}
	return statement, err
}

// exec runs a statement and, after an insert, returns the new row's seq.
func (tx *txn) exec(query string, args ...any) (int64, error) {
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

// each calls fn for every row. Inside fn, other queries may run, but not this one.
func (tx *txn) each(query string, args []any, fn func(*sql.Rows) error) error {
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

// column returns the first column of every row.
func column[T any](tx *txn, query string, args ...any) ([]T, error) {
	var values []T
	err := tx.each(query, args, func(rows *sql.Rows) error {
		var value T
		err := rows.Scan(&value)
		values = append(values, value)
		return err
	})
	return values, err
}

// first returns the first column of the first row, or the zero value when there is no row.
func first[T any](tx *txn, query string, args ...any) (value T, err error) {
	values, err := column[T](tx, query, args...)
	if len(values) > 0 {
		value = values[0]
	}
	return value, err
}

// shared decodes the body of a row that many attempts point to.
func shared[T any](tx *txn, table string, cache map[int64]*T, seq int64) (*T, error) {
	if value, ok := cache[seq]; ok {
		return value, nil
	}
	body, err := first[[]byte](tx, "SELECT body FROM "+table+" WHERE seq = ?", seq)
	if err != nil {
		return nil, err
	}
	value := new(T)
	if err := decode(body, value); err != nil {
		return nil, err
	}
	cache[seq] = value
	return value, nil
}

// intern returns the seq of the row with this body, adding it if it is new.
func (tx *txn) intern(table string, value any) (int64, error) {
	body, err := encode(value)
	if err != nil {
		return 0, err
	}
	seq, err := first[int64](tx, "SELECT seq FROM "+table+" WHERE body = ?", body)
	if err != nil || seq != 0 {
		return seq, err
	}
	return tx.exec("INSERT INTO "+table+" (body) VALUES (?)", body)
}

func encode(value any) (string, error) {
	body, err := json.Marshal(value)
	return string(body), err
}

func decode(body []byte, value any) error {
	if err := json.Unmarshal(body, value); err != nil {
		return fmt.Errorf("a record in the store is damaged: %w", err)
	}
	return nil
}

func fromMicros(micros int64) time.Time { return time.UnixMicro(micros).UTC() }

// orNow rounds a time to what the store keeps. The zero time becomes now.
func orNow(t time.Time) time.Time {
	if t.IsZero() {
		t = time.Now()
	}
	return fromMicros(t.UnixMicro())
}

// after returns now, or just past last if a clock has gone back: a new record always sorts last.
func after(last int64) time.Time { return fromMicros(max(time.Now().UnixMicro(), last+1)) }
