package redis

import (
	"context"
	"time"

	"github.com/mcpack-dev/mcpack/internal/store/session"
)

// A session is the hash session:OWNER:KEY. The sorted set sessions:OWNER orders
// an owner's keys by last use.
const luaSession = luaPrelude + `
local owner, key, ttl = ARGV[1], ARGV[2], tonumber(ARGV[3])
local records, index = P .. 'session:' .. owner .. ':', P .. 'sessions:' .. owner
local function renew()
	if redis.call('PEXPIRE', records .. key, ttl) == 0 then return end
	redis.call('ZADD', index, now(), key)
	if redis.call('PTTL', index) < ttl then redis.call('PEXPIRE', index, ttl) end
end
`

const luaLoadSession = luaSession + `
local fields = redis.call('HGETALL', records .. key)
renew()
return fields
`

const luaSaveSession = luaSession + `
for i = 5, #ARGV, 2 do redis.call('HSET', records .. key, ARGV[i], ARGV[i + 1]) end
renew()
while redis.call('ZCARD', index) > tonumber(ARGV[4]) do
	redis.call('DEL', records .. redis.call('ZPOPMIN', index)[1])
end
return 1
`

// LoadSession implements [session.Store].
func (s *Store) LoadSession(ctx context.Context, owner, key string, ttl time.Duration) (map[string]string, error) {
	reply, err := s.eval(ctx, luaLoadSession, escape(owner), key, millis(ttl))
	if err != nil {
		return nil, err
	}
	pairs, err := reply.StringSlice()
	if len(pairs) == 0 {
		return nil, err
	}
	fields := make(map[string]string, len(pairs)/2)
	for i := 0; i+1 < len(pairs); i += 2 {
		fields[pairs[i]] = pairs[i+1]
	}
	return fields, nil
}

// SaveSession implements [session.Store].
func (s *Store) SaveSession(ctx context.Context, owner, key string, fields map[string]string, ttl time.Duration) error {
	args := []any{escape(owner), key, millis(ttl), session.MaxPerOwner}
	for name, value := range fields {
		args = append(args, name, value)
	}
	_, err := s.eval(ctx, luaSaveSession, args...)
	return err
}
