//go:build linux

package faults

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/parleydesk/parley/discipline"
	"github.com/parleydesk/parley/test/internal/child"
)

func TestOnlyTheWriterPostsUntilItIsKilled(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "")
	writer, standby := o.pair()
	var standbyPosts atomic.Int32
	standby.watch(func(_ *child.Process, s step) bool {
		if s == (step{platformPost, false}) {
			standbyPosts.Add(1)
		}
		return true
	})
	asked := []string{o.ask(0, "where is pickup?"), o.ask(0, "and where is pickup?"), o.ask(0, "so where is pickup?")}
	o.awaitAnswers(0, asked...)
	if leads(standby.current()) || standbyPosts.Load() != 0 {
		t.Fatalf("the standby leads too, or has made %d posts", standbyPosts.Load())
	}

	writer.current().Kill()
	o.awaitAnswers(0, append(asked, o.ask(0, "where is pickup now?"))...)
	if !leads(standby.current()) || standbyPosts.Load() != 1 {
		t.Errorf("the standby does not lead, or has made %d posts", standbyPosts.Load())
	}
	if leads(writer.start()) {
		t.Error("the old writer leads again, beside the new one")
	}
}

func TestAPausedReplicasRunIsTakenOver(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "")
	paused := newNode(t, o.Site).start()
	asked := o.askSlowly()
	standby := newNode(t, o.Site).start()
	paused.Pause()
	o.answer()
	o.awaitAnswers(0, asked)

	paused.Signal(syscall.SIGCONT) // it has the model's answer, and no claim
	o.await("it finds its session gone", func() bool { return strings.Contains(paused.Log(), "session ended") && paused.Ready() })
	if leads(paused) || !leads(standby) {
		t.Error("the lease did not stay with the standby")
	}
	paused.Signal(syscall.SIGTERM)
	<-paused.Exited
	o.awaitAnswers(0, asked)
}

func TestAPausedWriterSendsNothingWhenItWakes(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "")
	writer, _ := o.pair()
	var once sync.Once
	writer.watch(func(p *child.Process, s step) bool {
		if s == (step{claimCommit, true}) {
			once.Do(p.Pause) // all that is left for it to do is to post
		}
		return true
	})
	asked := o.ask(0, "where is pickup?")
	o.awaitAnswers(0, asked)
	if attempts := o.Count(`SELECT attempts FROM outbox WHERE channel = $1`, o.rooms[0].String()); attempts != 2 {
		t.Fatalf("%d claims, want the paused writer's and its successor's", attempts)
	}

	woken := writer.current()
	woken.Signal(syscall.SIGCONT)
	woken.Signal(syscall.SIGTERM) // it sees its attempt through before it exits
	<-woken.Exited
	o.awaitAnswers(0, asked)
}

func TestAReloadOnOneReplicaBindsAll(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "")
	_, standby := o.pair()
	reload := func(policy, logged string) {
		o.SetPolicy(policy)
		standby.configure()
		standby.current().Signal(syscall.SIGHUP)
		o.await("the log says "+logged, func() bool { return strings.Contains(standby.current().Log(), logged) })
	}
	running := o.askSlowly()
	reload(o.policy("frozen"), "was reloaded")
	o.answer()
	o.awaitReason(running, discipline.ReasonFrozen)

	reload(o.policy("auto")+"\nno_such_key: true", "was not reloaded")
	o.awaitReason(o.ask(0, "where is pickup?"), discipline.ReasonFrozen)
	o.awaitAnswers(1, o.ask(1, "where is pickup?"))
	o.wantSilence()
}

func TestAHoldBindsAReplicaThatNeverHeardOfIt(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "")
	first := newNode(t, o.Site).start()
	o.command("hold borealis")
	o.await("the hold is confirmed", func() bool { return len(o.slack.Posts(o.approvals)) > 0 })
	o.Settle()
	newNode(t, o.Site).start()
	first.Kill()

	asked := o.ask(0, "where is pickup?")
	o.awaitReason(asked, discipline.ReasonHeld)
	o.wantSilence()
	o.command("release borealis")
	o.awaitAnswers(0, asked)
}

func TestAGuestSeenByOneReplicaBindsAll(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "")
	o.pair()
	for i := range o.rooms { // the writer now remembers both channels as verified
		o.ask(i, "is there a discount?")
		o.await("the card is shown", func() bool { return len(o.slack.Posts(o.cards[i])) == 1 })
	}
	o.Settle()
	for _, channel := range o.cards { // Slack takes turns, so one of the events goes to the standby alone
		o.slack.AddGuest(channel)
	}
	o.await("both guests are on record", func() bool { return o.Count(`SELECT count(*) FROM audiences`) >= 2 })

	for i := range o.rooms {
		o.ask(i, "is there a discount now?")
	}
	o.await("both cards are shown", func() bool {
		return len(slices.Concat(o.slack.Posts(o.approvals), o.slack.Posts(o.cards[0]), o.slack.Posts(o.cards[1]))) >= 4
	})
	for _, channel := range o.cards {
		if posts := o.slack.Posts(channel); len(posts) != 1 {
			t.Errorf("a guest can read %+v", posts[1:])
		}
	}
}

func TestSIGTERMDrains(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "")
	p := newNode(t, o.Site).start()
	asked := o.askSlowly()
	p.Signal(syscall.SIGTERM)
	o.await("it says that it is stopping", func() bool { _, body := p.Get("/readyz"); return strings.Contains(body, "stopping") })
	o.answer()
	if code := p.ExitCode(); code != 0 {
		t.Errorf("exit code %d", code)
	}
	o.awaitAnswers(0, asked)
}

func TestSIGTERMHandsOverARunThatDoesNotEnd(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "")
	p := newNode(t, o.Site).start()
	asked := o.askSlowly()
	newNode(t, o.Site).start()
	p.Signal(syscall.SIGTERM)
	if code := p.ExitCode(); code != 0 {
		t.Errorf("exit code %d", code)
	}
	o.answer()
	o.awaitAnswers(0, asked)
}

// BenchmarkTakeover times from a signal to the writer until a standby holds the lease.
func BenchmarkTakeover(b *testing.B) {
	for _, name := range []string{"SIGKILL", "SIGSTOP"} {
		b.Run(name, func(b *testing.B) {
			writer, standby := newOffice(b, "").pair()
			var worst time.Duration
			for i := 0; b.Loop(); i++ {
				began := time.Now()
				writer.current().Signal(map[string]syscall.Signal{"SIGKILL": syscall.SIGKILL, "SIGSTOP": syscall.SIGSTOP}[name])
				for !leads(standby.current()) {
					if time.Sleep(20 * time.Millisecond); time.Since(began) > time.Minute {
						b.Fatal("nobody took over")
					}
				}
				worst = max(worst, time.Since(began))
				b.StopTimer()
				writer.current().Kill()
				writer.start()
				time.Sleep(time.Duration(i) * 170 * time.Millisecond % time.Second) // so that the signal meets each part of a heartbeat
				writer, standby = standby, writer
				b.StartTimer()
			}
			b.ReportMetric(b.Elapsed().Seconds()/float64(b.N), "mean-s")
			b.ReportMetric(worst.Seconds(), "worst-s")
			b.ReportMetric(0, "ns/op")
		})
	}
}
