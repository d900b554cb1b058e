// Package wire is the binary encoding between two mcpacks over HTTP: MessagePack,
// compressed by zstd with a shared dictionary. It is a content coding, applied
// at the edge, so the code on both sides of it sees only JSON and event streams.
//
// Each end offers the coding in a header, and uses it only once the other has
// offered it too. docs/encoding.md gives the format.
package wire

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
)

const (
	// Extension is the id to declare in capabilities.extensions, with Settings.
	Extension = "dev.mcpack/encoding"

	// Coding names the format and its dictionary. A change to either needs a new name.
	Coding = "mcpack1"

	// offerHeader lists the codings that the sender can read. It is not
	// Accept-Encoding, because setting that turns off net/http's own gzip, and
	// would change what every other server sees.
	offerHeader = "Mcpack-Accept"
)

// Settings returns the extension's value in capabilities.extensions.
func Settings() json.RawMessage { return json.RawMessage(`{"codings":["` + Coding + `"]}`) }

func offered(h http.Header) bool {
	for _, value := range h.Values(offerHeader) {
		for coding := range strings.SplitSeq(value, ",") {
			if strings.TrimSpace(coding) == Coding {
				return true
			}
		}
	}
	return false
}

func encoded(h http.Header) bool { return h.Get("Content-Encoding") == Coding }

// A format is a type of body.
type format int

const (
	otherFormat format = iota
	jsonFormat
	eventFormat
)

func formatOf(h http.Header) format {
	media, _, _ := strings.Cut(h.Get("Content-Type"), ";")
	switch strings.ToLower(strings.TrimSpace(media)) {
	case "application/json":
		return jsonFormat
	case "text/event-stream":
		return eventFormat
	}
	return otherFormat
}

// Encode returns a whole body in the coding. h gives its Content-Type.
func Encode(h http.Header, body []byte) []byte {
	var frames bytes.Buffer
	w := frameWriter{dst: &frames, format: formatOf(h)}
	// Writing to a buffer cannot fail.
	_, _ = w.Write(body)
	_ = w.Flush()
	return frames.Bytes()
}

// Decode returns a reader of an encoded body. h gives its Content-Type. Past
// maxBytes in the body, or in one line of an event stream, reading fails with an
// *http.MaxBytesError; 0 is no limit.
func Decode(h http.Header, body io.ReadCloser, maxBytes int64) io.ReadCloser {
	return newFrameReader(body, formatOf(h), maxBytes)
}
