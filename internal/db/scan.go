package db

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/parleydesk/parley/discipline"
)

// ID scans a text column into an identity.
func ID(into *discipline.ID) pgtype.TextScanner { return idScanner{into} }

type idScanner struct{ into *discipline.ID }

func (s idScanner) ScanText(v pgtype.Text) error { return s.into.UnmarshalText([]byte(v.String)) }

// Time scans a timestamp, and null as the zero time.
func Time(into *time.Time) pgtype.TimestamptzScanner { return timeScanner{into} }

type timeScanner struct{ into *time.Time }

func (s timeScanner) ScanTimestamptz(v pgtype.Timestamptz) error {
	*s.into = v.Time
	return nil
}

// JSON scans a json column, and leaves the value alone for null.
func JSON[T any](into *T) pgtype.BytesScanner { return jsonScanner[T]{into} }

type jsonScanner[T any] struct{ into *T }

func (s jsonScanner[T]) ScanBytes(v []byte) error {
	if v == nil {
		return nil
	}
	return json.Unmarshal(v, s.into)
}

// Null turns a zero value into SQL's null.
func Null[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

// Fenced reports whether err comes from the SQL function fence: the claim is
// someone else's now, and nothing was written.
func Fenced(err error) bool {
	rejection, ok := errors.AsType[*pgconn.PgError](err)
	return ok && rejection.Code == "PF001"
}
