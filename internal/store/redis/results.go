package redis

import (
	"context"
	"crypto/rand"
	"slices"
	"strconv"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/mcpack-dev/mcpack/internal/store"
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
// Room is made by the rule of [store.Evictions], and the reply is 0 if there is none.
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
if redis.call('HGET', sizes, 'total') + size > allowance then
	local function ownerOf(name) return string.match(name, '^[^:]*', #P + #'result:' + 1) end
	local newcomer, total, owners, doomed = ownerOf(key), tonumber(size), 1, {}
	local used, queues = {[newcomer] = total}, {[newcomer] = {}}
	for _, old in ipairs(redis.call('ZREVRANGE', order, 0, -1)) do
		local owner, n = ownerOf(old), tonumber(redis.call('HGET', sizes, old) or 0)
		if not used[owner] then used[owner], queues[owner], owners = 0, {}, owners + 1 end
		used[owner], total = used[owner] + n, total + n
		table.insert(queues[owner], {old, n})
	end
	redis.call('HSET', sizes, 'total', total - size)
	local share = math.floor(allowance / owners)
	while total > allowance do
		local victim, most = newcomer, share
		if used[victim] <= share or #queues[victim] == 0 then
			for owner, n in pairs(used) do
				if owner ~= newcomer and n > most then victim, most = owner, n end
			end
		end
		local oldest = table.remove(queues[victim])
		if not oldest then return 0 end
		table.insert(doomed, oldest[1])
		used[victim], total = used[victim] - oldest[2], total - oldest[2]
	end
	for _, old in ipairs(doomed) do drop(old) end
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
		err = s.commitResult(ctx, upload, resultKey(owner, id), chunks, len(body))
	}
	if err != nil && !ended(ctx) { // a server that ran out of memory needs it back now
		_ = s.link.do(ctx, func(ctx context.Context, c *goredis.Client) error { return c.Unlink(ctx, upload).Err() })
	}
	return err
}

func (s *Store) commitResult(ctx context.Context, upload, key string, chunks, size int) error {
	reply, err := s.eval(ctx, luaCommitResult, upload, key, chunks, size, millis(s.opts.ResultTTL), s.opts.MaxResultBytes)
	if err == nil && reply.Val() == int64(0) {
		return store.ErrNoRoom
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
