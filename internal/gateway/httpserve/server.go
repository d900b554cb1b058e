// Package httpserve is the gateway's front door for a team: it listens, checks
// Host, Origin and tokens, holds callers to their limits, reports health and
// metrics, and drains on shutdown.
package httpserve

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mcpack-dev/mcpack/internal/auth"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/gateway"
	"github.com/mcpack-dev/mcpack/internal/relay/compress"
	"github.com/mcpack-dev/mcpack/internal/relay/downstream"
	"github.com/mcpack-dev/mcpack/internal/store"
)

const (
	idleTimeout    = 2 * time.Minute
	maxHeaderBytes = 256 << 10
	// storeCheck bounds how long a readiness probe waits for the store.
	storeCheck = 500 * time.Millisecond
)

// A Server serves a gateway at /mcp.
type Server struct {
	gateway *gateway.Gateway
	store   store.Store
	metrics *Metrics
	log     *slog.Logger

	listener *net.TCPListener
	tls      *tls.Config
	gate     gate
	draining atomic.Bool
}

// Listen binds addr, on loopback if it names no host. Any other address needs authentication.
func Listen(addr string, g *gateway.Gateway, st store.Store, metrics *Metrics, log *slog.Logger) (*Server, error) {
	if !strings.Contains(addr, ":") {
		addr = ":" + addr
	}
	if strings.HasPrefix(addr, ":") {
		addr = "127.0.0.1" + addr
	}
	resolved, err := net.ResolveTCPAddr("tcp", addr)
	if err != nil {
		return nil, fmt.Errorf("--http wants a port or HOST:PORT, such as 127.0.0.1:8080: %w", err)
	}
	cfg := g.Config()
	if err := checkExposure(resolved, cfg); err != nil {
		return nil, err
	}
	s := &Server{gateway: g, store: st, metrics: metrics, log: log}
	s.gate.server = s
	s.gate.authenticator() // from now on a reload cannot open the door
	if cfg.HTTP.TLS.CertFile != "" {
		if s.tls, err = newTLS(func() config.TLS { return g.Config().HTTP.TLS }, log); err != nil {
			return nil, err
		}
	}
	if s.listener, err = net.ListenTCP("tcp", resolved); err != nil {
		return nil, fmt.Errorf("cannot listen; choose another address with --http: %w", err)
	}
	return s, nil
}

func checkExposure(addr *net.TCPAddr, cfg *config.Config) error {
	if addr.IP.IsLoopback() || cfg.Auth.Configured() {
		return nil
	}
	return fmt.Errorf("%s is not a loopback address, and without authentication anyone who reaches it could use every tool; "+
		"use 127.0.0.1, or configure auth (mcpack token create)", addr)
}

// Accepts returns an error if a running server cannot take on cfg.
func (s *Server) Accepts(cfg *config.Config) error {
	if (s.tls != nil) != (cfg.HTTP.TLS.CertFile != "") {
		return errors.New("it turns TLS on or off; restart mcpack to do that")
	}
	if s.gate.authenticator() != nil && !cfg.Auth.Configured() {
		s.log.Warn("the config has no auth any more, so every caller is refused; restart mcpack to serve without authentication")
	}
	return nil
}

// URL is the endpoint's address.
func (s *Server) URL() string {
	if s.tls != nil {
		return "https://" + s.listener.Addr().String() + "/mcp"
	}
	return "http://" + s.listener.Addr().String() + "/mcp"
}

// Serve runs until ctx ends, and then drains.
func (s *Server) Serve(ctx context.Context) error {
	sessions, endSessions := context.WithCancel(context.WithoutCancel(ctx))
	defer endSessions()
	streams, endStreams := context.WithCancel(sessions)
	defer endStreams()
	conns := &connections{}
	server := &http.Server{
		Handler: s.routes(s.gateway.Server().Endpoint(sessions, streams, &s.gate)), TLSConfig: s.tls, ConnState: conns.track,
		ReadHeaderTimeout: s.gateway.Config().HTTP.ReadTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: maxHeaderBytes,
		ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelDebug),
	}
	defer server.Close()
	failed := make(chan error, 1)
	go func() {
		if s.tls != nil {
			failed <- server.ServeTLS(s.listener, "", "")
		} else {
			failed <- server.Serve(s.listener)
		}
	}()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		s.drain(s.gateway.Config().HTTP, server, conns, endStreams)
		return nil
	}
}

func (s *Server) routes(endpoint *downstream.Endpoint) http.Handler {
	mux := http.NewServeMux()
	mcp := func(w http.ResponseWriter, r *http.Request) {
		limit := int64(s.gateway.Config().Limits.MaxBodyMB) << 20
		who, ok := s.gate.identify(w, r)
		if !ok {
			return
		}
		if r.ContentLength > limit {
			downstream.RefuseSize(w, limit)
			return
		}
		r.Body = http.MaxBytesReader(nil, r.Body, limit)
		compress.Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { endpoint.Serve(w, r, who) }), limit).ServeHTTP(w, r)
	}
	mux.Handle("/mcp", s.guard(http.HandlerFunc(mcp)))
	mux.Handle("/mcp/{$}", s.guard(http.HandlerFunc(mcp)))
	mux.Handle(auth.MetadataPath, s.guard(http.HandlerFunc(s.gate.metadata)))
	mux.Handle(auth.MetadataPath+"/", s.guard(http.HandlerFunc(s.gate.metadata)))
	mux.Handle("GET /metrics", s.guard(http.HandlerFunc(s.serveMetrics)))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	mux.HandleFunc("GET /readyz", s.ready)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		paced := pace(w, r, s.gateway.Config().HTTP.ReadTimeout, &s.draining)
		mux.ServeHTTP(paced, r)
		s.metrics.add(responses, 1, "code", strconv.Itoa(paced.finish()))
	})
}

// ready fails only while draining. Without the store, calls still work, and
// taking every replica out of service would turn a hiccup into an outage.
func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	if s.draining.Load() {
		http.Error(w, "draining", http.StatusServiceUnavailable)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), storeCheck)
	defer cancel()
	state := "ready\n"
	if s.store.Ping(ctx) != nil {
		state = "ready, without the store\n"
	}
	_, _ = io.WriteString(w, state)
}
