package doctor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/store"
	"github.com/mcpack-dev/mcpack/internal/store/sqlite"
)

func TestAStoreThatOnlyReadsIsAnError(t *testing.T) {
	dirs := config.Dirs{Data: t.TempDir()}
	st := sqlite.New(dirs.Data, store.Options{})
	defer st.Close()
	check := func() Finding {
		var r Report
		r.checkStore(t.Context(), config.Default(), st, dirs)
		return r.Findings[0]
	}
	if f := check(); f.Level != Fine {
		t.Errorf("a sound store: %+v", f)
	}
	// A file in the folder's place stops even root, which modes do not.
	results := filepath.Join(dirs.Data, "results")
	if err := os.Remove(results); err != nil {
		t.Fatalf("the trial left something behind: %v", err)
	}
	if err := os.WriteFile(results, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if f := check(); f.Level != Error || !strings.Contains(f.Message, "cannot be written") {
		t.Errorf("with no place for results: %+v", f)
	}
}
