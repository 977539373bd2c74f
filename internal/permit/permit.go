// Package permit holds the proof that a send has passed the final check.
// Only the writer mints one.
package permit

import (
	"errors"
	"sync/atomic"
	"time"
)

// Lifetime is how long after the final check a request may still be written.
const Lifetime = 10 * time.Second

// Permit binds one payload to a deadline. Copies share its single use, and the
// zero value never works.
type Permit[T any] struct {
	sealed *sealed[T]
}

type sealed[T any] struct {
	payload  T
	deadline time.Time
	spent    atomic.Bool
}

// The ways in which Open fails.
var (
	ErrInvalid = errors.New("the permit is empty or spent")
	ErrExpired = errors.New("the permit has expired")
)

// Mint seals a payload, which the caller must not change afterwards.
func Mint[T any](payload T, deadline time.Time) Permit[T] {
	return Permit[T]{&sealed[T]{payload: payload, deadline: deadline}}
}

// Open spends the permit.
func Open[T any](p Permit[T]) (payload T, deadline time.Time, err error) {
	switch {
	case p.sealed == nil || p.sealed.spent.Swap(true):
		return payload, deadline, ErrInvalid
	case Passed(p.sealed.deadline):
		return payload, deadline, ErrExpired
	}
	return p.sealed.payload, p.sealed.deadline, nil
}

// Passed consults both clocks, since the monotonic one stands still while a
// machine is suspended.
func Passed(deadline time.Time) bool {
	now := time.Now()
	return !now.Before(deadline) || !now.Round(0).Before(deadline.Round(0))
}
