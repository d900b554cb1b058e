package gateway

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/relay/downstream"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// announceDelay gathers a burst of changes into one notification.
const announceDelay = 20 * time.Millisecond

// A peer is what the gateway keeps for a client. For a request that stands
// alone it is empty.
type peer struct {
	connection *discovery.Connection
	ledger     *ledger
	listener   *listener // nil unless the client is a legacy one

	mu            sync.Mutex
	subscriptions map[string]func() // by URI: how to end it
}

// setSubscription ends the peer's subscription to uri, and keeps end, if not nil, as the new one.
func (p *peer) setSubscription(uri string, end func()) {
	p.mu.Lock()
	previous := p.subscriptions[uri]
	if delete(p.subscriptions, uri); end != nil {
		p.subscriptions[uri] = end
	}
	p.mu.Unlock()
	if previous != nil {
		previous()
	}
}

func (p *peer) subscribed() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Keys(p.subscriptions))
}

type fingerprint [sha256.Size]byte

// fingerprintOf takes resources by URI alone, since sizes and dates change all the time.
func fingerprintOf(method string, entries []json.RawMessage) fingerprint {
	h := sha256.New()
	for _, entry := range entries {
		if method == rpc.ListResources {
			entry = rawjson.ObjectOf(entry).Get("uri")
		}
		h.Write(entry)
	}
	return fingerprint(h.Sum(nil))
}

// A listener hears that a list has changed when its own version of it has, and
// so learns nothing of changes outside its role.
type listener struct {
	client *downstream.Client
	notify func(method string, params json.RawMessage) // does not block

	mu           sync.Mutex
	knows        map[string]fingerprint // by list method
	capabilities rawjson.Object
}

func (l *listener) told(method string, entries []json.RawMessage, capabilities rawjson.Object) {
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.knows[method], l.capabilities = fingerprintOf(method, entries), capabilities
}

func (l *listener) announce(current func(method string, capabilities rawjson.Object) fingerprint) {
	l.mu.Lock()
	defer l.mu.Unlock()
	changes := map[string]bool{}
	for method, known := range l.knows {
		if l.knows[method] = current(method, l.capabilities); l.knows[method] != known {
			changes[changeOf(method)] = true
		}
	}
	for _, notification := range slices.Sorted(maps.Keys(changes)) {
		l.notify(notification, nil)
	}
}

func changeOf(method string) string {
	switch method {
	case rpc.ListTools:
		return rpc.ToolsChanged
	case rpc.ListPrompts:
		return rpc.PromptsChanged
	}
	return rpc.ResourcesChanged
}

// The audience is every client that is connected, and everyone who listens for changes.
type audience struct {
	mu        sync.Mutex
	peers     map[*downstream.Client]*peer
	listeners map[*listener]bool
	due, warm bool
}

func (a *audience) peer(c *downstream.Client, gone func(*downstream.Client)) *peer {
	if c.ID == "" {
		return &peer{}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if p := a.peers[c]; p != nil && (p.listener != nil || !c.Legacy()) {
		return p
	}
	p := &peer{connection: discovery.NewConnection(), ledger: &ledger{}, subscriptions: map[string]func(){}}
	if c.Legacy() {
		p.listener = a.add(c, c.Notify)
	}
	if a.peers == nil {
		a.peers = map[*downstream.Client]*peer{}
	}
	a.peers[c] = p
	context.AfterFunc(c.Context(), func() {
		a.mu.Lock()
		delete(a.peers, c)
		delete(a.listeners, p.listener)
		a.mu.Unlock()
		for _, uri := range p.subscribed() {
			p.setSubscription(uri, nil)
		}
		gone(c)
	})
	return p
}

// add makes a listener. The caller holds the lock.
func (a *audience) add(c *downstream.Client, notify func(string, json.RawMessage)) *listener {
	l := &listener{client: c, notify: notify, knows: map[string]fingerprint{}}
	if a.listeners == nil {
		a.listeners = map[*listener]bool{}
	}
	a.listeners[l] = true
	return l
}

// listen adds a listener until the returned function is called.
func (a *audience) listen(c *downstream.Client, notify func(string, json.RawMessage)) (*listener, func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	l := a.add(c, notify)
	return l, func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		delete(a.listeners, l)
	}
}

// changed notes that what is on offer may be different now. It does not block.
func (g *Gateway) changed() {
	g.changes.Add(1)
	if s := g.setup.Load(); s != nil {
		g.review(s.semantic != nil && g.serving())
	}
}

// review has the listeners' lists compared with the current ones soon, and the semantic index warmed if asked.
func (g *Gateway) review(warm bool) {
	a := &g.audience
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.warm = a.warm || warm; !a.due && (len(a.listeners) > 0 || warm) {
		a.due = true
		time.AfterFunc(announceDelay, g.announce)
	}
}

func (g *Gateway) announce() {
	a := &g.audience
	a.mu.Lock()
	listeners := slices.Collect(maps.Keys(a.listeners))
	warm := a.warm
	a.due, a.warm = false, false
	a.mu.Unlock()

	s := g.setup.Load()
	if warm {
		s.warm()
	}
	type version struct {
		role, method string
		apps         bool
	}
	prints := map[version]fingerprint{}
	for _, l := range listeners {
		who := l.client.Identity()
		l.announce(func(method string, capabilities rawjson.Object) fingerprint {
			key := version{who.Role, method, discovery.ShowsApps(capabilities)}
			if _, done := prints[key]; !done {
				prints[key] = fingerprintOf(method, s.entries(s.viewFor(who, capabilities), method))
			}
			return prints[key]
		})
	}
}
