package doctor

import (
	"context"

	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/store"
)

func (r *Report) checkStore(ctx context.Context, cfg *config.Config, st store.Store, dirs config.Dirs) {
	place := "SQLite in " + dirs.Data
	ifAway := "free space there, make that folder writable, or set MCPACK_HOME to another"
	ifUnwritable := ifAway
	if cfg.Store != "" {
		place, ifAway = "Redis", `start it, or correct "store"; calls work without it`
		ifUnwritable = `give it more memory or disk, or point "store" at a primary that mcpack may write to`
	}
	if err := st.Ping(ctx); err != nil {
		r.add(Error, "store", place+": "+err.Error(), ifAway)
		return
	}
	if err := st.CheckWrite(ctx); err != nil {
		r.add(Error, "store", place+" cannot be written, so big results go through whole and nothing is recorded: "+err.Error(), ifUnwritable)
		return
	}
	r.add(Fine, "store", place, "")
}
