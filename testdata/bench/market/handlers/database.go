package handlers

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"time"
)

const (
	stockQuery   = "SELECT stock FROM shelves WHERE id = ?"
	orderQuery   = "INSERT INTO orders (lines) VALUES (?) RETURNING id"
	reviewsQuery = "SELECT count(*) FROM reviews WHERE stars > ?"
)

func openDatabase() *sql.DB {
	pool := sql.OpenDB(database{})
	pool.SetMaxOpenConns(*poolSize)
	pool.SetMaxIdleConns(*poolSize)
	return pool
}

func (m *Market) query(ctx context.Context, query string, argument int) (answer int, err error) {
	ctx, span := m.tracer.Start(ctx, query)
	defer span.End()
	err = m.database.QueryRowContext(ctx, query, argument).Scan(&answer)
	return answer, err
}

// A database stands for a server's driver and connections. It takes its time, and answers with a function of the argument.
type database struct{}

func (d database) Driver() driver.Driver                        { return d }
func (d database) Open(string) (driver.Conn, error)             { return d, nil }
func (d database) Connect(context.Context) (driver.Conn, error) { return d, nil }
func (database) Prepare(string) (driver.Stmt, error)            { return nil, errors.ErrUnsupported }
func (database) Begin() (driver.Tx, error)                      { return nil, errors.ErrUnsupported }
func (database) Close() error                                   { return nil }

func (database) QueryContext(ctx context.Context, query string, arguments []driver.NamedValue) (driver.Rows, error) {
	if query == reviewsQuery {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	time.Sleep(*queryLatency)
	return &oneRow{answer: arguments[0].Value.(int64)*37%100 + 1}, nil
}

type oneRow struct {
	answer int64
	read   bool
}

func (*oneRow) Columns() []string { return []string{"answer"} }
func (*oneRow) Close() error      { return nil }

func (r *oneRow) Next(row []driver.Value) error {
	if r.read {
		return io.EOF
	}
	row[0], r.read = r.answer, true
	return nil
}
