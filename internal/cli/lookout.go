package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/cli/clients"
	"github.com/mcpack-dev/mcpack/internal/cli/dashboard"
	"github.com/mcpack-dev/mcpack/internal/cli/roster"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/policy"
	"github.com/mcpack-dev/mcpack/internal/gateway"
	"github.com/mcpack-dev/mcpack/internal/gateway/trust"
	"github.com/mcpack-dev/mcpack/internal/relay/upstream"
	"github.com/mcpack-dev/mcpack/internal/store/activity"
	"github.com/mcpack-dev/mcpack/internal/store/redis"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

const (
	// The configs are read again at most every rereadEvery, and so that it takes at
	// most one part in rereadShare of the time: a client's own file can be megabytes.
	rereadEvery, rereadShare = 500 * time.Millisecond, 10
	// probeEvery trades how soon a full or locked store is named against trial writes.
	probeEvery, probePatience = 4 * time.Second, 1500 * time.Millisecond
	// shownDescription is about what the page's two lines hold.
	shownDescription = 300
)

// A lookout is the dashboard's view of every set-up. It looks only when the page
// asks, so a dashboard that nobody has open does nothing.
type lookout struct {
	app    *app
	target *target
	stores *storeSet
	life   context.Context
	tasks  sync.WaitGroup // gateways that close, and trial writes

	unwritable atomic.Pointer[error]

	mu                    sync.Mutex
	posts                 []*post
	held                  []dashboard.Change
	heldAt                gateway.Stamp
	problems              []string
	nextReread, nextProbe time.Time
	closed                bool
}

// A post is a set-up as it last could be read, with a gateway on it.
type post struct {
	clients.SetUp
	gateway *gateway.Gateway
	store   watchedStore
	stamp   gateway.Stamp
}

func (a *app) openLookout(ctx context.Context, t *target) (*lookout, error) {
	a.logLevel = cmp.Or(a.logLevel, "error") // the page says all that the warnings would
	a.logger()
	stores, err := a.newStoreSet()
	if err != nil {
		return nil, err
	}
	l := &lookout{app: a, target: t, stores: stores, life: ctx}
	a.closers = append(a.closers, l.close)
	if err := l.reread(); l.posts == nil {
		return nil, &exitError{exitUsage, err}
	}
	return l, nil
}

func (l *lookout) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	for _, p := range l.posts {
		l.tasks.Go(p.gateway.Close)
	}
	l.tasks.Wait()
}

// reread brings the posts up to date, and returns the first fault. A set-up that has broken keeps its post.
func (l *lookout) reread() (fault error) {
	start := time.Now()
	defer func() { l.nextReread = time.Now().Add(max(rereadEvery, rereadShare*time.Since(start))) }()
	l.problems = nil
	setUps, err := l.app.setUps()
	if err != nil {
		l.problems = []string{"The configs cannot be read, so this is how they last were: " + err.Error()}
		return err
	}
	if len(setUps) == 0 {
		setUps = []clients.SetUp{{Config: config.Default(), ConfigFile: l.stores.dirs.File()}}
	}
	inForce := slices.Clone(setUps)
	for i, u := range setUps {
		if old := l.postOf(u); u.Config == nil && old != nil {
			inForce[i] = old.SetUp
		}
	}
	_ = l.stores.cover(inForce) // a set-up whose store is missing is refused below
	stamp := gateway.StampOf(l.stores.dirs)
	var posts []*post
	for _, u := range setUps {
		p, err := l.repost(u, l.postOf(u), stamp)
		if fault = cmp.Or(fault, err); p != nil {
			posts = append(posts, p)
		}
		if err != nil && p != nil && p == l.postOf(u) && p.Err == nil {
			l.problems = append(l.problems, fmt.Sprintf("A config is broken, so %s is shown as it last was. Correct the file, and the page follows: %v", u.Label(), err))
		} else if err != nil {
			l.problems = append(l.problems, fmt.Sprintf("The servers of %s cannot all be shown: %v", u.Label(), err))
		}
	}
	for _, old := range l.posts {
		if !slices.Contains(posts, old) {
			l.tasks.Go(old.gateway.Close)
		}
	}
	l.posts = posts
	l.rereadHeld(stamp)
	return fault
}

func (l *lookout) postOf(u clients.SetUp) *post {
	if i := slices.IndexFunc(l.posts, func(p *post) bool { return p.Place == u.Place }); i >= 0 {
		return l.posts[i]
	}
	return nil
}

// repost returns the post for a set-up as it is now, which may be the old one.
func (l *lookout) repost(u clients.SetUp, old *post, stamp gateway.Stamp) (*post, error) {
	if u.Config == nil || u.Err != nil && old != nil && old.Err == nil {
		return old, u.Err
	}
	if err := l.target.apply(u.Config); err != nil {
		return old, err
	}
	st, open := l.stores.current()[u.Config.Store]
	if !open {
		_, err := gateway.OpenStore(u.Config, l.stores.dirs, l.app.logger())
		return old, err
	}
	same := old != nil && old.store == st && reflect.DeepEqual(old.Config, u.Config) && slices.Equal(old.Servers, u.Servers)
	if same && (old.stamp == stamp || old.isStarting()) {
		return old, u.Err
	}
	g, err := l.app.newGateway(u.Config, gateway.Options{Unrecorded: true, Client: string(u.Client), Store: st.Store})
	if err != nil {
		return old, err
	}
	if !same {
		g.Prepare() // which starts only the servers whose tools are not known, and so finds one that cannot start
	}
	return &post{u, g, st, stamp}, u.Err
}

func (p *post) isStarting() bool {
	return slices.ContainsFunc(p.gateway.Servers(), func(s gateway.ServerInfo) bool { return s.State == upstream.Starting })
}

// rereadHeld reads the held changes, unless they are all in files that are as they were.
func (l *lookout) rereadHeld(stamp gateway.Stamp) {
	var servers []watched
	for _, p := range l.posts {
		for _, name := range slices.Sorted(maps.Keys(p.Config.MCPServers)) {
			if name := (trust.Name{Client: string(p.Client), Server: name}); p.Config.Store != "" {
				servers = append(servers, watched{name, trust.NewGuard(p.store, name)})
			}
		}
	}
	if servers == nil && stamp == l.heldAt {
		return
	}
	files := trust.Files{Dir: l.stores.dirs.Data}
	names, unread := files.Names()
	for _, name := range names {
		if l.app.client == "" || slices.Contains(splitNames(l.app.client), name.Client) {
			servers = append(servers, watched{name, trust.NewGuard(files, name)})
		}
	}
	l.held, l.heldAt = nil, stamp
	for _, w := range servers {
		changes, err := w.Changes(l.life)
		unread = cmp.Or(unread, err)
		for _, c := range w.show(changes) {
			if subject, target := c.names(); c.Held {
				if l.app.configPath != "" && c.Client == "" {
					target += " --config " + l.app.configPath
				}
				l.held = append(l.held, dashboard.Change{Client: c.Client, Subject: strings.TrimSuffix(subject, " in "+c.Client), Kind: c.Kind, Time: c.Time, Reasons: c.Reasons, Diff: c.Diff, Command: "mcpack approve " + target})
			}
		}
	}
	if unread != nil {
		l.heldAt = gateway.Stamp{-1} // so that they are read again
	}
	if unread != nil && !errors.Is(unread, redis.ErrAway) { // which the trial write names
		l.problems = append(l.problems, "Some held changes may be missing: "+unread.Error())
	}
}

// probe finds a store that can be read and not written, even when no gateway has tried to.
func (l *lookout) probe() {
	ctx, cancel := context.WithTimeout(l.life, probePatience)
	defer cancel()
	err := l.stores.each(ctx, func(ctx context.Context, _ string, st watchedStore) error { return st.CheckWrite(ctx) })
	l.unwritable.Store(&err)
}

// look returns the posts as they are now, with what is held and what is wrong.
func (l *lookout) look() ([]*post, []dashboard.Change, []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if now := time.Now(); !l.closed && now.After(l.nextReread) {
		_ = l.reread() // it is among the problems
	}
	if now := time.Now(); !l.closed && now.After(l.nextProbe) {
		l.nextProbe = now.Add(probeEvery)
		l.tasks.Go(l.probe)
	}
	return l.posts, l.held, slices.Clone(l.problems)
}

// Catalog implements [dashboard.Source].
func (l *lookout) Catalog(ctx context.Context) dashboard.Catalog {
	posts, held, problems := l.look()
	c := dashboard.Catalog{Held: held, Problems: problems, SearchesIn: map[string]string{}}
	reports, unread := l.stores.reports(ctx)
	if err := l.unwritable.Load(); err != nil && *err != nil {
		c.Problems = append(c.Problems, "The store cannot be written. Tools still work, and their calls show here once it can: "+(*err).Error())
	} else {
		for _, trouble := range troubles(reports) {
			c.Problems = append(c.Problems, "Some calls are missing: "+trouble)
		}
	}
	if unread != nil && !errors.Is(unread, redis.ErrAway) { // which the trial write names
		c.Problems = append(c.Problems, "The states may be wrong: "+unread.Error())
	}
	host, _ := l.app.host() // without one, paths stay long
	var setUps []clients.SetUp
	for _, p := range posts {
		setUps = append(setUps, p.SetUp)
		c.Servers, c.Tools = append(c.Servers, roster.Of(p.SetUp, p.gateway.Servers(), reports)...), append(c.Tools, p.tools()...)
		if path := host.Short(p.Config.Path); path != "" && !slices.Contains(c.Configs, path) {
			c.Configs = append(c.Configs, path)
		}
		if !p.Config.Usage.Enabled && p.Scope == clients.User {
			c.Problems = append(c.Problems, "The calls of "+p.Label()+` are not recorded, since its "usage.enabled" is false.`)
		}
		for _, client := range []string{"", string(p.Client)} {
			c.SearchesIn[client] = searchPost(posts, client).Label()
		}
	}
	c.Servers = append(c.Servers, l.app.strays(setUps, reports)...)
	return c
}

func (p *post) tools() (tools []dashboard.Tool) {
	pinned, _ := policy.NewSet(p.Config.Pinned) // the gateway has accepted both
	roles, _ := policy.NewRoles(p.Config.Roles)
	role := roles.Set(p.Config.DefaultRole)
	listed := map[string]bool{}
	for _, s := range p.Servers {
		listed[s.Name] = s.Mode == clients.Wrap
	}
	for _, t := range p.gateway.Tools().Tools {
		tools = append(tools, dashboard.Tool{
			Name: t.Name, Server: t.Server, Description: str.ClipChars(t.Description, shownDescription),
			Tokens: t.Chars() / usage.CharsPerToken, SentTokens: t.SentChars() / usage.CharsPerToken, Client: string(p.Client), Original: t.Original,
			Pinned: p.Config.Expose == string(discovery.All) || listed[t.Server] || pinned.Has(t),
			Denied: roles.Configured() && p.Config.DefaultRole != "" && !role.Has(t),
		})
	}
	return tools
}

// searchPost returns a client's own post or else the first, which is that of config.json if there is one.
func searchPost(posts []*post, client string) *post {
	return posts[max(slices.IndexFunc(posts, func(p *post) bool { return string(p.Client) == client }), 0)]
}

// Search implements [dashboard.Source].
func (l *lookout) Search(ctx context.Context, client, text string) (json.RawMessage, error) {
	query, err := discovery.ParseQuery(rawjson.Object{{Key: "query", Value: rawjson.Quote(text)}}.JSON())
	if err != nil {
		return nil, err
	}
	posts, _, _ := l.look()
	if len(posts) == 0 {
		return nil, errors.New("no config can be read")
	}
	g := searchPost(posts, client).gateway
	g.AwaitSemantic(ctx)
	return json.RawMessage(g.View().Search(ctx, query).Text()), nil
}

// Usage implements [dashboard.Source].
func (l *lookout) Usage(ctx context.Context) (usage.Counters, error) { return l.stores.usage(ctx) }

// Calls implements [dashboard.Source].
func (l *lookout) Calls(ctx context.Context, q activity.Query) (activity.Page, error) {
	return l.stores.calls(ctx, q, nil)
}
