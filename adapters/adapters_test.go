package adapters_test

import (
	"context"
	"flag"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/parleydesk/parley/adapters"
	"github.com/parleydesk/parley/internal/permit"
)

// TestMain seeds the property test; -rapid.seed picks another seed.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "7"); err != nil {
		panic(err)
	}
	m.Run()
}

func TestAPermitWorksOnceForItsOwnOperationInTime(t *testing.T) {
	sent := 0
	redeem := func(p adapters.Permit, op adapters.Op) error {
		return adapters.Redeem(t.Context(), p, op, func(context.Context, adapters.Outgoing) error { sent++; return nil })
	}
	mint := func(life time.Duration) adapters.Permit {
		return permit.Mint(adapters.Outgoing{Op: adapters.OpPost}, time.Now().Add(life))
	}
	spent := mint(time.Hour)
	if err := redeem(spent, adapters.OpPost); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		permit adapters.Permit
		op     adapters.Op
		kind   adapters.ErrorKind
	}{
		"zero":    {adapters.Permit{}, adapters.OpPost, adapters.Refused},
		"spent":   {spent, adapters.OpPost, adapters.Refused},
		"another": {mint(time.Hour), adapters.OpEdit, adapters.Refused},
		"expired": {mint(-time.Second), adapters.OpPost, adapters.Retry},
	} {
		if err := redeem(c.permit, c.op); adapters.Classify(err).Kind != c.kind || sent != 1 {
			t.Errorf("%s: %v, after %d sends", name, err, sent)
		}
	}
}

// lapsed is a context whose timer has not fired yet, as in a process that has just woken.
type lapsed struct{ context.Context }

func (lapsed) Deadline() (time.Time, bool) { return time.Now().Add(-time.Second), true }

func TestTheClientSaysWhetherARequestCanHaveArrived(t *testing.T) {
	var arrived atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, err := io.ReadAll(r.Body); err == nil && string(body) == "text" {
			arrived.Add(1)
		}
		if r.URL.Path == "/drop" {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(http.StatusNoContent)
	}))
	client := adapters.NewHTTPClient()
	post := func(ctx context.Context, path string) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, server.URL+path, strings.NewReader("text"))
		if err != nil {
			t.Fatal(err)
		}
		response, err := client.Do(request)
		if err == nil {
			err = response.Body.Close()
		}
		return err
	}
	if err := post(t.Context(), "/"); err != nil { // leaves an open connection, which needs no dial
		t.Fatal(err)
	}
	if err := post(lapsed{t.Context()}, "/"); err == nil || arrived.Load() != 1 {
		t.Errorf("past the deadline: %v, and %d arrived", err, arrived.Load())
	}
	if err := post(t.Context(), "/drop"); err == nil || adapters.Classify(err).Kind != adapters.Unknown || arrived.Load() != 2 {
		t.Errorf("with its reply lost: %v, and %d arrived", err, arrived.Load())
	}
	server.Close()
	if err := post(t.Context(), "/"); adapters.Classify(err).Kind != adapters.Retry {
		t.Errorf("with no server: %v", err)
	}
}

func TestSplitLosesNothingAndKeepsToTheLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.SampledFrom([]rune("ab \n。日e\u0301👍\U0001f3fd\u200d"))).Draw(t, "text")
		limit := rapid.IntRange(1, 30).Draw(t, "limit")
		pieces := adapters.Split(text, limit, func(rune) int { return 1 })
		for _, piece := range pieces {
			if n := utf8.RuneCountInString(piece); n == 0 || n > limit || !utf8.ValidString(piece) {
				t.Fatalf("piece %q", piece)
			}
		}
		if strings.Join(pieces, "") != text {
			t.Fatalf("pieces %q", pieces)
		}
	})
}
