package mattermost_test

import (
	"testing"

	"github.com/parleydesk/parley/adapters/adaptertest"
	"github.com/parleydesk/parley/internal/fakes/mattermostfake"
)

func TestConformance(t *testing.T) {
	t.Parallel()
	adaptertest.Run(t, func(t *testing.T) adaptertest.Driver { return mattermostfake.New(t) })
}
