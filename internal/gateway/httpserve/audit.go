package httpserve

import (
	"context"
	"log/slog"

	"github.com/mcpack-dev/mcpack/internal/gateway"
)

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
