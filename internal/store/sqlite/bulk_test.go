//go:build integration

package sqlite

import (
	"testing"

	"github.com/mcpack-dev/mcpack/internal/store/storetest"
)

func TestBulk(t *testing.T) { storetest.RunBulk(t, backend) }
