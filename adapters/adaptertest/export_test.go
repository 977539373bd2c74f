package adaptertest

import (
	"sync"
	"testing"
	"time"
)

// RunOnly is Run for some checks, or with none named for all. It returns the report.
func RunOnly(t *testing.T, newDriver func(*testing.T) Driver, checks ...string) string {
	s := &suite{newDriver: newDriver, linger: linger, only: known(t, checks)}
	s.run(t)
	return s.report()
}

// Failures runs some checks, and returns what each found in place of failing the test.
func Failures(t *testing.T, newDriver func(*testing.T) Driver, checks ...string) (found map[string]string, report string) {
	var mu sync.Mutex
	found = map[string]string{}
	s := &suite{newDriver: newDriver, linger: time.Second, only: known(t, checks), intercept: func(check, failure string) {
		mu.Lock()
		defer mu.Unlock()
		found[check] += failure + "\n"
	}}
	s.run(t)
	return found, s.report()
}

// known keeps a misspelt name from selecting nothing.
func known(t *testing.T, checks []string) []string {
	all := map[string]bool{}
	for _, g := range groups {
		for name := range g.checks {
			all[g.name+"/"+name] = true
		}
	}
	for _, name := range checks {
		if !all[name] {
			t.Fatalf("there is no check %s", name)
		}
	}
	return checks
}
