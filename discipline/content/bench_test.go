package content_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/parleydesk/parley/discipline"
	"github.com/parleydesk/parley/discipline/content"
)

// crowd makes a policy with terms for each counterparty, and five facts for each.
func crowd(counterparties, terms int) (*discipline.Policy, []content.Fact) {
	r := rand.New(rand.NewPCG(1, 2))
	word := func() string {
		var b strings.Builder
		for range 3 + r.IntN(2) {
			b.WriteString(pick(r, strings.Fields("ka to ri mel van dor us pe lin tra so wen ab ex or qui")))
		}
		return b.String()
	}
	policy := testPolicy()
	var facts []content.Fact
	for i := range counterparties {
		id, party := fmt.Sprint("supplier-", i), discipline.Counterparty{Names: []string{word() + " " + word() + " Ltd"}}
		for range terms {
			// Terms that start with everyday words are the hard case for the matcher.
			party.ProtectedTerms = append(party.ProtectedTerms, pick(r, []string{"", "Project ", "Delivery ", "The warehouse ", "Order "})+word())
		}
		policy.Counterparties[id] = party
		facts = append(facts, content.Fact{Counterparty: id, Kind: "price", Share: true, Text: fmt.Sprintf("The agreed rate is $%d.%02d per unit.", 100+r.IntN(9000), 1+r.IntN(99))})
		for range 4 {
			facts = append(facts, content.Fact{Counterparty: id, Kind: "schedule", Share: true, Text: fmt.Sprintf("PO %d for %d pumps is due on %d May.", r.IntN(1e6), r.IntN(900), 1+r.IntN(28))})
		}
	}
	return policy, facts
}

func buildCrowd(policy *discipline.Policy, facts []content.Fact) *content.Checker {
	builder := content.NewBuilder(policy, []string{deskSecret, "another-synthetic-secret", "a-third-synthetic-secret"})
	for _, f := range facts {
		builder.Add(f)
	}
	return builder.Build()
}

// BenchmarkCheck checks replies that pass, so that every rule reads all of them,
// against 10,000 counterparties and 100,000 protected terms.
func BenchmarkCheck(b *testing.B) {
	checker := buildCrowd(crowd(10_000, 10))
	_, record := testDesk(b)
	for _, language := range []struct{ name, text, facts string }{
		{"en", "Thanks for your message. The order is 36 pumps on 3 pallets, delivered to gate 7. Delivery is on June 12th. " +
			"The warehouse is open on weekdays from 8 am to 4:30 pm. Could you send me the packing list and the tracking number? ", "load deliv hours"},
		{"ja", "ご連絡ありがとうございます。ご注文はポンプ36台です。納品日は6月12日です。倉庫の営業時間は平日8時から16時30分までです。追跡番号を教えていただけますか。", "j-load j-deliv j-hours"},
	} {
		for _, size := range []int{1, 4, 16} {
			reply := content.Reply{Text: strings.Repeat(language.text, size<<10/len(language.text)+1), Counterparty: "kestrel"}
			for _, id := range strings.Fields(language.facts) {
				reply.Cited = append(reply.Cited, record[id])
			}
			run := func(name string, check func(content.Reply) content.Result) {
				b.Run(fmt.Sprintf("%s/%s/%dKB", name, language.name, size), func(b *testing.B) {
					b.SetBytes(int64(len(reply.Text)))
					b.ReportAllocs()
					for b.Loop() {
						if got := check(reply); got.Verdict != content.Send {
							b.Fatal(got)
						}
					}
				})
			}
			if run("all", checker.Check); size == 1 {
				run("blocks", checker.Blocks)
			}
		}
	}
}

// BenchmarkBuild indexes 20,000 counterparties, 100,000 protected terms and 100,000 facts.
func BenchmarkBuild(b *testing.B) {
	policy, facts := crowd(20_000, 5)
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / (1 << 20)
	}
	before := heap()
	var checker *content.Checker
	for b.Loop() {
		checker = buildCrowd(policy, facts)
	}
	b.ReportMetric(heap()-before, "MB-kept")
	runtime.KeepAlive(checker)
	runtime.KeepAlive(facts)
}
