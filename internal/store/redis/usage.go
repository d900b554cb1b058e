package redis

import (
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/mcpack-dev/mcpack/internal/store"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

const (
	// tidyEvery trades how long expired history stays on the server against passes over all owners.
	tidyEvery = 10 * time.Minute
	// ownersPerTidy keeps one script from holding the server for long.
	ownersPerTidy = 20
)

// The set "owners" names everyone with usage. Each of them has:
//
//	usage:OWNER:DAY  a hash of ROLE:METRIC:NAME to a count
//	days:OWNER       the days in use, sorted
//	missed:OWNER     DAY:ROLE:METRIC:QUERY, sorted by count
//	packs:OWNER      runs as JSON, sorted by time
const luaUsage = luaPrelude + `
local function key(kind, owner) return P .. kind .. ':' .. owner end
local function dayKey(owner, day) return key('usage', owner) .. ':' .. day end
`

// The reply is pairs of DAY:ROLE:METRIC:NAME and a count.
const luaReadUsage = luaUsage + `
local owner = ARGV[1]
local out = redis.call('ZRANGE', key('missed', owner), 0, -1, 'WITHSCORES')
for _, day in ipairs(redis.call('ZRANGE', key('days', owner), 0, -1)) do
	for i, value in ipairs(redis.call('HGETALL', dayKey(owner, day))) do
		out[#out + 1] = i % 2 == 1 and day .. ':' .. value or value
	end
end
return out
`

const luaReset = luaUsage + `
local owner = ARGV[1]
for _, day in ipairs(redis.call('ZRANGE', key('days', owner), 0, -1)) do redis.call('DEL', dayKey(owner, day)) end
redis.call('DEL', key('days', owner), key('missed', owner), key('packs', owner))
return redis.call('SREM', P .. 'owners', owner)
`

// luaTidy does what [usage.Key.Expired] says.
const luaTidy = luaUsage + `
local firstDay, cutoff = ARGV[1], ARGV[2]
for i = 3, #ARGV do
	local owner = ARGV[i]
	local old = redis.call('ZRANGEBYSCORE', key('days', owner), '(0', '(' .. firstDay)
	for _, day in ipairs(old) do
		redis.call('ZADD', key('days', owner), 0, 0)
		local counts = redis.call('HGETALL', dayKey(owner, day))
		for j = 1, #counts, 2 do redis.call('HINCRBY', dayKey(owner, 0), counts[j], counts[j + 1]) end
		redis.call('DEL', dayKey(owner, day))
		redis.call('ZREM', key('days', owner), day)
	end
	if #old > 0 then
		for _, query in ipairs(redis.call('ZRANGE', key('missed', owner), 0, -1)) do
			if tonumber(string.match(query, '^%d+')) < tonumber(firstDay) then redis.call('ZREM', key('missed', owner), query) end
		end
	end
	redis.call('ZREMRANGEBYSCORE', key('packs', owner), '-inf', '(' .. cutoff)
end
return 1
`

// owners maps the owners in scope to their escaped names.
func (s *Store) owners(ctx context.Context, scope store.Scope) (map[string]string, error) {
	if !scope.Everyone {
		return map[string]string{scope.Owner: escape(scope.Owner)}, nil
	}
	owners := map[string]string{}
	return owners, s.link.do(ctx, func(ctx context.Context, c *goredis.Client) error {
		names, err := c.SMembers(ctx, prefix+"owners").Result()
		for _, name := range names {
			owners[unescape(name)] = name
		}
		return err
	})
}

func unescape(part string) string {
	text, _ := url.QueryUnescape(part)
	return text
}

// Usage implements [store.Store].
func (s *Store) Usage(ctx context.Context, scope store.Scope) (usage.Counters, error) {
	owners, err := s.owners(ctx, scope)
	if err != nil {
		return nil, err
	}
	c := usage.Counters{}
	for owner, name := range owners {
		reply, err := s.eval(ctx, luaReadUsage, name)
		if err != nil {
			return nil, err
		}
		pairs, err := reply.StringSlice()
		if err != nil {
			return nil, err
		}
		for pair := range slices.Chunk(pairs, 2) {
			if parts := strings.SplitN(pair[0], ":", 4); len(parts) == 4 {
				day, _ := strconv.ParseInt(parts[0], 10, 32)
				n, _ := strconv.ParseInt(pair[1], 10, 64)
				c[usage.Key{Day: usage.Day(day), Owner: owner, Role: unescape(parts[1]), Metric: usage.Metric(unescape(parts[2])), Name: parts[3]}] += n
			}
		}
	}
	return store.KeptCounters(c, s.opts.Cutoff()), nil
}

// RecentPacks implements [store.Store].
func (s *Store) RecentPacks(ctx context.Context, scope store.Scope, limit int) ([]usage.PackRun, error) {
	owners, err := s.owners(ctx, scope)
	if err != nil {
		return nil, err
	}
	runs, cutoff := []usage.PackRun{}, s.opts.Cutoff()
	if limit <= 0 {
		return runs, nil
	}
	for owner, name := range owners {
		var members []string
		err := s.link.do(ctx, func(ctx context.Context, c *goredis.Client) (err error) {
			members, err = c.ZRangeArgs(ctx, goredis.ZRangeArgs{Key: prefix + "packs:" + name, Start: 0, Stop: limit - 1, Rev: true}).Result()
			return err
		})
		if err != nil {
			return nil, err
		}
		for _, member := range members {
			if run := (usage.PackRun{Owner: owner}); json.Unmarshal([]byte(member), &run) == nil && !run.At.Before(cutoff) {
				runs = append(runs, run)
			}
		}
		slices.SortStableFunc(runs, func(a, b usage.PackRun) int { return b.At.Compare(a.At) })
		runs = runs[:min(len(runs), limit)]
	}
	return runs, nil
}

// ResetUsage implements [store.Store].
func (s *Store) ResetUsage(ctx context.Context, scope store.Scope) error {
	if err := s.settle(ctx); err != nil { // or it could arrive after the reset
		return err
	}
	owners, err := s.owners(ctx, scope)
	if err != nil {
		return err
	}
	for _, name := range owners {
		if _, err := s.eval(ctx, luaReset, name); err != nil {
			return err
		}
	}
	return s.eraseCalls(ctx, scope)
}

// tidyIfDue removes everyone's expired history. Reads leave that out by themselves.
func (s *Store) tidyIfDue(ctx context.Context) error {
	now, due := time.Now(), s.nextTidy.Load()
	if now.UnixNano() < due || !s.nextTidy.CompareAndSwap(due, now.Add(tidyEvery).UnixNano()) {
		return nil
	}
	owners, err := s.owners(ctx, store.Scope{Everyone: true})
	if err != nil {
		return err
	}
	cutoff := s.opts.Cutoff()
	for names := range slices.Chunk(slices.Collect(maps.Values(owners)), ownersPerTidy) {
		args := []any{int(usage.DayOf(cutoff)), cutoff.UnixMicro()}
		for _, name := range names {
			args = append(args, name)
		}
		if _, err := s.eval(ctx, luaTidy, args...); err != nil {
			return err
		}
	}
	return nil
}
