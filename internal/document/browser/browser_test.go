package browser

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestGuard(t *testing.T) {
	const home, other = "home:80", "other:80"
	type step struct {
		address          string
		private, allowed bool
	}
	for name, c := range map[string]struct {
		allowPrivate bool
		steps        []step
	}{
		"public page":           {true, []step{{home, false, true}, {other, true, false}, {other, false, true}}},
		"name that is rebound":  {true, []step{{home, false, true}, {home, true, false}}},
		"before the page":       {true, []step{{other, true, false}}},
		"private page":          {true, []step{{home, true, true}, {other, true, true}, {other, false, true}, {other, true, false}, {home, true, true}}},
		"private is not wanted": {false, []step{{home, true, false}}},
	} {
		g := &guard{home: home, allowPrivate: c.allowPrivate}
		for i, s := range c.steps {
			if err := g.route(s.address).Permit(s.private); (err == nil) != s.allowed {
				t.Errorf("%s, step %d: %v", name, i, err)
			}
		}
	}
}

func TestClosesWhenIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		life, stop := context.WithCancel(t.Context())
		b := &Browser{running: &process{life, stop}}
		_, first, _ := b.acquire(t.Context())
		_, second, _ := b.acquire(t.Context())
		first()
		time.Sleep(2 * idleTime)
		if life.Err() != nil {
			t.Fatal("it closed under a page")
		}
		second()
		time.Sleep(idleTime + time.Second)
		if life.Err() == nil {
			t.Error("it is still running")
		}
	})
}

func TestEnvironmentHasNoSecrets(t *testing.T) {
	t.Setenv("GITHUB_TOKEN", "secret")
	for _, entry := range environment(t.TempDir()) {
		if entry == "GITHUB_TOKEN=secret" {
			t.Error("the browser gets the token")
		}
	}
}
