// Package redis is the store that replicas share, on one Redis or Valkey server.
// Changes are Lua scripts, so each is atomic and goes by the server's clock.
package redis

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/mcpack-dev/mcpack/internal/store"
)

// prefix starts every key. A change of layout takes a new version, so that old
// and new replicas can share a server during an upgrade.
const prefix = "mcpack:v1:"

// defaultTimeout is how long one command may take. It trades the delay of the
// calls in flight when Redis hangs against false alarms on a busy machine.
const defaultTimeout = time.Second

// A Store is a [store.Store] on a server.
type Store struct {
	opts     store.Options
	link     *link
	fallback store.Limiter
	writer   writer
	nextTidy atomic.Int64 // in Unix nanoseconds
}

var _ store.Store = (*Store)(nil)

// New returns the store at a redis, rediss, valkey or valkeys URL. It does not
// connect until there is a need.
func New(url string, opts store.Options) (*Store, error) {
	client, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	timeout := cmp.Or(max(client.ReadTimeout, 0), defaultTimeout)
	client.DialTimeout, client.ReadTimeout, client.WriteTimeout, client.PoolTimeout = timeout, timeout, timeout, timeout
	client.ContextTimeoutEnabled = true
	// The link does the retrying: the client would repeat scripts that may have run.
	client.MaxRetries, client.DialerRetries = -1, 1
	client.Protocol, client.DisableIdentity = 2, true
	client.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}

	s := &Store{opts: opts.WithDefaults()}
	s.link = &link{addr: client.Addr, password: client.Password, timeout: timeout, log: s.opts.Log, onReturn: s.settle}
	s.link.life, s.link.end = context.WithCancel(context.Background())
	s.link.client = sync.OnceValue(func() *goredis.Client {
		logging.Disable() // it would write a line to standard error for each failed dial
		return goredis.NewClient(client)
	})
	return s, nil
}

// parseURL quotes nothing in its errors: a password with a stray "/" or "#" can
// end up in any part of the URL.
func parseURL(raw string) (*goredis.Options, error) {
	bad := errors.New("the store's URL is not valid; want redis://[user:password@]host[:port][/database], " +
		"with special characters in the password percent-encoded")
	u, err := url.Parse(raw)
	if err != nil || u.Host == "" || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
		return nil, bad
	}
	u.Scheme = strings.Replace(u.Scheme, "valkey", "redis", 1)
	if u.Scheme != "redis" && u.Scheme != "rediss" {
		return nil, bad
	}
	opts, err := goredis.ParseURL(u.String())
	if err == nil {
		return opts, nil
	}
	u.RawQuery = ""
	if _, err := goredis.ParseURL(u.String()); err == nil {
		return nil, errors.New("the store's URL has an unknown or bad option after its ?; remove or correct it")
	}
	return nil, bad
}

// Ping implements [store.Store].
func (s *Store) Ping(ctx context.Context) error { return s.link.do(ctx, ping) }

// Close implements [store.Store].
func (s *Store) Close() error {
	return errors.Join(s.settle(context.Background()), s.link.close())
}

// escape makes text safe as one part of a key or field, whose parts colons divide.
func escape(text string) string { return url.QueryEscape(text) }

// eval runs a script. The scripts make their own keys, so Redis Cluster is not supported.
func (s *Store) eval(ctx context.Context, source string, args ...any) (reply *goredis.Cmd, err error) {
	err = s.link.do(ctx, func(ctx context.Context, c *goredis.Client) error {
		reply = goredis.NewScript(source).Run(ctx, c, nil, args...)
		return reply.Err()
	})
	return reply, err
}

// luaPrelude gives a script the prefix as P, and the server's time in microseconds.
const luaPrelude = `
local P = '` + prefix + `'
local function now()
	local t = redis.call('TIME')
	return t[1] * 1000000 + t[2]
end
`

func millis(d time.Duration) int64 { return max(d.Milliseconds(), 1) }
