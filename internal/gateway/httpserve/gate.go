package httpserve

import (
	"fmt"
	"math"
	"net/http"
	"reflect"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/mcpack-dev/mcpack/internal/auth"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/discovery/policy"
	"github.com/mcpack-dev/mcpack/internal/relay/downstream"
)

// A gate identifies callers and holds them to their limits. It is a [downstream.Gate].
type gate struct {
	server *Server
	keys   atomic.Pointer[keys]

	mu       sync.Mutex
	inFlight map[string]int // by owner
}

// keys is the authenticator for one version of the config. It is nil only if no
// version had auth: removing the last token must revoke it, not let everyone in.
type keys struct {
	cfg *config.Config
	*auth.Authenticator
}

func (g *gate) authenticator() *auth.Authenticator {
	cfg, old := g.server.gateway.Config(), g.keys.Load()
	if old != nil && old.cfg == cfg {
		return old.Authenticator
	}
	next := &keys{cfg: cfg}
	switch {
	case !cfg.Auth.Configured() && (old == nil || old.Authenticator == nil):
	case old != nil && reflect.DeepEqual(old.cfg.Auth, cfg.Auth) && reflect.DeepEqual(old.cfg.Roles, cfg.Roles) && old.cfg.HTTP.PublicURL == cfg.HTTP.PublicURL:
		next.Authenticator = old.Authenticator // with the issuer's keys and the tokens that it has verified
	default:
		roles, _ := policy.NewRoles(cfg.Roles) // the gateway has accepted them
		next.Authenticator = auth.New(cfg.Auth, roles.Names(), cfg.HTTP.PublicURL, g.server.log)
	}
	g.keys.Store(next)
	return next.Authenticator
}

// identify returns the caller, or writes the refusal.
func (g *gate) identify(w http.ResponseWriter, r *http.Request) (downstream.Identity, bool) {
	authenticator := g.authenticator()
	if authenticator == nil {
		return downstream.Identity{}, true
	}
	who, ok := authenticator.Authenticate(w, r)
	if !ok {
		g.server.refused(r, "", "token")
	}
	return downstream.Identity{Owner: who.Owner, Role: who.Role}, ok
}

func (g *gate) metadata(w http.ResponseWriter, r *http.Request) {
	if authenticator := g.authenticator(); authenticator != nil {
		authenticator.Metadata().ServeHTTP(w, r)
	} else {
		http.NotFound(w, r)
	}
}

// Still implements [downstream.Gate].
func (g *gate) Still(r *http.Request, who downstream.Identity) bool {
	now, ok := g.identify(discard{}, r)
	return ok && now == who
}

type discard struct{}

func (discard) Header() http.Header         { return http.Header{} }
func (discard) Write(p []byte) (int, error) { return len(p), nil }
func (discard) WriteHeader(int)             {}

// Admit implements [downstream.Gate].
func (g *gate) Admit(w http.ResponseWriter, r *http.Request, who downstream.Identity, n int) (done func()) {
	limits := g.server.gateway.Config().Limits
	for i := 0; i < n && limits.RequestsPerMinute > 0; i++ {
		// A limiter that fails lets the request through: calls must keep working without the store.
		if wait, _ := g.server.store.Allow(r.Context(), who.Owner, limits.RequestsPerMinute); wait > 0 {
			seconds := int(math.Ceil(wait.Seconds()))
			g.tooMany(w, r, who, "rate", seconds, fmt.Sprintf("you are over the limit of %d requests a minute; try again in %d s", limits.RequestsPerMinute, seconds))
			return nil
		}
	}
	if running := g.count(who.Owner, n); limits.Concurrent > 0 && running > limits.Concurrent {
		g.count(who.Owner, -n)
		g.tooMany(w, r, who, "concurrency", 1, fmt.Sprintf("you are over the limit of %d requests at a time; wait for one to finish", limits.Concurrent))
		return nil
	}
	return func() { g.count(who.Owner, -n) }
}

func (g *gate) count(owner string, n int) int {
	g.server.metrics.add(inFlight, float64(n))
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.inFlight == nil {
		g.inFlight = map[string]int{}
	}
	running := g.inFlight[owner] + n
	if g.inFlight[owner] = running; running == 0 {
		delete(g.inFlight, owner)
	}
	return running
}

func (g *gate) tooMany(w http.ResponseWriter, r *http.Request, who downstream.Identity, reason string, seconds int, message string) {
	g.server.refused(r, who.Owner, reason)
	w.Header().Set("Retry-After", strconv.Itoa(seconds))
	downstream.Refuse(w, http.StatusTooManyRequests, message)
}

// refused audits a request that was turned away at the door.
func (s *Server) refused(r *http.Request, owner, reason string) {
	s.metrics.add(refusals, 1, "reason", reason)
	s.log.Info("audit", "event", "refusal", "caller", owner, "reason", reason, "remote", r.RemoteAddr)
}
