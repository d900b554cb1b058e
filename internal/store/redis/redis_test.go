package redis

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/store"
	"github.com/mcpack-dev/mcpack/internal/store/storetest"
)

func TestURLs(t *testing.T) {
	for url, wantTLS := range map[string]bool{
		"redis://u:p%2Fw@db.example/2": false, "valkey://u:p%2Fw@db.example:6379/2?pool_size=5": false,
		"rediss://u:p%2Fw@db.example/2": true, "valkeys://u:p%2Fw@db.example/2": true,
	} {
		got, err := parseURL(url)
		storetest.Must(t, err)
		if got.Addr != "db.example:6379" || got.Username != "u" || got.Password != "p/w" || got.DB != 2 || (got.TLSConfig != nil) != wantTLS {
			t.Errorf("%s gave %+v", url, got)
		}
	}
	for _, url := range []string{
		"", "db.example:6379", "http://:hunter2@db.example", "unix:///hunter2", "redis://:hunter2@db.example/x",
		"redis://:hunter2/x@db.example", "redis://:12/hunter2@db.example", "redis://:12?hunter2@db.example", "redis://:12#hunter2@db.example",
		"redis://:hunter2%zz@db.example", "redis://db.example?password=hunter2", "redis://db.example?pool_size=hunter2",
	} {
		if _, err := New(url, store.Options{}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gave the error %v", url, err)
		}
	}
}

// silent listens on loopback, counts connections and never answers.
func silent(t *testing.T) (addr string, accepted *atomic.Int32) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	storetest.Must(t, err)
	t.Cleanup(func() { l.Close() })
	accepted = new(atomic.Int32)
	go func() {
		for {
			conn, err := l.Accept()
			if err != nil {
				return
			}
			accepted.Add(1)
			go func() { _, _ = io.Copy(io.Discard, conn); conn.Close() }()
		}
	}()
	return l.Addr().String(), accepted
}

func open(t *testing.T, url string, opts store.Options) *Store {
	s, err := New(url, opts)
	storetest.Must(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until ", what)
		}
	}
}

func TestConnectsAtFirstNeed(t *testing.T) {
	addr, accepted := silent(t)
	storetest.Must(t, open(t, "redis://"+addr, store.Options{}).Close())
	err := open(t, "redis://"+addr+"?read_timeout=200ms", store.Options{}).Ping(t.Context())
	eventually(t, "the ping connects", func() bool { return accepted.Load() > 0 })
	if !errors.Is(err, ErrAway) || accepted.Load() != 1 {
		t.Errorf("got %v after %d connections, want ErrAway after 1", err, accepted.Load())
	}
}

func TestImpatientCallersStillOpenTheBreaker(t *testing.T) {
	addr, _ := silent(t)
	s := open(t, "redis://"+addr+"?read_timeout=200ms", store.Options{})
	eventually(t, "the breaker opens", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
		defer cancel()
		return errors.Is(s.Ping(ctx), ErrAway)
	})
}
