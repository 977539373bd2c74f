// Package store opens Parley's database: a server that the configuration names,
// or a private cluster under the data folder.
package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/parleydesk/parley/internal/cluster"
	"github.com/parleydesk/parley/internal/db"
)

const (
	poolSize       = 16
	connectTimeout = 10 * time.Second
)

// Each applies unless the URL sets it.
var sessionDefaults = map[string]string{
	"application_name":                    "parley",
	"client_encoding":                     "UTF8",
	"idle_in_transaction_session_timeout": "8s",  // a paused replica must hold no lock
	"jit":                                 "off", // compiling takes longer than any of our queries
}

// Open connects and, unless o.Inspect is set, brings the schema up to date. A
// schema newer than this binary is an error. Any number of processes may open one
// database at once; a private cluster stops when the last of them closes it.
func Open(ctx context.Context, o db.Options) (*db.DB, error) {
	release := func() error { return nil }
	if o.URL == "" {
		if o.DataDir == "" {
			return nil, errors.New("no database: set database_url or data_dir")
		}
		private, err := cluster.Open(ctx, cluster.Under(o.DataDir))
		if err != nil {
			return nil, fmt.Errorf("private database: %w", err)
		}
		o.URL, release = private.URL(cluster.Database), private.Close
	}
	pool, err := newPool(ctx, o.URL)
	if err != nil {
		return nil, errors.Join(err, release())
	}
	database := db.New(pool, release)
	if err = checkServer(ctx, pool); err == nil {
		err = prepareSchema(ctx, pool, o.Inspect)
	}
	if err != nil {
		return nil, errors.Join(err, database.Close())
	}
	return database, nil
}

func newPool(ctx context.Context, url string) (*pgxpool.Pool, error) {
	// The parser's own error quotes the URL. An @ past the password means that it was cut in two.
	config, err := pgxpool.ParseConfig(url)
	if err != nil || strings.Contains(config.ConnConfig.Host+config.ConnConfig.Database, "@") {
		return nil, errors.New("database_url is not valid: write postgres://user:password@host:5432/database, percent-encode any @ : / ? # % in the password, and check its options and the files that they name")
	}
	if plain, err := pgx.ParseConfig(url); err == nil && plain.RuntimeParams["pool_max_conns"] == "" {
		config.MaxConns = poolSize
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	for name, value := range sessionDefaults {
		if _, set := config.ConnConfig.RuntimeParams[name]; !set {
			config.ConnConfig.RuntimeParams[name] = value
		}
	}
	return pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
}

func checkServer(ctx context.Context, pool *pgxpool.Pool) error {
	var major int
	var encoding string
	err := pool.QueryRow(ctx, `SELECT current_setting('server_version_num')::int / 10000, current_setting('server_encoding')`).Scan(&major, &encoding)
	if failed, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		err = failed.Unwrap()
	}
	switch {
	case err != nil:
		return fmt.Errorf("cannot connect to the database: %w; check database_url, and that the server is running", err)
	case major < cluster.OldestMajor:
		return fmt.Errorf("the server is PostgreSQL %d: Parley needs %d or later", major, cluster.OldestMajor)
	case encoding != "UTF8":
		return fmt.Errorf("the database's encoding is %s: make one with `createdb --encoding=UTF8 --template=template0`", encoding)
	}
	return nil
}
