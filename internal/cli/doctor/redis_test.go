//go:build integration

package doctor

import (
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/store"
	"github.com/mcpack-dev/mcpack/internal/store/redis"
	"github.com/mcpack-dev/mcpack/internal/store/redis/redistest"
)

func TestARedisThatRefusesWritesIsAnError(t *testing.T) {
	for refusal, args := range map[string][]string{"": nil, "OOM": {"--maxmemory", "1"}, "NOREPLICAS": {"--min-replicas-to-write", "1"}} {
		cfg := &config.Config{Store: redistest.Start(t, args...).URL}
		st, err := redis.New(cfg.Store, store.Options{})
		if err != nil {
			t.Fatal(err)
		}
		var r Report
		r.checkStore(t.Context(), cfg, st, config.Dirs{})
		if f := r.Findings[0]; (f.Level == Fine) != (refusal == "") || !strings.Contains(f.Message, refusal) {
			t.Errorf("with %v: %+v", args, f)
		}
		st.Close()
	}
}
