package redis

import (
	"context"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/mcpack-dev/mcpack/internal/store"
)

// A record is the string record:OWNER:KEY. The sorted set records:OWNER orders
// the keys of those that expire by when they do. No record is an empty reply.
const luaRecord = luaPrelude + `
local records, index, key = P .. 'record:' .. ARGV[1] .. ':', P .. 'records:' .. ARGV[1], ARGV[2]
local value = redis.call('GET', records .. key) or ''
`

const (
	luaGetRecord  = luaRecord + `return value`
	luaTakeRecord = luaRecord + `
redis.call('DEL', records .. key)
redis.call('ZREM', index, key)
return value
`
	luaSwapRecord = luaRecord + `
if value ~= ARGV[3] then return 0 end
redis.call('SET', records .. key, ARGV[4])
redis.call('ZREM', index, key)
return 1
`
	luaPutRecord = luaRecord + `
local ttl = tonumber(ARGV[4])
redis.call('SET', records .. key, ARGV[3])
if ttl == 0 then return redis.call('ZREM', index, key) end
redis.call('PEXPIRE', records .. key, ttl)
redis.call('ZREMRANGEBYSCORE', index, '-inf', now())
redis.call('ZADD', index, now() + ttl * 1000, key)
if redis.call('PTTL', index) < ttl then redis.call('PEXPIRE', index, ttl) end
while redis.call('ZCARD', index) > tonumber(ARGV[5]) do
	redis.call('DEL', records .. redis.call('ZPOPMIN', index)[1])
end
return 1
`
)

// PutRecord implements [store.Records].
func (s *Store) PutRecord(ctx context.Context, owner, key string, value []byte, ttl time.Duration) error {
	var life int64
	if ttl != 0 {
		life = millis(ttl)
	}
	_, err := s.eval(ctx, luaPutRecord, escape(owner), key, value, life, store.ExpiringRecords)
	return err
}

// GetRecord implements [store.Records].
func (s *Store) GetRecord(ctx context.Context, owner, key string) ([]byte, error) {
	return recordOf(s.eval(ctx, luaGetRecord, escape(owner), key))
}

// TakeRecord implements [store.Records].
func (s *Store) TakeRecord(ctx context.Context, owner, key string) ([]byte, error) {
	return recordOf(s.eval(ctx, luaTakeRecord, escape(owner), key))
}

// SwapRecord implements [store.Records].
func (s *Store) SwapRecord(ctx context.Context, owner, key string, old, value []byte) (bool, error) {
	reply, err := s.eval(ctx, luaSwapRecord, escape(owner), key, old, value)
	if err != nil {
		return false, err
	}
	return reply.Bool()
}

func recordOf(reply *goredis.Cmd, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	text, err := reply.Text()
	if text == "" {
		return nil, err
	}
	return []byte(text), nil
}
