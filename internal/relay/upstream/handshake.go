package upstream

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// A dialect is what a server speaks. It is cached, since finding out can cost a
// second start. The empty dialect is not known yet.
type dialect string

const (
	modernDialect dialect = "modern"
	legacyDialect dialect = "legacy"
	bothDialects  dialect = "both"
	sseDialect    dialect = "sse"
)

const (
	// Some legacy servers ignore server/discover. After probeWait they are sent
	// initialize as well, and lateProbe is then left for a slow starter's answer.
	probeWait = time.Second
	lateProbe = 100 * time.Millisecond
)

// errSpoiled means that a connection has seen both handshakes and is in no known state.
var errSpoiled = errors.New("it answered both handshakes")

// hello is what a server says of itself.
type hello struct {
	dialect      dialect
	capabilities rawjson.Object
	instructions string
}

func helloFrom(d dialect, result rawjson.Object) hello {
	return hello{d, result.Object("capabilities"), result.Text("instructions")}
}

// A dialer makes a server's connections.
type dialer struct {
	*target
	onEvent func(*conn, *rpc.Message)
}

func (s dialer) newConn() *conn {
	c := &conn{
		id: rand.Text(), log: s.log, mask: s.masker.Mask, sole: s.opts.Sole, onEvent: s.onEvent, extensions: s.opts.Extensions,
		clientInfo: rawjson.Must(map[string]string{"name": "mcpack", "version": s.opts.Version}),
		adopted:    make(chan struct{}), stale: map[string]bool{}, calls: map[int64]*call{}, questions: map[string]context.CancelFunc{},
	}
	if c.sole == nil {
		c.sole = func() Client { return nil }
	}
	c.ctx, c.cancel = context.WithCancelCause(context.Background())
	return c
}

// connect reaches the server in whichever dialect it speaks: the known one, or
// the wanted one if it may speak both. A connection comes back even with an
// error, for its stderr.
func (s dialer) connect(ctx context.Context, def config.Server, known, want dialect) (*conn, error) {
	if def.Type == config.SSE {
		return s.attempt(ctx, def, sseDialect)
	}
	if def.Protocol == string(legacyDialect) || def.Protocol == string(modernDialect) {
		return s.attempt(ctx, def, dialect(def.Protocol))
	}
	first := known
	if want == legacyDialect && (known == "" || known == bothDialects) {
		first = legacyDialect
	}
	if first != "" {
		c, err := s.attempt(ctx, def, first)
		if err == nil && first != known {
			c.hello.dialect = known // a legacy handshake says nothing of the other generation
			return s.preferModernIfStateless(ctx, def, c), nil
		}
		if conclusive(ctx, def, c, err) {
			return c, err
		}
	}

	c, err := s.attempt(ctx, def, "") // it is new to us, or has been upgraded or replaced
	switch status := statusOf(err); {
	case conclusive(ctx, def, c, err):
	case errors.Is(err, errSpoiled):
		return s.attempt(ctx, def, bothDialects)
	case def.Type == config.Stdio && first != legacyDialect: // some exit on a method that they do not know
		return s.attempt(ctx, def, legacyDialect)
	case status == http.StatusBadRequest || status == http.StatusNotFound || status == http.StatusMethodNotAllowed:
		if sse, sseErr := s.attempt(ctx, def, sseDialect); sseErr == nil || sse.transport != nil || errors.Is(sseErr, errOtherOrigin) {
			return sse, sseErr // it speaks SSE, so that is the error to give
		}
	}
	return c, err
}

// preferModernIfStateless trades a legacy connection that has no session, and so
// can carry neither questions nor cancellations, for a modern one if there is one.
func (s dialer) preferModernIfStateless(ctx context.Context, def config.Server, legacy *conn) *conn {
	if t, remote := legacy.transport.(*streamableTransport); !remote || t.session.Load() != nil {
		return legacy
	}
	modern, err := s.attempt(ctx, def, modernDialect)
	if err != nil {
		return legacy
	}
	legacy.close()
	return modern
}

// conclusive reports whether another dialect would make no difference.
func conclusive(ctx context.Context, def config.Server, c *conn, err error) bool {
	unreachable := def.Type != config.Stdio && errors.As(err, new(unsentError))
	return err == nil || c == nil || ctx.Err() != nil || unreachable || statusOf(err) == http.StatusUnauthorized
}

// attempt dials and shakes hands in one dialect, or probes for it if d is empty.
func (s dialer) attempt(ctx context.Context, def config.Server, d dialect) (*conn, error) {
	c := s.newConn()
	err := s.dial(ctx, c, def, d)
	if err != nil {
		if c.end(err); def.Type == config.Stdio {
			return nil, err
		}
		return c, err
	}
	switch d {
	case "":
		c.hello, err = c.probe(ctx, s.opts.capabilities())
	case modernDialect, bothDialects:
		c.version.Store(new(rpc.Modern))
		if c.hello, err = c.discover(ctx); d == modernDialect {
			c.hello.dialect = d
		}
	default:
		c.hello, err = c.initialize(ctx, s.opts.capabilities())
		c.hello.dialect = d
	}
	if err != nil {
		c.close()
		return c, err
	}
	if !c.modern() {
		c.notify(rpc.Initialized, nil)
	}
	return c, nil
}

func (s dialer) dial(ctx context.Context, c *conn, def config.Server, d dialect) error {
	if def.Type == config.Stdio {
		return dialStdio(c, def, s.opts.Launch)
	}
	r := remote{conn: c, client: newHTTPClient(s.opts.Transport), url: def.URL, headers: def.Headers}
	if d == sseDialect {
		return dialSSE(ctx, r)
	}
	c.transport = &streamableTransport{remote: r}
	return nil
}

// probe asks for the modern generation, and falls back to the legacy one.
func (c *conn) probe(ctx context.Context, capabilities rawjson.Object) (hello, error) {
	probeCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	var found hello
	var probeErr error
	probed, done := context.WithCancel(context.Background())
	c.version.Store(new(rpc.Modern))
	go func() {
		defer done()
		found, probeErr = c.discover(probeCtx)
	}()
	if _, overHTTP := c.transport.(*streamableTransport); overHTTP {
		<-probed.Done() // every HTTP request gets some response
	}
	unanswered := sleep(probed, probeWait)
	if !unanswered && (probeErr == nil || !c.alive()) {
		return found, probeErr
	}
	c.version.Store(nil)
	legacy, err := c.initialize(ctx, capabilities)
	if unanswered && !sleep(probed, lateProbe) && probeErr == nil {
		return hello{}, errSpoiled
	}
	return legacy, err
}

func (c *conn) discover(ctx context.Context) (hello, error) {
	raw, err := c.do(ctx, &Request{Method: rpc.Discover}, 0)
	if err != nil {
		return hello{}, err
	}
	result := rawjson.ObjectOf(raw)
	versions := result.Array("supportedVersions")
	if !slices.ContainsFunc(versions, func(v json.RawMessage) bool { return rawjson.String(v) == rpc.Modern }) {
		return hello{}, fmt.Errorf("it does not support protocol %s", rpc.Modern)
	}
	if slices.ContainsFunc(versions, func(v json.RawMessage) bool { return rpc.IsLegacy(rawjson.String(v)) }) {
		return helloFrom(bothDialects, result), nil
	}
	return helloFrom(modernDialect, result), nil
}

func (c *conn) initialize(ctx context.Context, capabilities rawjson.Object) (hello, error) {
	raw, err := c.do(ctx, &Request{Method: rpc.Initialize, Params: rawjson.Object{
		{Key: "protocolVersion", Value: rawjson.Quote(rpc.LatestLegacy)},
		{Key: "capabilities", Value: c.declare(capabilities)},
		{Key: "clientInfo", Value: c.clientInfo},
	}}, 0)
	if err != nil {
		return hello{}, err
	}
	result := rawjson.ObjectOf(raw)
	// The relay is raw, so it can carry a legacy version that it has never heard of.
	if version := result.Text("protocolVersion"); version != "" && version < rpc.Modern {
		c.version.Store(&version)
	}
	return helloFrom(legacyDialect, result), nil
}

// sleep waits for d, and reports false if ctx ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
