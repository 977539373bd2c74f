//go:build linux

// Package load measures the real binary against a fake Slack, a fake model that
// answers at once, and a Postgres with its default durability:
//
//	go test -run '^$' -bench . ./test/load
//	go test -run '^$' -bench . ./test/load -channels 20000 -history 1000000
//
// CPU and memory are the desk's alone. Postgres and the fakes share its machine.
package load

import (
	"flag"
	"slices"
	"testing"
	"time"

	"github.com/parleydesk/parley/test/internal/child"
)

var (
	channels = flag.Int("channels", 2000, "supplier channels, each with a counterparty and a fact of its own")
	history  = flag.Int("history", 0, "old outcomes, delivered messages and finished requests to store first, of each")
	requests = flag.Int("requests", 5000, "questions in one round of the throughput benchmark")
	inFlight = flag.Int("in-flight", 64, "questions that are unanswered at once in that benchmark")
	singles  = flag.Int("singles", 500, "questions in one round of the one-at-a-time benchmark")
	chatter  = flag.Int("muted", 30000, "messages in one round of the muted benchmark")
)

func TestMain(m *testing.M) { child.Main(m) }

// BenchmarkDesk's parts share one process, so peak memory includes the parts before.
func BenchmarkDesk(b *testing.B) {
	r := newRig(b)
	r.ask(b, min(*channels, 200), *inFlight) // opens connections, and prepares statements

	b.Run("OneAtATime", func(b *testing.B) {
		var waits []time.Duration
		for b.Loop() {
			waits = append(waits, r.ask(b, *singles, 1)...)
		}
		slices.Sort(waits)
		b.ReportMetric(milliseconds(waits[len(waits)/2]), "median-ms")
		b.ReportMetric(milliseconds(waits[(len(waits)*99+99)/100-1]), "p99-ms")
		b.ReportMetric(0, "ns/op")
	})
	b.Run("Throughput", func(b *testing.B) {
		before := r.desk.CPU()
		for b.Loop() {
			r.ask(b, *requests, *inFlight)
		}
		answers := float64(b.N * *requests)
		b.ReportMetric(answers/b.Elapsed().Seconds(), "answers/s")
		b.ReportMetric(1000*milliseconds(r.desk.CPU()-before)/answers, "cpu-µs/answer")
		b.ReportMetric(0, "ns/op")
	})
	b.Run("Muted", func(b *testing.B) {
		before := r.desk.CPU()
		for b.Loop() {
			r.talk(b, *chatter)
		}
		b.ReportMetric(1000*milliseconds(r.desk.CPU()-before)/float64(b.N**chatter), "cpu-µs/message")
		b.ReportMetric(0, "ns/op")
	})
	b.Run("Process", func(b *testing.B) {
		b.ReportMetric(milliseconds(r.ready), "ready-ms")
		b.ReportMetric(r.desk.PeakMiB(), "peak-MiB")
		b.ReportMetric(0, "ns/op")
	})
	r.verify(b)
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
