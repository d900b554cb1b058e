// Package compress is the binary encoding between two mcpacks over HTTP: MessagePack
// or JSON, compressed by zstd with a shared dictionary. It is a content coding,
// applied at the edge, so the code on both sides sees only JSON and event streams.
//
// Each end offers its codings in a header, and uses one only once the other has
// offered it too. docs/encoding.md gives the format.
package compress

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
)

// Extension is the id to declare in capabilities.extensions, with Settings.
const Extension = "dev.mcpack/encoding"

// A Coding names a format and its dictionary. A change to either needs a new name.
type Coding string

const (
	// JSON compresses the text as it is. It is preferred because, once both have
	// the dictionary, MessagePack saves about 1% of the bytes and costs more CPU
	// (see bench/wire).
	JSON Coding = "mcpack1j"
	// MessagePack converts the text before compressing it.
	MessagePack Coding = "mcpack1m"
)

const (
	// offerHeader lists the codings that the sender can read, best first. It is not
	// Accept-Encoding, because setting that turns off net/http's own gzip, and
	// would change what every other server sees.
	offerHeader = "Mcpack-Accept"
	fullOffer   = string(JSON + "," + MessagePack)
)

// Settings returns the extension's value in capabilities.extensions.
func Settings() json.RawMessage {
	return json.RawMessage(`{"codings":["` + JSON + `","` + MessagePack + `"]}`)
}

func (c Coding) known() bool { return c == JSON || c == MessagePack }

// offers returns the known codings that a message offers, best first.
func offers(h http.Header) (codings []Coding) {
	for _, value := range h.Values(offerHeader) {
		for name := range strings.SplitSeq(value, ",") {
			if c := Coding(strings.TrimSpace(name)); c.known() && !slices.Contains(codings, c) {
				codings = append(codings, c)
			}
		}
	}
	return codings
}

func codingOf(h http.Header) Coding { return Coding(h.Get("Content-Encoding")) }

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
func (c Coding) Encode(h http.Header, body []byte) []byte {
	var frames bytes.Buffer
	w := frameWriter{dst: &frames, coding: c, format: formatOf(h)}
	// Writing to a buffer cannot fail.
	_, _ = w.Write(body)
	_ = w.Flush()
	return frames.Bytes()
}

// Decode returns a reader of an encoded body. h gives its Content-Type. Past
// maxBytes in the body, or in one line of an event stream, reading fails with an
// *http.MaxBytesError; 0 is no limit.
func (c Coding) Decode(h http.Header, body io.ReadCloser, maxBytes int64) io.ReadCloser {
	return newFrameReader(body, c, formatOf(h), maxBytes)
}
