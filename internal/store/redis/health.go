package redis

import (
	"context"
	"errors"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/mcpack-dev/mcpack/internal/store/health"
)

// The pause before a gateway announces itself again doubles from the first to the last.
const firstPause, lastPause = 250 * time.Millisecond, 30 * time.Second

// The hash "health" has each gateway's report by its id. A gateway subscribes to
// the channel health:ID, on which nothing is sent: the server counts it as a
// subscriber for just as long as its connection lasts.
const luaHealth = luaPrelude + `
local board, alive = P .. 'health', {}
if ARGV[1] then redis.call('HSET', board, ARGV[1], ARGV[2]) end
for _, id in ipairs(redis.call('HKEYS', board)) do
	if redis.call('PUBSUB', 'NUMSUB', board .. ':' .. id)[2] == 0 then
		redis.pcall('HDEL', board, id)
	elseif not ARGV[1] then
		alive[#alive + 1] = redis.call('HGET', board, id)
	end
end
return alive
`

var _ health.Board = (*Store)(nil)

// Reports implements [health.Board].
func (s *Store) Reports(ctx context.Context) (reports [][]byte, err error) {
	reply, err := s.eval(ctx, luaHealth)
	if err != nil {
		return nil, err
	}
	texts, err := reply.StringSlice()
	for _, text := range texts {
		reports = append(reports, []byte(text))
	}
	return reports, err
}

// Announce implements [health.Board].
func (s *Store) Announce(ctx context.Context, id string, reports <-chan []byte) {
	var latest []byte
	warned := false
	for pause := firstPause; ; pause = min(2*pause, lastPause) {
		start := time.Now()
		err := s.announce(ctx, id, &latest, reports)
		if refusal, refused := errors.AsType[goredis.Error](err); refused && !warned && goredis.HasErrorPrefix(refusal, "NOPERM") {
			warned = true
			s.opts.Log.Warn("other machines cannot see this gateway's health; allow its Redis user +subscribe +pubsub &"+prefix+"*", "error", s.link.redact(err))
		}
		if time.Since(start) > lastPause {
			pause = firstPause
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

// announce goes on for as long as one connection does.
func (s *Store) announce(ctx context.Context, id string, latest *[]byte, reports <-chan []byte) error {
	subscription := s.link.client().Subscribe(ctx, prefix+"health:"+id)
	defer subscription.Close()
	if _, err := subscription.ReceiveTimeout(ctx, s.link.timeout); err != nil {
		return err
	}
	lost := make(chan error, 1)
	go func() {
		_, err := subscription.Receive(ctx)
		lost <- err
	}()
	for {
		if *latest != nil {
			if _, err := s.eval(ctx, luaHealth, id, *latest); err != nil {
				return err
			}
		}
		select {
		case *latest = <-reports:
		case err := <-lost:
			return err
		case <-ctx.Done():
			return nil
		}
	}
}
