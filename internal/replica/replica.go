// Package replica ties this process's claims, and the writer's lease, to one
// database session. They end at once with the session, and Postgres ends a
// session that has stopped heartbeating.
package replica

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/parleydesk/parley/internal/db"
	"github.com/parleydesk/parley/internal/pause"
)

const (
	beat    = 500 * time.Millisecond
	silence = "7s" // with one beat, takeover stays within 10 s
	patient = 5 * time.Second
)

// ID names one session of one process. Zero is none.
type ID int32

// Replica is this process among its peers.
type Replica struct {
	db  *db.DB
	log *slog.Logger

	id      atomic.Int32
	leads   atomic.Bool
	yields  atomic.Int64 // until when it leaves the lease to others, in Unix nanoseconds
	resign  pause.Signal
	changed func()
}

// New makes a replica that has no session until it runs. It calls changed
// whenever a session begins or ends, before any duty starts.
func New(d *db.DB, log *slog.Logger, changed func()) *Replica {
	return &Replica{db: d, log: log, resign: pause.NewSignal(), changed: changed}
}

// ID is the current session, or zero while the database is out of reach.
func (r *Replica) ID() ID { return ID(r.id.Load()) }

// Leads reports whether this replica believes that it holds the lease. Only
// the database's replica_leads is authority.
func (r *Replica) Leads() bool { return r.leads.Load() }

// Resign ends a session after a write whose fate is unknown. Whatever it had
// claimed is then recovered, and whatever it heard replayed, as after a crash.
func (r *Replica) Resign(id ID) {
	if id != 0 && r.id.CompareAndSwap(int32(id), 0) {
		r.resign.Raise()
	}
}

// Yield gives up the lease for long enough that a peer takes it.
func (r *Replica) Yield(id ID) {
	r.yields.Store(time.Now().Add(10 * beat).UnixNano())
	r.Resign(id)
}

// Run keeps a session until ctx ends. While it holds the lease it runs the duties.
func (r *Replica) Run(ctx context.Context, duties ...func(context.Context, ID)) {
	for reported := false; ; {
		began, err := r.session(ctx, duties)
		if ctx.Err() != nil {
			return
		}
		if began && err != nil {
			r.db.Reset() // the pool's connections may be as dead, and would hang unnoticed
		}
		if began || !reported {
			r.log.Warn("the database session ended; nothing is sent until it is back", "cause", err)
		}
		reported = true
		pause.For(ctx, beat)
	}
}

func (r *Replica) session(ctx context.Context, duties []func(context.Context, ID)) (began bool, err error) {
	conn, id, err := r.connect(ctx)
	if err != nil {
		return false, err
	}
	term, end := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer func() {
		r.id.Store(0)
		r.leads.Store(false)
		r.changed()
		end()
		closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = conn.Close(closing)
		running.Wait()
	}()
	r.id.Store(int32(id))
	r.changed()
	for r.ID() == id {
		won, err := r.heartbeat(ctx, conn, id)
		if err != nil {
			return true, err
		}
		if won {
			r.leads.Store(true)
			r.log.Info("this replica is the writer")
			for _, duty := range duties {
				running.Go(func() { duty(term, id) })
			}
		}
		if !pause.Until(ctx, beat, r.resign) {
			break
		}
	}
	return true, nil
}

func (r *Replica) connect(ctx context.Context) (*pgx.Conn, ID, error) {
	ctx, cancel := context.WithTimeout(ctx, patient)
	defer cancel()
	conn, err := pgx.ConnectConfig(ctx, r.db.Config().ConnConfig)
	if err != nil {
		return nil, 0, err
	}
	var id ID
	// The transaction ID makes the commit flush, so that a crash cannot hand out this ID again.
	err = conn.QueryRow(ctx, `
		SELECT id, pg_advisory_lock(726101, id), pg_current_xact_id(), set_config('idle_session_timeout', $1, false)
		FROM CAST(nextval('replica_ids') AS integer) AS id`, silence).Scan(&id, nil, nil, nil)
	if err != nil {
		_ = conn.Close(ctx)
		return nil, 0, err
	}
	return conn, id, nil
}

// heartbeat reports whether it has just won the lease.
func (r *Replica) heartbeat(ctx context.Context, conn *pgx.Conn, id ID) (won bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, patient)
	defer cancel()
	if r.Leads() || time.Now().UnixNano() < r.yields.Load() {
		return false, conn.Ping(ctx)
	}
	if err := conn.QueryRow(ctx, `SELECT pg_try_advisory_lock(726102, 0)`).Scan(&won); err != nil || !won {
		return false, err
	}
	_, err = conn.Exec(ctx, `SELECT pg_advisory_lock(726103, $1)`, id)
	return err == nil, err
}
