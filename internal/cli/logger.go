package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpack-dev/mcpack/internal/base/str"
)

// A plainHandler writes log records for a person: "mcpack: warn: message key=value".
type plainHandler struct {
	out   io.Writer
	level slog.Level
	attrs []slog.Attr
}

func newPlainHandler(out io.Writer, level slog.Level) slog.Handler {
	return plainHandler{out: out, level: level}
}

func (h plainHandler) Enabled(_ context.Context, level slog.Level) bool { return level >= h.level }

func (h plainHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	h.attrs = slices.Concat(h.attrs, attrs)
	return h
}

func (h plainHandler) WithGroup(string) slog.Handler { return h }

func (h plainHandler) Handle(_ context.Context, r slog.Record) error {
	line := fmt.Appendf(nil, "mcpack: %s: %s", strings.ToLower(r.Level.String()), str.Printable(r.Message))
	add := func(a slog.Attr) bool {
		if value := a.Value.String(); strings.ContainsFunc(value, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }) {
			line = fmt.Appendf(line, " %s=%q", a.Key, value)
		} else if value != "" {
			line = fmt.Appendf(line, " %s=%s", a.Key, value)
		}
		return true
	}
	for _, a := range h.attrs {
		add(a)
	}
	r.Attrs(add)
	_, err := h.out.Write(append(line, '\n'))
	return err
}
