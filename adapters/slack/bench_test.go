package slack_test

import (
	"context"
	"testing"

	sdk "github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"github.com/parleydesk/parley/adapters/adaptertest"
)

// BenchmarkReceive takes a message from the socket to its acknowledgement, beside
// the SDK's own client doing no more than that. Both include the fake's work.
func BenchmarkReceive(b *testing.B) {
	run := func(b *testing.B, f *fixture, receive func()) {
		const batch = 100
		u := adaptertest.Utterance{From: f.seller, In: f.shared, Text: "The second pallet left the yard this morning, a little later than planned."}
		b.ReportAllocs()
		for i := 1; b.Loop(); i++ {
			if f.slack.Say(u); i%batch == 0 {
				for range batch {
					receive()
				}
			}
		}
	}
	b.Run("adapter", func(b *testing.B) {
		f := listening(b)
		run(b, f, func() { <-f.sink.reports })
	})
	b.Run("socketmode", func(b *testing.B) {
		f := setUp(b)
		settings := f.slack.Settings()
		client := socketmode.New(sdk.New(settings["bot_token"], sdk.OptionAppLevelToken(settings["app_token"]), sdk.OptionAPIURL(settings["api_url"])))
		go func() { _ = client.RunContext(b.Context()) }()
		for event := range client.Events {
			if event.Type == socketmode.EventTypeHello {
				break
			}
		}
		run(b, f, func() { check(b, client.Ack(*(<-client.Events).Request)) })
	})
}

func BenchmarkPost(b *testing.B) {
	f := setUp(b)
	b.ReportAllocs()
	for b.Loop() {
		out := f.hello()
		out.Marker = "m1"
		_, err := f.Post(context.Background(), allow(out))
		check(b, err)
	}
}
