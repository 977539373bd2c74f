package model

import (
	"reflect"
	"testing"

	"github.com/parleydesk/parley/internal/config"
	"github.com/parleydesk/parley/internal/fakes/modelfake"
)

func TestAnswer(t *testing.T) {
	s := modelfake.New(t)
	s.Script(modelfake.Reply{Text: "Bay 9 is free.", Facts: []string{"bay"}})
	c := New(config.Model{BaseURL: s.URL, Name: "m"})
	for _, progress := range []func(string){nil, func(s string) { t.Log(s) }} {
		got, err := c.Answer(t.Context(), Prompt{Request: "which bay?", Progress: progress})
		if want := (Answer{Action: Reply, Text: "Bay 9 is free.", Facts: []string{"bay"}}); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, %#v", got, err)
		}
	}
}
