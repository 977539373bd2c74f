package adaptertest

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/parleydesk/parley/adapters"
	"github.com/parleydesk/parley/internal/permit"
)

type sender func(context.Context, adapters.Permit) error

func senders(a adapters.Adapter) map[adapters.Op]sender {
	all := map[adapters.Op]sender{adapters.OpPost: func(ctx context.Context, p adapters.Permit) error {
		_, err := a.Post(ctx, p)
		return err
	}}
	if editor, ok := a.(adapters.Editor); ok {
		all[adapters.OpEdit] = editor.Edit
	}
	if reactor, ok := a.(adapters.Reactor); ok {
		all[adapters.OpReact] = reactor.React
	}
	if responder, ok := a.(adapters.Responder); ok {
		all[adapters.OpRespond], all[adapters.OpDialog] = responder.Respond, responder.OpenDialog
	}
	return all
}

var kindNames = map[adapters.ErrorKind]string{adapters.Unknown: "Unknown", adapters.Retry: "Retry", adapters.Refused: "Refused"}

// wantFailure checks an error's kind, and that neither it nor any that it wraps tells too much.
func (c *check) wantFailure(what string, err error, kind adapters.ErrorKind, private ...string) {
	c.t.Helper()
	if err == nil {
		c.errorf("%s: no error", what)
		return
	}
	if got := adapters.Classify(err).Kind; got != kind {
		c.errorf("%s: classified as %s, want %s", what, kindNames[got], kindNames[kind])
	}
	c.discreetError(what, err, private...)
}

func (c *check) discreetError(what string, err error, private ...string) {
	c.t.Helper()
	for ; err != nil; err = errors.Unwrap(err) {
		c.discreet("the error for "+what, fmt.Sprintf("%+v %#[1]v", err), private...)
	}
}

func checkPermits(c *check) {
	channel := c.shared()
	c.begin()
	ctx := c.t.Context()
	first := mint(c.short(channel, "Permitted."))
	target, err := c.probe.Post(ctx, first)
	c.must("Post", err)
	_, err = c.probe.Post(ctx, first)
	c.wantFailure("a post with a permit that was used", err, adapters.Refused)

	for op, send := range senders(c.probe.Adapter) {
		out := c.short(channel, "Not permitted.")
		out.Op, out.Target, out.Verb, out.User = op, target, adapters.Approve, c.operator.Local
		spent, other := mint(out), out
		_, _, _ = permit.Open(spent)
		if other.Op = adapters.OpPost; op == adapters.OpPost {
			other.Op = adapters.OpRespond
		}
		c.wantFailure(string(op)+" with the zero permit", send(ctx, adapters.Permit{}), adapters.Refused)
		c.wantFailure(string(op)+" with a spent permit", send(ctx, spent), adapters.Refused)
		c.wantFailure(string(op)+" with another operation's permit", send(ctx, mint(other)), adapters.Refused)
		c.wantFailure(string(op)+" with an expired permit", send(ctx, permit.Mint(out, time.Now())), adapters.Retry)

		// This is how a deadline looks that passes once the permit is redeemed.
		late, cancel := context.WithDeadline(ctx, time.Now())
		if send(late, mint(out)) == nil {
			c.errorf("%s succeeds after its context has ended", op)
		}
		cancel()
	}
	posts := c.visible(c.driver, channel, target, c.send(c.short(channel, "Permitted too.")))
	if len(posts) != 2 || len(posts[0].Earlier)+len(posts[0].Buttons) > 0 {
		c.errorf("something was sent without a valid permit: %+v", posts)
	}
}

func checkFailures(c *check) {
	faulter, channel := needDriver[Faulter](c, "the classification of failures"), c.shared()
	c.begin()
	const text = "A confidential remark."
	for _, f := range []struct {
		what  string
		fault Fault
		kind  adapters.ErrorKind
	}{
		{"a lost reply", LostReply, adapters.Unknown},
		{"a lost request", LostRequest, adapters.Unknown}, // from here the two look alike
		{"a server error", ServerError, adapters.Unknown},
		{"a refusal", Forbidden, adapters.Refused},
		{"a rate limit", RateLimited, adapters.Retry},
	} {
		c.until("the adapter is connected", func() bool { return c.probe.heard().up })
		before := faulter.Attempts(channel)
		faulter.FailPosts(channel, f.fault)
		c.pace()
		_, err := c.probe.Post(c.t.Context(), mint(c.short(channel, text)))
		c.wantFailure(f.what, err, f.kind, channel.Local, text)
		if wait := adapters.Classify(err).RetryAfter; f.fault == RateLimited && wait < time.Second {
			c.errorf("the platform asked for a wait of 1s, and RetryAfter is %v", wait)
		}
		if n := faulter.Attempts(channel) - before; n != 1 {
			c.errorf("%s: one Post made %d attempts", f.what, n)
		}
	}
}

func checkMarkers(c *check) {
	lasting := c.can.LastingMarkers && has[adapters.Historian](c)
	if !lasting && c.can.Dedupe == 0 {
		c.skip("reconciling", "the adapter has neither lasting markers nor Dedupe, so an operator decides")
	}
	channel := c.shared()
	c.begin()
	out := c.short(channel, "Marked.")
	id := c.send(out)
	if c.can.Dedupe > 0 {
		if again := c.send(out); again != id {
			c.errorf("Dedupe is set, but a repeated marker made post %s after %s", again, id)
		}
	}
	if c.visible(c.driver, channel, id); !lasting {
		return
	}
	messages, _, err := c.probe.Adapter.(adapters.Historian).History(c.t.Context(), out.To, time.Time{}, 10)
	c.must("History", err)
	for _, m := range messages {
		if m.ID == id && m.Marker == out.Marker {
			return
		}
	}
	c.errorf("LastingMarkers is set, but History lacks the marker %s: %+v", out.Marker, messages)
}
