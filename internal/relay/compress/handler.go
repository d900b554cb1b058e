package compress

import (
	"net/http"
	"strings"
)

// Handler offers the codings on every response, decodes requests that use one,
// and encodes JSON and event streams in the first that a client offers.
//
// A request is decoded only as next reads it. Past maxBytes of JSON, reading
// fails with an *http.MaxBytesError; 0 is no limit.
func Handler(next http.Handler, maxBytes int64) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(offerHeader, fullOffer)
		if coding := codingOf(r.Header); coding.known() {
			r = r.Clone(r.Context())
			r.Header.Del("Content-Encoding")
			r.Header.Del("Content-Length")
			r.Body, r.ContentLength = newFrameReader(r.Body, coding, jsonFormat, maxBytes), -1
		} else if strings.HasPrefix(string(coding), "mcpack") {
			http.Error(w, "this server reads "+fullOffer+" or plain JSON", http.StatusUnsupportedMediaType)
			return
		}
		codings := offers(r.Header)
		if len(codings) == 0 || r.Method == http.MethodHead {
			next.ServeHTTP(w, r)
			return
		}
		out := &responseWriter{ResponseWriter: w, coding: codings[0], cacheable: r.Method == http.MethodGet}
		next.ServeHTTP(out, r)
		if out.frames != nil {
			_ = out.frames.Flush() // It fails only if the client has gone.
		}
	})
}

// A responseWriter encodes a response, if its type turns out to suit.
type responseWriter struct {
	http.ResponseWriter
	coding             Coding
	cacheable, decided bool
	// frames is nil for a response that passes through.
	frames *frameWriter
}

func (w *responseWriter) WriteHeader(status int) {
	if !w.decided && status >= http.StatusOK {
		w.decided = true
		h := w.Header()
		// Errors stay readable to whatever stands in between.
		if format := formatOf(h); status == http.StatusOK && format != otherFormat && h.Get("Content-Encoding") == "" {
			h.Set("Content-Encoding", string(w.coding))
			h.Del("Content-Length")
			if w.cacheable {
				h.Add("Vary", offerHeader)
			}
			w.frames = &frameWriter{dst: w.ResponseWriter, coding: w.coding, format: format}
		}
	}
	w.ResponseWriter.WriteHeader(status)
}

// decide sends the header that a first write or flush implies. Without a type
// there is nothing to encode, and net/http is left to sniff one.
func (w *responseWriter) decide() {
	if !w.decided && formatOf(w.Header()) != otherFormat {
		w.WriteHeader(http.StatusOK)
	}
	w.decided = true
}

func (w *responseWriter) Write(p []byte) (int, error) {
	if w.decide(); w.frames == nil {
		return w.ResponseWriter.Write(p)
	}
	return w.frames.Write(p)
}

// Flush implements http.Flusher, which has no way to report an error.
func (w *responseWriter) Flush() { _ = w.FlushError() }

// FlushError is the method that http.ResponseController prefers to Flush.
func (w *responseWriter) FlushError() error {
	if w.decide(); w.frames != nil {
		if err := w.frames.Flush(); err != nil {
			return err
		}
	}
	return http.NewResponseController(w.ResponseWriter).Flush()
}

// Unwrap lets http.ResponseController set deadlines.
func (w *responseWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
