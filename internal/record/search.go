package record

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	maxQuery   = 16 << 10 // bytes read of a query
	maxCounted = 128      // of its terms looked up
	maxScored  = 32       // of those, the rarest
	common     = 1000     // facts; a term's count stops here
	fewFacts   = 50       // in more than these, a long number is a year or a quantity, not a reference
)

// Both queries are planned for their own arguments, since scopes differ in size a
// thousandfold, and are kept out of the statement cache.
const planAfresh = pgx.QueryExecModeDescribeExec

type counted struct {
	term
	facts int
}

func (t counted) identifies() bool { return t.code && t.facts <= fewFacts }

// Search ranks a scope's unexpired facts by the query's terms that they hold, a
// rarer term weighing more, and gives the best within a budget of tokens.
func (s *Store) Search(ctx context.Context, scope Scope, query string, today time.Time, tokens int) ([]Fact, error) {
	present, err := s.count(ctx, scope, query, today)
	if err != nil || len(present) == 0 {
		return nil, err
	}
	// An order number says what is meant, which saves ranking every fact with a common word.
	precise := slices.ContainsFunc(present, counted.identifies)
	var wanted []int32
	var score []string
	for _, t := range present {
		if !precise || t.facts < common {
			wanted = append(wanted, t.hash)
		}
		weight := 100 * math.Log(1+2*common/float64(t.facts))
		if t.identifies() {
			weight *= 3 // more than a few chance words together
		}
		score = append(score, fmt.Sprintf(`(%d = ANY(terms))::int * %d`, t.hash, int(weight)))
	}
	filter, args := scope.filter(today)
	clauses := fmt.Sprintf(`WHERE %s AND terms && $%d ORDER BY %s DESC, cardinality(terms), rev LIMIT %d`,
		filter, len(args)+1, strings.Join(score, " + "), tooMany(tokens))
	facts, err := collect(ctx, s.db, clauses, slices.Concat([]any{planAfresh}, args, []any{wanted})...)
	return within(facts, tokens), err
}

// count gives the query's terms that occur in the scope, rarest first.
func (s *Store) count(ctx context.Context, scope Scope, query string, today time.Time) ([]counted, error) {
	var codes, words []term
	for _, t := range terms(query[:min(len(query), maxQuery)]) {
		if t.code {
			codes = append(codes, t)
		} else {
			words = append(words, t)
		}
	}
	asked := slices.Concat(codes, words)
	asked = asked[:min(len(asked), maxCounted)]

	filter, args := scope.filter(today)
	sql := fmt.Sprintf(`SELECT (SELECT count(*) FROM (SELECT FROM facts WHERE %s AND terms @> ARRAY[term] LIMIT %d) found)
		FROM unnest($%d::integer[]) WITH ORDINALITY asked (term, n) ORDER BY n`, filter, common, len(args)+1)
	rows, _ := s.db.Query(ctx, sql, slices.Concat([]any{planAfresh}, args, []any{hashes(asked)})...)
	counts, err := pgx.CollectRows(rows, pgx.RowTo[int])
	if err != nil {
		return nil, fmt.Errorf("search the record: %w", err)
	}
	var present []counted
	for i, n := range counts {
		if n > 0 {
			present = append(present, counted{asked[i], n})
		}
	}
	slices.SortStableFunc(present, func(a, b counted) int { return cmp.Compare(a.facts, b.facts) })
	return present[:min(len(present), maxScored)], nil
}
