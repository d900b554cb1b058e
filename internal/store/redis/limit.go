package redis

import (
	"context"
	"time"
)

// The key limit:OWNER holds the time at which the allowance is whole again, as in [store.Limiter].
const luaAllow = luaPrelude + `
local key, minute, t = P .. 'limit:' .. ARGV[1], 60000000, now()
local debt = math.max((tonumber(redis.call('GET', key)) or 0) - t, 0) + math.floor(minute / ARGV[2])
if debt > minute then return debt - minute end
redis.call('SET', key, t + debt, 'PX', math.floor(debt / 1000) + 1)
return 0
`

// Allow implements [store.Store]. When the server cannot say, this process keeps
// the limit by itself, so there is never an error.
func (s *Store) Allow(ctx context.Context, owner string, perMinute int) (time.Duration, error) {
	if perMinute <= 0 {
		return 0, nil
	}
	reply, err := s.eval(ctx, luaAllow, escape(owner), perMinute)
	if err != nil {
		return s.fallback.Allow(ctx, owner, perMinute)
	}
	micros, err := reply.Int64()
	return time.Duration(micros) * time.Microsecond, err
}
