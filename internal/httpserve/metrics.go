package httpserve

import (
	"context"
	"log/slog"
	"net/http"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/gateway"
	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/upstream"
)

// Metrics are served without a token, so every label comes from a fixed set:
// none names a caller, a server or a tool.
type Metrics struct {
	registry  *prometheus.Registry
	calls     *prometheus.CounterVec
	seconds   *prometheus.HistogramVec
	responses *prometheus.CounterVec
	refusals  *prometheus.CounterVec
	inFlight  prometheus.Gauge
}

// NewMetrics returns metrics at zero.
func NewMetrics() *Metrics {
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	m := &Metrics{
		registry:  prometheus.NewRegistry(),
		calls:     counter("mcpack_calls_total", "Searches, calls and reads, by how they ended.", "kind", "outcome"),
		responses: counter("mcpack_http_responses_total", "HTTP responses, by status.", "code"),
		refusals:  counter("mcpack_refusals_total", "Requests turned away before they ran.", "reason"),
		inFlight:  prometheus.NewGauge(prometheus.GaugeOpts{Name: "mcpack_requests_in_flight", Help: "MCP requests that are running."}),
		seconds: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "mcpack_call_seconds", Help: "How long searches, calls and reads took.", Buckets: prometheus.ExponentialBuckets(0.001, 4, 10),
		}, []string{"kind"}),
	}
	m.registry.MustRegister(m.calls, m.seconds, m.responses, m.refusals, m.inFlight,
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

func (m *Metrics) watch(g *gateway.Gateway) {
	for _, state := range []upstream.State{upstream.Stopped, upstream.Starting, upstream.Running, upstream.Down, upstream.NeedsLogin} {
		opts := prometheus.GaugeOpts{Name: "mcpack_servers", Help: "Upstream servers, by state.", ConstLabels: prometheus.Labels{"state": string(state)}}
		m.registry.MustRegister(prometheus.NewGaugeFunc(opts, func() (n float64) {
			for _, s := range g.Servers() {
				if s.State == state {
					n++
				}
			}
			return n
		}))
	}
}

func (m *Metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

func (m *Metrics) responded(status int) { m.responses.WithLabelValues(strconv.Itoa(status)).Inc() }

// Observe counts a gateway's event.
func (m *Metrics) Observe(e gateway.Event) {
	kind := "call"
	switch e.Tool {
	case discovery.SearchTool, discovery.ReadResultTool, rpc.ReadResource, rpc.GetPrompt:
		kind = e.Tool
	}
	m.calls.WithLabelValues(kind, string(e.Outcome)).Inc()
	m.seconds.WithLabelValues(kind).Observe(e.Took.Seconds())
}

// Audit logs a gateway's event as one line.
func Audit(log *slog.Logger, e gateway.Event) {
	if !log.Enabled(context.Background(), slog.LevelInfo) {
		return
	}
	event := "call"
	if e.Outcome == gateway.Denied {
		event = "denial"
	}
	log.LogAttrs(context.Background(), slog.LevelInfo, "audit", slog.String("event", event), slog.String("caller", e.Caller.Owner), slog.String("role", e.Caller.Role),
		slog.String("tool", e.Tool), slog.String("outcome", string(e.Outcome)), slog.Float64("ms", float64(e.Took.Microseconds())/1000))
}
