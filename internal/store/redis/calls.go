package redis

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/store"
	"github.com/mcpack-dev/mcpack/internal/store/activity"
)

// batchesPerScript keeps one script from holding the server for long.
const batchesPerScript = 40

// Batches of calls are in sorted sets, with their ids as scores:
//
//	calls        NEWEST:COUNT:OWNER:BODY, for everyone
//	calls:OWNER  the count of the owner's calls up to and with that batch
const luaCalls = luaPrelude + `
local all = P .. 'calls'
local function own(owner) return all .. ':' .. owner end
local function whole(n) return string.format('%.0f', n) end
local function drop(owner, id)
	redis.call('ZREMRANGEBYSCORE', all, id, id)
	redis.call('ZREMRANGEBYSCORE', own(owner), id, id)
end
`

// A batch that is there already was sent again after its reply was lost.
const luaAddCalls = luaCalls + `
local kept, cutoff, ttl = tonumber(ARGV[1]), tonumber(ARGV[2]), ARGV[3]
local id = math.max(now(), tonumber(redis.call('ZRANGE', all, -1, -1, 'WITHSCORES')[2]) or 0)
for i = 4, #ARGV do
	local count, owner = string.match(ARGV[i], '^%-?%d+:(%d+):([^:]*):')
	id = id + 1
	if redis.call('ZADD', all, 'NX', whole(id), ARGV[i]) == 1 then
		local total = (tonumber(redis.call('ZRANGE', own(owner), -1, -1)[1]) or 0) + count
		redis.call('ZADD', own(owner), whole(id), whole(total))
		redis.call('PEXPIRE', own(owner), ttl)
		while true do
			local oldest = redis.call('ZRANGE', own(owner), 0, 0, 'WITHSCORES')
			if tonumber(oldest[1]) > total - kept then break end
			drop(owner, oldest[2])
		end
	end
end
redis.call('PEXPIRE', all, ttl)
for _ = 1, 1000 do
	local oldest = redis.call('ZRANGE', all, 0, 0, 'WITHSCORES')
	local newest, owner = string.match(oldest[1] or '', '^(%-?%d+):%d+:([^:]*):')
	if not newest or tonumber(newest) >= cutoff then break end
	drop(owner, oldest[2])
end
return 1
`

// The reply is pairs of a batch and its id.
const luaReadCalls = luaCalls + `
local owner, before, after, limit = ARGV[1], '(' .. ARGV[2], '(' .. ARGV[3], ARGV[4]
local out = redis.call('ZREVRANGEBYSCORE', owner == '' and all or own(owner), before, after, 'WITHSCORES', 'LIMIT', 0, limit)
for i = 1, #out, 2 do
	if owner ~= '' then out[i] = redis.call('ZRANGEBYSCORE', all, out[i + 1], out[i + 1])[1] or '' end
	out[i + 1] = whole(tonumber(out[i + 1]))
end
return out
`

// The reply is how many batches went. It is 0 when there are no more.
const luaEraseCalls = luaCalls + `
local everyone, owner = ARGV[1] == '1', ARGV[2]
local some = redis.call('ZRANGE', everyone and all or own(owner), 0, 199, 'WITHSCORES')
for i = 1, #some, 2 do
	drop(everyone and string.match(some[i], '^%-?%d+:%d+:([^:]*):') or owner, some[i + 1])
end
return #some
`

// AddCalls implements [activity.Store].
func (s *Store) AddCalls(ctx context.Context, batches []activity.Batch) error {
	for some := range slices.Chunk(batches, batchesPerScript) {
		args := []any{activity.Kept, s.opts.Cutoff().UnixMicro(), millis(s.opts.Retention)}
		for _, b := range some {
			args = append(args, strconv.FormatInt(b.Newest, 10)+":"+strconv.Itoa(b.Count)+":"+escape(b.Owner)+":"+string(b.Body))
		}
		if _, err := s.eval(ctx, luaAddCalls, args...); err != nil {
			return err
		}
	}
	return nil
}

// Calls implements [activity.Store].
func (s *Store) Calls(ctx context.Context, w activity.Window) (batches []activity.Batch, err error) {
	for cutoff := s.opts.Cutoff().UnixMicro(); len(batches) < w.Limit; {
		asked := w.Limit - len(batches)
		reply, err := s.eval(ctx, luaReadCalls, escape(w.Owner), w.Before, w.After, asked)
		if err != nil {
			return nil, err
		}
		pairs, err := reply.StringSlice()
		if err != nil {
			return nil, err
		}
		for pair := range slices.Chunk(pairs, 2) {
			if w.Before, err = strconv.ParseInt(pair[1], 10, 64); err != nil {
				return nil, err
			}
			if b := parseBatch(w.Before, pair[0]); b.Newest >= cutoff {
				batches = append(batches, b)
			}
		}
		if len(pairs) < 2*asked {
			break
		}
	}
	return batches, nil
}

// parseBatch returns a batch of no age for a member that is not one.
func parseBatch(id int64, member string) activity.Batch {
	parts := strings.SplitN(member, ":", 4)
	if len(parts) < 4 {
		return activity.Batch{}
	}
	b := activity.Batch{ID: id, Owner: unescape(parts[2]), Body: []byte(parts[3])}
	b.Newest, _ = strconv.ParseInt(parts[0], 10, 64)
	b.Count, _ = strconv.Atoi(parts[1])
	return b
}

func (s *Store) eraseCalls(ctx context.Context, scope store.Scope) error {
	for {
		reply, err := s.eval(ctx, luaEraseCalls, scope.Everyone, escape(scope.Owner))
		if err != nil {
			return err
		}
		if erased, err := reply.Int(); erased == 0 {
			return err
		}
	}
}
