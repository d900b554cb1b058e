package redis

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/mcpack-dev/mcpack/internal/store"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

// writerTTL is how long an outage may last without a batch counting twice.
const writerTTL = 7 * 24 * time.Hour

// A writer numbers this process's batches of usage, and the server ignores a
// number that it has seen. A batch that got no reply may have been counted, so
// the caller must not send it again among newer counts: the writer holds on to
// it, and sends it under the same number when the server is back.
type writer struct {
	mu      sync.Mutex
	id      string
	number  int64
	inDoubt []any
}

// Each entry of a batch is five arguments: kind, owner, day, field or member, and number.
const luaAddUsage = luaUsage + `
local writer = P .. 'writer:' .. ARGV[1]
if (tonumber(redis.call('GET', writer)) or 0) >= tonumber(ARGV[2]) then return 0 end
redis.call('SET', writer, ARGV[2], 'PX', ARGV[3])
local retention, limits, sets, days = ARGV[4], {missed = ARGV[5], packs = ARGV[6]}, {}, {}
for i = 7, #ARGV, 5 do
	local kind, owner, day, name, n = unpack(ARGV, i, i + 4)
	if not days[owner .. ':' .. day] then
		days[owner .. ':' .. day] = true
		redis.call('SADD', P .. 'owners', owner)
		redis.call('ZADD', key('days', owner), day, day)
	end
	if kind == 'usage' then
		redis.call('HINCRBY', dayKey(owner, day), name, n)
	else
		redis.call('ZINCRBY', key(kind, owner), n, name)
		sets[key(kind, owner)] = limits[kind]
	end
end
for set, limit in pairs(sets) do
	redis.call('ZREMRANGEBYRANK', set, 0, -1 - limit)
	redis.call('PEXPIRE', set, retention)
end
return 1
`

// AddUsage implements [usage.Sink]. A batch counts once even if its reply is lost.
func (s *Store) AddUsage(ctx context.Context, c usage.Counters) error {
	if len(c) == 0 {
		return nil
	}
	return s.write(ctx, s.entries(c))
}

// RecordPack implements [store.Store].
func (s *Store) RecordPack(ctx context.Context, run usage.PackRun) error {
	run = store.KeptRun(run)
	entries := s.entries(run.Counters())
	if !run.At.Before(s.opts.Cutoff()) {
		member, err := json.Marshal(storedRun{run, rand.Text()[:8]})
		if err != nil {
			return err
		}
		entries = append(entries, "packs", escape(run.Owner), int(usage.DayOf(run.At)), member, run.At.UnixMicro())
	}
	return s.write(ctx, entries)
}

// A storedRun has a nonce so that two equal runs are two members of a set.
type storedRun struct {
	usage.PackRun
	Nonce string `json:"nonce"`
}

func (s *Store) entries(c usage.Counters) (entries []any) {
	for k, n := range store.KeptCounters(c, s.opts.Cutoff()) {
		kind, name := "usage", escape(k.Role)+":"+escape(string(k.Metric))+":"+k.Name
		if k.Metric == usage.MissedQuery {
			// Members of equal score sort by their text, so the padded day puts the oldest first.
			kind, name = "missed", fmt.Sprintf("%07d:%s", k.Day, name)
		}
		entries = append(entries, kind, escape(k.Owner), int(k.Day), name, n)
	}
	return entries
}

func (s *Store) write(ctx context.Context, entries []any) error {
	if err := s.tidyIfDue(ctx); err != nil {
		return err
	}
	w := &s.writer
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := errors.Join(ctx.Err(), s.resend(ctx)); err != nil {
		return err
	}
	if w.id == "" {
		w.id = rand.Text()
	}
	w.number++
	batch := append([]any{w.id, w.number, millis(writerTTL), millis(s.opts.Retention + 24*time.Hour), store.MissedQueries, store.PackRuns}, entries...)
	// Giving up on the reply early would only add doubt.
	_, err := s.eval(context.WithoutCancel(ctx), luaAddUsage, batch...)
	if op, ok := errors.AsType[*net.OpError](err); errors.Is(err, errNoReply) && (!ok || op.Op != "dial") {
		w.inDoubt = batch
		return nil
	}
	return err
}

// settle sends the batch in doubt, if there is one.
func (s *Store) settle(ctx context.Context) error {
	s.writer.mu.Lock()
	defer s.writer.mu.Unlock()
	return s.resend(ctx)
}

func (s *Store) resend(ctx context.Context) error {
	if s.writer.inDoubt == nil {
		return nil
	}
	if _, err := s.eval(ctx, luaAddUsage, s.writer.inDoubt...); err != nil {
		return fmt.Errorf("some usage may not be recorded yet: %w", err)
	}
	s.writer.inDoubt = nil
	return nil
}
