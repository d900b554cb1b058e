package sqlite

import (
	"testing"
	"testing/synctest"

	"github.com/mcpack-dev/mcpack/internal/store"
	"github.com/mcpack-dev/mcpack/internal/store/storetest"
)

func TestSuite(t *testing.T) {
	storetest.Run(t, func(t *testing.T, test func(*testing.T, storetest.Open)) {
		synctest.Test(t, func(t *testing.T) {
			dir := t.TempDir()
			test(t, func(opts store.Options) store.Store { return New(dir, opts) })
		})
	})
}
