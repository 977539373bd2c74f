package local_test

import (
	"testing"

	"github.com/parleydesk/parley/adapters/adaptertest"
)

func TestContract(t *testing.T) {
	adaptertest.Run(t, func(t *testing.T) adaptertest.Driver { return newDriver(t) })
}
