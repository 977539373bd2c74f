package runs

import (
	"context"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/parleydesk/parley/internal/db"
	"github.com/parleydesk/parley/internal/pause"
	"github.com/parleydesk/parley/internal/replica"
	"github.com/parleydesk/parley/internal/requests"
)

const (
	queueOrders   = "orders"
	queueChores   = "chores"
	dispatchBatch = 500
)

// A runJob is only a request's turn. The request's own row says whether it still
// needs one, so a job that is repeated does no harm.
type runJob struct {
	Request int64 `json:"request"`
	Lane    lane  `json:"lane"`
}

func (runJob) Kind() string { return "run" }

type choreJob struct {
	Name string `json:"name"`
}

func (choreJob) Kind() string { return "chore" }

// Chore is work that one replica does from time to time. It must bear being
// repeated, skipped, or run twice at once.
type Chore struct {
	Name  string
	Every time.Duration
	Do    func(context.Context) error
}

// Init sets up River, which then also runs the chores.
func (r *Runner) Init(chores ...Chore) (err error) {
	r.jobless = pause.NewSignal()
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[runJob]) error {
		if wait := r.work(ctx, job.Args.Request, job.Args.Lane); wait > 0 {
			return river.JobSnooze(wait)
		}
		return nil
	}))
	byName := map[string]Chore{}
	var periodic []*river.PeriodicJob
	for _, c := range chores {
		byName[c.Name] = c
		periodic = append(periodic, river.NewPeriodicJob(river.PeriodicInterval(c.Every), func() (river.JobArgs, *river.InsertOpts) {
			return choreJob{c.Name}, &river.InsertOpts{Queue: queueChores, MaxAttempts: 1}
		}, &river.PeriodicJobOpts{RunOnStart: true}))
	}
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[choreJob]) error {
		ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
		defer cancel()
		if c, known := byName[job.Args.Name]; known {
			if err := c.Do(ctx); err != nil && ctx.Err() == nil {
				r.Log.Warn("a chore failed", "chore", c.Name, "cause", err)
			}
		}
		return nil
	}))
	r.river, err = river.NewClient(riverpgxv5.New(r.DB.Pool), &river.Config{
		Queues: map[string]river.QueueConfig{
			river.QueueDefault: {MaxWorkers: maxRuns},
			queueOrders:        {MaxWorkers: maxOrders, FetchPollInterval: time.Second},
			queueChores:        {MaxWorkers: 4, FetchPollInterval: 2 * time.Second},
		},
		Workers:                     workers,
		PeriodicJobs:                periodic,
		FetchCooldown:               20 * time.Millisecond,
		FetchPollInterval:           250 * time.Millisecond, // how late a burst's request may start
		JobTimeout:                  -1,
		CompletedJobRetentionPeriod: 10 * time.Minute,
		DiscardedJobRetentionPeriod: time.Hour,
		// It would repeat, many times a second, what the replica's own warning says.
		Logger: slog.New(slog.DiscardHandler),
	})
	return err
}

// Run gives waiting requests their jobs, and works jobs, until ctx ends.
func (r *Runner) Run(ctx context.Context) {
	for err := r.river.Start(ctx); err != nil; err = r.river.Start(ctx) {
		if !pause.For(ctx, time.Second) {
			return
		}
		r.Log.Warn("the job queue has not started yet", "cause", err)
	}
	for pause.Until(ctx, time.Second, r.jobless) {
		if more, err := r.dispatch(ctx); more && err == nil {
			r.Dispatch()
		}
	}
	<-r.river.Stopped()
}

// Dispatch says that there may be waiting requests with no job.
func (r *Runner) Dispatch() { r.jobless.Raise() }

func (r *Runner) dispatch(ctx context.Context) (more bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	err = r.DB.Poll(ctx, func(tx db.Tx) error {
		waiting, err := requests.Jobless(ctx, tx, dispatchBatch)
		if err != nil || len(waiting) == 0 {
			return err
		}
		more = len(waiting) == dispatchBatch
		ids, jobs, params := make([]int64, len(waiting)), make([]int64, len(waiting)), make([]river.InsertManyParams, len(waiting))
		for i, request := range waiting {
			job := runJob{request.ID, laneOf(&request)}
			ids[i], params[i].Args = request.ID, job
			if job.Lane == orders {
				params[i].InsertOpts = &river.InsertOpts{Queue: queueOrders}
			}
		}
		inserted, err := r.river.InsertManyTx(ctx, tx.Tx, params)
		if err != nil {
			return err
		}
		for i, result := range inserted {
			jobs[i] = result.Job.ID
		}
		return requests.Assign(ctx, tx, ids, jobs)
	})
	return more, err
}

// Lead recovers lost replicas' requests for as long as ctx lasts.
func (r *Runner) Lead(ctx context.Context, _ replica.ID) {
	for ok := true; ok; ok = pause.For(ctx, time.Second) {
		if r.DB.Poll(ctx, func(tx db.Tx) error { return requests.Recover(ctx, tx) }) == nil {
			r.Dispatch()
		}
	}
}
