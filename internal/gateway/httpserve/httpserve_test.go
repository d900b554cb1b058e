package httpserve

import (
	"strings"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/gateway"
)

func TestMetricsText(t *testing.T) {
	m := NewMetrics()
	m.Observe(gateway.Event{Tool: "vault__open", Outcome: gateway.OK, Took: 250 * time.Millisecond})
	m.Observe(gateway.Event{Tool: "vault__open", Outcome: gateway.OK, Took: time.Hour})
	for _, want := range []string{
		"# TYPE mcpack_calls_total counter\n" + `mcpack_calls_total{kind="call",outcome="ok"} 2`,
		"mcpack_requests_in_flight 0",
		`mcpack_call_seconds_bucket{kind="call",le="0.1"} 0` + "\n" + `mcpack_call_seconds_bucket{kind="call",le="0.5"} 1`,
		`mcpack_call_seconds_bucket{kind="call",le="300"} 1` + "\n" + `mcpack_call_seconds_bucket{kind="call",le="+Inf"} 2`,
		`mcpack_call_seconds_sum{kind="call"} 3600.25` + "\n" + `mcpack_call_seconds_count{kind="call"} 2`,
	} {
		if !strings.Contains(m.String(), "\n"+want+"\n") {
			t.Errorf("%s\nis missing from\n%s", want, m)
		}
	}
}

func TestHostsOffLoopback(t *testing.T) {
	named := config.HTTP{PublicURL: "https://mcp.example.com/mcp"}
	for _, c := range []struct {
		cfg  config.HTTP
		host string
		want bool
	}{{config.HTTP{}, "any.example", true}, {named, "MCP.example.com:443", true}, {named, "192.0.2.7:8080", true}, {named, "other.example", false}} {
		if got := hostAllowed(c.cfg, c.host, false); got != c.want {
			t.Errorf("%s with %q: got %v", c.host, c.cfg.PublicURL, got)
		}
	}
}
