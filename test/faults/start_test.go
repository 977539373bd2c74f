//go:build linux

package faults

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/parleydesk/parley/internal/db"
	"github.com/parleydesk/parley/internal/desktest"
	"github.com/parleydesk/parley/internal/pause"
	"github.com/parleydesk/parley/internal/pgtest"
	"github.com/parleydesk/parley/internal/runs"
	"github.com/parleydesk/parley/store"
)

type signalOnWrite pause.Signal

func (s signalOnWrite) Write(p []byte) (int, error) {
	pause.Signal(s).Raise()
	return len(p), nil
}

func TestTheJobQueueStartsOncePostgresIsBack(t *testing.T) {
	t.Parallel()
	postgres := pgtest.Own(t)
	database, err := store.Open(t.Context(), db.Options{URL: postgres.URL()})
	if err != nil {
		t.Fatal(err)
	}
	defer database.Close()
	warned, worked := pause.NewSignal(), pause.NewSignal()
	runner := &runs.Runner{DB: database, Log: slog.New(slog.NewTextHandler(signalOnWrite(warned), nil))}
	if err := runner.Init(runs.Chore{Name: "probe", Every: time.Second, Do: func(context.Context) error { worked.Raise(); return nil }}); err != nil {
		t.Fatal(err)
	}
	postgres.Stop()
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan struct{})
	go func() { runner.Run(ctx); close(stopped) }()
	defer func() { stop(); <-stopped }()

	desktest.Eventually(t, "it has failed to start", func() bool { return len(warned) > 0 })
	postgres.Start()
	desktest.Eventually(t, "a job is worked", func() bool { return len(worked) > 0 })
}
