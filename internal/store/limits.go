package store

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

// The bounds on history are for each owner, so that a busy one cannot push out
// the others'. Totals are not affected.
const (
	// PackRuns is how many of the newest runs are kept.
	PackRuns = 1000
	// MissedQueries is how many counters of missed queries are kept. The rarest
	// go first, and among those the oldest.
	MissedQueries = 1000
	// maxText keeps any ordinary URL whole, and a pasted page out of the history.
	maxText = 2048
)

// ErrTooLarge means that one result exceeds the allowance for all of them.
var ErrTooLarge = errors.New("the result is larger than the space for all stored results")

// WithDefaults fills in what opts leaves at zero.
func (opts Options) WithDefaults() Options {
	const day = 24 * time.Hour
	opts.ResultTTL = cmp.Or(opts.ResultTTL, day)
	opts.MaxResultBytes = cmp.Or(opts.MaxResultBytes, 512<<20)
	opts.Retention = cmp.Or(opts.Retention, 90*day)
	if opts.Log == nil {
		opts.Log = slog.New(slog.DiscardHandler)
	}
	return opts
}

// CheckResult returns an error for a body that could never fit.
func (opts Options) CheckResult(body []byte) error {
	if int64(len(body)) > opts.MaxResultBytes {
		return fmt.Errorf("%w (%d bytes, against %d); raise results.maxMB", ErrTooLarge, len(body), opts.MaxResultBytes)
	}
	return nil
}

// Cutoff returns the earliest time that is still within retention.
func (opts Options) Cutoff() time.Time { return time.Now().Add(-opts.Retention) }

// KeptCounters returns c as it may be kept: days before the cutoff are folded into
// the totals, and long names are cut.
func KeptCounters(c usage.Counters, cutoff time.Time) usage.Counters {
	kept, firstDay := make(usage.Counters, len(c)), usage.DayOf(cutoff)
	for key, n := range c {
		keep := n != 0
		if keep && key.Day < firstDay {
			key, keep = key.Expired()
		}
		if keep {
			key.Name = keptText(key.Name)
			kept[key] += n
		}
	}
	return kept
}

// KeptRun returns run as it may be kept.
func KeptRun(run usage.PackRun) usage.PackRun {
	run.Source, run.Title, run.Query = keptText(run.Source), keptText(run.Title), keptText(run.Query)
	if run.At.IsZero() {
		run.At = time.Now()
	}
	run.At = run.At.UTC().Truncate(time.Microsecond)
	return run
}

func keptText(s string) string { return strings.ToValidUTF8(str.Head(s, maxText), "") }
