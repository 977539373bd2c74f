package mattermost

import (
	"strconv"
	"testing"
	"time"
)

func TestCacheIsBoundedAndKeepsNothingStale(t *testing.T) {
	t.Parallel()
	c := newCache[int](3, time.Hour)
	for i := range 10 {
		c.put(strconv.Itoa(i), i, time.Now())
	}
	if last, _ := c.get("9"); last != 9 || len(c.entries) != 3 {
		t.Errorf("got %v", c.entries)
	}

	c.put("old", 1, time.Now().Add(-time.Hour))
	began := time.Now()
	c.forget("9")
	c.put("9", 9, began)
	for _, key := range []string{"old", "9"} {
		if _, ok := c.get(key); ok {
			t.Errorf("%s is still there", key)
		}
	}
}
