package cli

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mcpack-dev/mcpack/internal/testkit/testserver"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"mcpack": func() { os.Exit(Main()) }, testserver.Name: testserver.Main})
}
