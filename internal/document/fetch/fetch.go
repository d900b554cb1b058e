// Package fetch gets a document's bytes from a URL, a file or a stream, within
// limits of address, size and time, and decodes them to UTF-8.
package fetch

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// Size limits in bytes. A response is held to its limit both as sent and as decompressed.
const (
	MaxResponse = 50 << 20
	MaxFile     = 100 << 20
)

// Resource is a document as it was read.
type Resource struct {
	Body      string   // not yet decoded
	MediaType string   // lower case; empty when the source declares none
	Charset   string   // the label that came with MediaType
	Path      string   // of the file or the final URL, for its extension
	Handed    bool     // the caller had the content, and named no source
	URL       *url.URL // after redirects, without credentials; nil for a file
}

// Kind says what a caller can do about an Error.
type Kind int

// The kinds of Error.
const (
	Temporary Kind = iota // may work if tried again
	Permanent             // the server will give the same answer again
	Timeout
	BadInput // a bad or refused source, or an unsupported or oversized document
)

// Error is a failure whose message names the cause and the next step, and holds no credentials.
type Error struct {
	Kind    Kind
	Message string
}

func (e *Error) Error() string { return e.Message }

func failf(kind Kind, format string, args ...any) *Error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

var errTooLarge error = &http.MaxBytesError{}

func isTooLarge(err error) bool {
	_, is := errors.AsType[*http.MaxBytesError](err)
	return is
}

// readAll reads r into a string without a second copy. size is a hint.
func readAll(r io.Reader, size, limit int64) (string, error) {
	if size > limit {
		return "", errTooLarge
	}
	var b strings.Builder
	b.Grow(int(max(0, size)))
	if _, err := io.Copy(&b, http.MaxBytesReader(nil, io.NopCloser(r), limit)); err != nil {
		return "", err
	}
	return b.String(), nil
}
