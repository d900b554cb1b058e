package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/mcpack-dev/mcpack/internal/cli/clients"
	"github.com/mcpack-dev/mcpack/internal/cli/roster"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/gateway"
	"github.com/mcpack-dev/mcpack/internal/store"
	"github.com/mcpack-dev/mcpack/internal/store/activity"
	"github.com/mcpack-dev/mcpack/internal/store/health"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

const (
	// storePatience is how long one who watches waits for a store, before saying what is wrong with it.
	storePatience = 3 * time.Second
	// drainPatience is shorter, since a locked store can still be read.
	drainPatience = storePatience / 2
	// forEver stands for the retention of a config that cannot be read.
	forEver = 100 * 365 * 24 * time.Hour
)

// A watchedStore is a store that some gateways write to.
type watchedStore struct {
	store.Store
	retention time.Duration
	spool     activity.Spool
}

// A storeSet is the stores of several set-ups. It is safe for concurrent use.
type storeSet struct {
	app  *app
	dirs config.Dirs

	mu    sync.Mutex
	inUse map[string]watchedStore // by URL, which is empty for the embedded one
	all   []store.Store
}

func (a *app) newStoreSet() (*storeSet, error) {
	dirs, err := a.dirs()
	s := &storeSet{app: a, dirs: dirs}
	a.closers = append(a.closers, func() {
		for _, st := range s.all {
			st.Close()
		}
	})
	return s, err
}

// cover opens the stores of setUps. Using a store removes what has expired, so
// each goes by the longest retention that any config asks for, or may ask for.
func (s *storeSet) cover(setUps []clients.SetUp) (failure error) {
	retentions, unread := map[string]time.Duration{}, false
	for _, u := range setUps {
		if u.Config == nil {
			unread = unread || !errors.Is(u.Err, fs.ErrNotExist)
		} else {
			retentions[u.Config.Store] = max(retentions[u.Config.Store], u.Config.Usage.Retention)
		}
	}
	if s.app.configPath == "" || len(retentions) == 0 { // a wrap with no config writes there
		retentions[""] = cmp.Or(retentions[""], config.Default().Usage.Retention)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	next := map[string]watchedStore{}
	for url, retention := range retentions {
		if unread {
			retention = forEver
		}
		if old, ok := s.inUse[url]; ok && old.retention == retention {
			next[url] = old
			continue
		}
		cfg := config.Default()
		cfg.Store, cfg.Usage.Retention = url, retention
		cfg.Usage.RecordQueries = !slices.ContainsFunc(setUps, func(u clients.SetUp) bool { return u.Config == nil || !u.Config.Usage.RecordQueries })
		st, err := gateway.OpenStore(cfg, s.dirs, s.app.logger())
		if err != nil {
			failure = err
			continue
		}
		next[url], s.all = watchedStore{st, retention, gateway.SpoolOf(cfg, s.dirs)}, append(s.all, st)
	}
	s.inUse = next
	return failure
}

func (s *storeSet) current() map[string]watchedStore {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.inUse
}

// each goes through all the stores, whichever fail.
func (s *storeSet) each(ctx context.Context, use func(ctx context.Context, url string, st watchedStore) error) (failure error) {
	stores := s.current()
	for _, url := range slices.Sorted(maps.Keys(stores)) {
		limited, cancel := context.WithTimeout(ctx, storePatience)
		failure = errors.Join(failure, use(limited, url, stores[url]))
		cancel()
	}
	return failure
}

// calls returns the newest calls of all the stores. With cursors it returns only
// those that are new since the last time, and moves the cursors on.
func (s *storeSet) calls(ctx context.Context, q activity.Query, cursors map[string]int64) (all activity.Page, err error) {
	err = s.each(ctx, func(ctx context.Context, url string, st watchedStore) error {
		draining, cancel := context.WithTimeout(ctx, drainPatience)
		defer cancel()
		waiting := st.spool.Drain(draining, st)
		if waiting != nil {
			waiting = fmt.Errorf("some wait in %s until they can be stored: %w", st.spool.Dir, waiting)
		}
		q.After = cursors[url]
		page, err := activity.Read(ctx, st, q)
		if cursors != nil {
			cursors[url] = page.Cursor
		}
		all.Calls, all.Unread = append(all.Calls, page.Calls...), all.Unread+page.Unread
		all.More, all.Shallow = all.More || page.More, all.Shallow || page.Shallow
		return cmp.Or(err, waiting)
	})
	if all.Settle(q.Limit); all.Unread > 0 {
		err = errors.Join(err, fmt.Errorf("%d are damaged, or were recorded by a newer mcpack", all.Unread))
	}
	return all, err
}

func (s *storeSet) usage(ctx context.Context) (usage.Counters, error) {
	all := usage.Counters{}
	return all, s.each(ctx, func(ctx context.Context, _ string, st watchedStore) error {
		counters, err := st.Usage(ctx, store.Scope{Everyone: true})
		all.Add(counters)
		return err
	})
}

// reports returns what the running gateways say, on this machine and on those that share a store with it.
func (s *storeSet) reports(ctx context.Context) ([]health.Report, error) {
	ctx, cancel := context.WithTimeout(ctx, storePatience)
	defer cancel()
	var boards []health.Board
	for _, st := range s.current() {
		if board, shared := st.Store.(health.Board); shared {
			boards = append(boards, board)
		}
	}
	reports, err := health.Gather(ctx, health.FolderIn(s.dirs.Data), boards...)
	if err != nil {
		err = fmt.Errorf("not every gateway's health can be read: %w", err)
	}
	slices.SortFunc(reports, func(a, b health.Report) int { return cmp.Compare(a.ID, b.ID) })
	return reports, err
}

// troubles returns why gateways cannot record their calls, each reason once.
func troubles(reports []health.Report) (all []string) {
	for _, r := range reports {
		text := "in a gateway of " + cmp.Or(r.Client, r.Greeted, r.Host, "this machine") + ", " + r.Trouble
		if r.Trouble != "" && !slices.Contains(all, text) {
			all = append(all, text)
		}
	}
	return all
}

// liveReports is [storeSet.reports] for a command that looks once.
func (a *app) liveReports(ctx context.Context, setUps []clients.SetUp) ([]health.Report, error) {
	stores, err := a.newStoreSet()
	if err != nil {
		return nil, err
	}
	_ = stores.cover(setUps) // the command meets a bad URL again when it opens that set-up
	return stores.reports(ctx)
}

// strays returns the servers of running gateways that are in none of setUps, as far as --client and --config let them in.
func (a *app) strays(setUps []clients.SetUp, reports []health.Report) []roster.Server {
	return slices.DeleteFunc(roster.Strays(setUps, reports), func(s roster.Server) bool {
		return a.configPath != "" && s.Host == "" || a.client != "" && !slices.Contains(splitNames(a.client), string(s.Client))
	})
}
