package redis

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

// probeEvery trades how soon a return is noticed against dials to a server that is down.
const probeEvery = 250 * time.Millisecond

// ErrAway means that the server cannot be used for now.
var ErrAway = errors.New("the Redis store is unavailable")

var (
	errClosed = errors.New("the store is closed")
	// errNoReply marks a command that failed on its way, and so may have run.
	errNoReply = errors.New("no reply")
)

// A link is the connection to the server, behind a circuit breaker. After one
// failure, commands fail at once until a probe in the background gets through,
// so no caller waits for a server that is known to be away.
type link struct {
	client         func() *goredis.Client
	addr, password string
	timeout        time.Duration
	log            *slog.Logger
	onReturn       func(context.Context) error

	life context.Context
	end  context.CancelFunc

	away        atomic.Pointer[error] // the cause, while the breaker is open
	checking    atomic.Bool
	nextWarning atomic.Int64 // of a refused command, in Unix nanoseconds
	closing     sync.Once
}

type command func(context.Context, *goredis.Client) error

func ping(ctx context.Context, c *goredis.Client) error { return c.Ping(ctx).Err() }

func (l *link) do(ctx context.Context, cmd command) error {
	if l.life.Err() != nil {
		return errClosed
	}
	if cause := l.away.Load(); cause != nil {
		return *cause
	}
	err := l.send(ctx, cmd)
	_, answered := errors.AsType[goredis.Error](err)
	switch {
	case err == nil:
		return nil
	case answered && !unusable(err):
		err = fmt.Errorf("the Redis store at %s refused: %w", l.addr, l.redact(err))
		if now, due := time.Now(), l.nextWarning.Load(); now.UnixNano() > due && l.nextWarning.CompareAndSwap(due, now.Add(time.Minute).UnixNano()) {
			l.log.Warn("the store refuses commands", "error", err)
		}
		return err
	case answered:
		return l.trip(l.redact(err))
	case ended(ctx):
		// The caller left first, which may or may not be the server's fault.
		l.check()
		return fmt.Errorf("the Redis store at %s: %w", l.addr, err)
	}
	return fmt.Errorf("%w (%w)", l.trip(err), errNoReply)
}

// ended also sees a deadline that has stopped a read before the context's own timer fired.
func ended(ctx context.Context) bool {
	deadline, ok := ctx.Deadline()
	return ctx.Err() != nil || ok && !time.Now().Before(deadline)
}

func (l *link) send(ctx context.Context, cmd command) error {
	ctx, cancel := context.WithTimeout(ctx, l.timeout)
	defer cancel()
	return cmd(ctx, l.client())
}

// unusable tells the replies that every command would get from those to one command.
func unusable(err error) bool {
	return slices.ContainsFunc([]string{"LOADING", "BUSY ", "MASTERDOWN", "NOAUTH", "WRONGPASS", "max number of clients"},
		func(prefix string) bool { return goredis.HasErrorPrefix(err, prefix) })
}

// redact guards against a server that repeats the arguments of a command it does not know.
func (l *link) redact(err error) error {
	if l.password == "" || !strings.Contains(err.Error(), l.password) {
		return err
	}
	return errors.New(strings.ReplaceAll(err.Error(), l.password, "REDACTED"))
}

// check finds out in the background whether the server answers.
func (l *link) check() {
	if l.checking.CompareAndSwap(false, true) {
		go func() {
			defer l.checking.Store(false)
			_ = l.do(l.life, ping)
		}()
	}
}

func (l *link) trip(cause error) error {
	err := fmt.Errorf("%w at %s: %w", ErrAway, l.addr, cause)
	if l.life.Err() == nil && l.away.CompareAndSwap(nil, &err) {
		l.log.Warn("the store is away; until it returns, schemas are sent again, big results go through whole, and rate limits are this replica's own", "error", err)
		go l.awaitReturn()
	}
	return err
}

func (l *link) awaitReturn() {
	for {
		select {
		case <-l.life.Done():
			return
		case <-time.After(probeEvery):
		}
		if l.send(l.life, ping) == nil {
			l.log.Info("the store is back", "address", l.addr)
			l.away.Store(nil)
			_ = l.onReturn(l.life) // a failure opens the breaker again
			return
		}
	}
}

func (l *link) close() (err error) {
	l.closing.Do(func() {
		l.end()
		err = l.client().Close()
	})
	return err
}
