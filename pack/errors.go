package pack

import (
	"context"
	"errors"

	"github.com/mcpack-dev/mcpack/internal/document"
	"github.com/mcpack-dev/mcpack/internal/document/extract"
	"github.com/mcpack-dev/mcpack/internal/document/fetch"
	"github.com/mcpack-dev/mcpack/internal/document/pagerange"
	"github.com/mcpack-dev/mcpack/internal/document/web"
)

// Code is the kind of an [Error].
type Code string

// The codes of this package's errors.
const (
	CodeRuntime    Code = "runtime_error"         // a network or run-time failure
	CodeTimeout    Code = "timeout"               // not finished in time
	CodeUsage      Code = "usage_error"           // a bad source or option, a refused address, or unsupported or oversized input
	CodeJSRequired Code = "js_rendering_required" // the page is an empty shell until its JavaScript runs
)

// Error is a failure to pack.
type Error struct {
	Code Code `json:"code"`
	// Message names the cause and the next step. It holds no credentials.
	Message string `json:"message"`
	// Retriable reports whether the same call may succeed later.
	Retriable bool `json:"retriable"`
}

func (e *Error) Error() string { return string(e.Code) + ": " + e.Message }

// coded gives any failure its code.
func coded(err error) *Error {
	if failed, ok := errors.AsType[*fetch.Error](err); ok {
		switch failed.Kind {
		case fetch.BadInput:
			return &Error{Code: CodeUsage, Message: failed.Message}
		case fetch.Timeout:
			return &Error{Code: CodeTimeout, Message: failed.Message, Retriable: true}
		default:
			return &Error{Code: CodeRuntime, Message: failed.Message, Retriable: failed.Kind == fetch.Temporary}
		}
	}
	_, isRange := errors.AsType[pagerange.Error](err)
	switch {
	case errors.Is(err, document.ErrHandedShell):
		return &Error{Code: CodeJSRequired, Message: err.Error()}
	case errors.Is(err, extract.ErrShell):
		why := ""
		if failed, ok := errors.AsType[web.Unrendered](err); ok {
			why = " (rendering failed: " + failed.Cause.Error() + ")"
		}
		return &Error{Code: CodeJSRequired, Message: "the page is empty until its JavaScript runs" + why + "; open it with a browser tool, " +
			`then call pack_content with {"content": "<the rendered HTML>"}, or pipe that HTML to "mcpack pack -"`}
	case isRange:
		return &Error{Code: CodeUsage, Message: err.Error()}
	case errors.Is(err, context.Canceled):
		return &Error{Code: CodeRuntime, Message: "the call was cancelled before it finished", Retriable: true}
	case errors.Is(err, context.DeadlineExceeded):
		return &Error{Code: CodeTimeout, Message: "the document was not read in time; try again, or split it and pack the parts", Retriable: true}
	}
	return &Error{Code: CodeRuntime, Message: err.Error() + "; try again", Retriable: true}
}
