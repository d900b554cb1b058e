package redis

import (
	"context"
	"crypto/rand"
	"slices"
	"strconv"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

// A result is the hash result:OWNER:ID, with its size and its numbered chunks.
// It is filled under another name, and renamed once it is whole.
const (
	// chunkSize keeps each command well within the timeout, and lets others run in between.
	chunkSize = 512 << 10
	// uploadTTL clears away a result whose writer died.
	uploadTTL = time.Minute
)

const luaPutChunk = `
redis.call('HSET', ARGV[1], ARGV[2], ARGV[3])
return redis.call('PEXPIRE', ARGV[1], ARGV[4])
`

// Beside the results are their sizes with a total, their order, and their expiry.
const luaCommitResult = luaPrelude + `
local upload, key, chunks, size, ttl, allowance = ARGV[1], ARGV[2], tonumber(ARGV[3]), ARGV[4], ARGV[5], tonumber(ARGV[6])
local sizes, order, expiry, t = P .. 'results:sizes', P .. 'results:order', P .. 'results:expiry', now()
if redis.call('HLEN', upload) ~= chunks then
	return redis.error_reply('ERR part of the result was lost while it was being stored')
end
local function drop(old)
	redis.call('UNLINK', old)
	redis.call('HINCRBY', sizes, 'total', 0 - (redis.call('HGET', sizes, old) or 0))
	redis.call('HDEL', sizes, old)
	redis.call('ZREM', order, old)
	redis.call('ZREM', expiry, old)
end
drop(key)
for _, old in ipairs(redis.call('ZRANGEBYSCORE', expiry, '-inf', t)) do drop(old) end
while redis.call('HGET', sizes, 'total') + size > allowance do
	local oldest = redis.call('ZRANGE', order, 0, 0)[1]
	if oldest then drop(oldest) else redis.call('HSET', sizes, 'total', 0) end
end
redis.call('HSET', upload, 'size', size)
redis.call('RENAME', upload, key)
redis.call('PEXPIRE', key, ttl)
redis.call('HSET', sizes, key, size)
redis.call('HINCRBY', sizes, 'total', size)
redis.call('ZADD', order, t, key)
redis.call('ZADD', expiry, t + ttl * 1000, key)
return 1
`

func resultKey(owner, id string) string { return prefix + "result:" + escape(owner) + ":" + id }

// PutResult implements [store.Store].
func (s *Store) PutResult(ctx context.Context, owner, id string, body []byte) error {
	if err := s.opts.CheckResult(body); err != nil {
		return err
	}
	upload, chunks := prefix+"upload:"+rand.Text(), 0
	var err error
	for chunk := range slices.Chunk(body, chunkSize) {
		if _, err = s.eval(ctx, luaPutChunk, upload, chunks, chunk, millis(uploadTTL)); err != nil {
			break
		}
		chunks++
	}
	if err == nil {
		_, err = s.eval(ctx, luaCommitResult, upload, resultKey(owner, id), chunks, len(body), millis(s.opts.ResultTTL), s.opts.MaxResultBytes)
	}
	if err != nil && !ended(ctx) { // a server that ran out of memory needs it back now
		_ = s.link.do(ctx, func(ctx context.Context, c *goredis.Client) error { return c.Unlink(ctx, upload).Err() })
	}
	return err
}

// GetResult implements [store.Store].
func (s *Store) GetResult(ctx context.Context, owner, id string) ([]byte, bool, error) {
	var body []byte
	for i := 0; ; i++ {
		var fields []any
		err := s.link.do(ctx, func(ctx context.Context, c *goredis.Client) (err error) {
			fields, err = c.HMGet(ctx, resultKey(owner, id), "size", strconv.Itoa(i)).Result()
			return err
		})
		if err != nil {
			return nil, false, err
		}
		sizeText, _ := fields[0].(string)
		chunk, _ := fields[1].(string)
		size, err := strconv.Atoi(sizeText)
		if err != nil || chunk == "" && size != 0 { // it may also expire between two chunks
			return nil, false, nil
		}
		if body == nil {
			body = make([]byte, 0, max(size, 0))
		}
		if body = append(body, chunk...); len(body) >= size {
			return body, true, nil
		}
	}
}
