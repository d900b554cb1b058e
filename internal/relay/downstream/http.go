package downstream

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"os"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// A Gate decides who gets in.
type Gate interface {
	// Admit takes n requests from a caller's allowance. It returns a function to
	// call when they are over, or nil after writing a refusal.
	Admit(w http.ResponseWriter, r *http.Request, who Identity, n int) (done func())
	// Still reports whether a request that stays open would get in now, as the same caller.
	Still(r *http.Request, who Identity) bool
}

// An Endpoint is Streamable HTTP: stateless for modern clients, with sessions for legacy ones.
type Endpoint struct {
	server   *Server
	gate     Gate
	ctx      context.Context
	streams  context.Context
	sessions sessionTable
}

// Endpoint returns an HTTP endpoint. Its sessions end with ctx. The streams that
// only wait for notifications end with streams, which lets a server drain.
func (s *Server) Endpoint(ctx, streams context.Context, gate Gate) *Endpoint {
	return &Endpoint{server: s, gate: gate, ctx: ctx, streams: streams}
}

// Serve answers one HTTP request of a caller who has been identified.
func (e *Endpoint) Serve(w http.ResponseWriter, r *http.Request, who Identity) {
	switch r.Method {
	case http.MethodPost:
		e.post(w, r, who)
	case http.MethodGet, http.MethodDelete:
		if r.Header.Get(rpc.HeaderSession) == "" {
			w.Header().Set("Allow", http.MethodPost)
			Refuse(w, http.StatusMethodNotAllowed, "this is an MCP endpoint (Streamable HTTP); without a session it takes only POST")
		} else if s := e.session(w, r, who); s != nil {
			defer e.sessions.release(s)
			if r.Method == http.MethodGet {
				e.listen(w, r, s, who)
				return
			}
			e.sessions.end(s)
			w.WriteHeader(http.StatusNoContent)
		}
	default:
		w.Header().Set("Allow", "GET, POST, DELETE")
		Refuse(w, http.StatusMethodNotAllowed, "use POST")
	}
}

func (e *Endpoint) session(w http.ResponseWriter, r *http.Request, who Identity) *session {
	id := r.Header.Get(rpc.HeaderSession)
	s := e.sessions.use(who.Owner, id)
	if id == "" {
		Refuse(w, http.StatusBadRequest, "send initialize first and then its "+rpc.HeaderSession+" header, or use protocol "+rpc.Modern)
	} else if s == nil {
		Refuse(w, http.StatusNotFound, "the session is unknown or has expired; send initialize again")
	}
	return s
}

// watch returns a context for a stream that only listens, and the check that
// ends it when its caller's token is no longer good.
func (e *Endpoint) watch(r *http.Request, who Identity) (ctx context.Context, end context.CancelFunc, tick func()) {
	ctx, cancel := context.WithCancel(r.Context())
	stop := context.AfterFunc(e.streams, cancel)
	return ctx, func() { stop(); cancel() }, func() {
		if !e.gate.Still(r, who) {
			cancel()
		}
	}
}

// listen is a legacy session's stream for what belongs to no request.
func (e *Endpoint) listen(w http.ResponseWriter, r *http.Request, s *session, who Identity) {
	ctx, end, tick := e.watch(r, who)
	defer end()
	e.sessions.listen(s, end)
	out := newStream(w, tick)
	defer out.finish(http.StatusOK, nil)
	for err := out.comment(); err == nil; {
		select {
		case m := <-s.notices:
			err = out.send(m)
		case <-ctx.Done():
			return
		case <-s.ctx.Done():
			return
		}
	}
}

func (e *Endpoint) post(w http.ResponseWriter, r *http.Request, who Identity) {
	body, ok := readBody(w, r)
	if !ok {
		return
	}
	version := r.Header.Get(rpc.HeaderVersion)
	if version != "" && version < rpc.Modern && !rpc.IsLegacy(version) {
		writeJSON(w, http.StatusBadRequest, (&rpc.Message{Error: unsupported(version)}).Line())
		return
	}
	if batch := splitBatch(body); batch != nil && version <= "2025-03-26" {
		e.admit(w, r, who, len(batch), func() {
			if s := e.session(w, r, who); s != nil {
				defer e.sessions.release(s)
				out := newStream(w, nil)
				out.finish(http.StatusOK, s.acceptBatch(batch, Request{Identity: who, Header: r.Header, broken: r.Context().Done(), send: out.send})())
			}
		})
		return
	}
	m, err := rpc.Parse(body)
	if err != nil {
		writeJSON(w, http.StatusBadRequest, (&rpc.Message{ID: m.ID, Error: err}).Line())
		return
	}
	params := rawjson.ObjectOf(m.Params)
	claimed := params.Object("_meta").Text(rpc.MetaVersion)
	serve := func() { e.postLegacy(w, r, m, who) }
	if version >= rpc.Modern || claimed != "" && !rpc.IsLegacy(claimed) {
		serve = func() { e.postModern(w, r, m, params, who) }
	}
	// Answers and cancellations always get in: running requests are waiting for them.
	if m.IsRequest() {
		e.admit(w, r, who, 1, serve)
	} else {
		serve()
	}
}

func (e *Endpoint) admit(w http.ResponseWriter, r *http.Request, who Identity, n int, serve func()) {
	if done := e.gate.Admit(w, r, who, n); done != nil {
		defer done()
		serve()
	}
}

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, bool) {
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
		Refuse(w, http.StatusUnsupportedMediaType, "send Content-Type: application/json")
		return nil, false
	}
	const trusted = 1 << 20 // how much memory a Content-Length can claim before it is sent
	body := bytes.NewBuffer(make([]byte, 0, min(max(r.ContentLength, 0), trusted)+bytes.MinRead))
	_, err := body.ReadFrom(r.Body)
	var tooLarge *http.MaxBytesError
	switch {
	case err == nil:
		return bytes.TrimSpace(body.Bytes()), true
	case errors.As(err, &tooLarge):
		RefuseSize(w, tooLarge.Limit)
	case errors.Is(err, os.ErrDeadlineExceeded):
		Refuse(w, http.StatusRequestTimeout, "the request arrived too slowly")
	default:
		Refuse(w, http.StatusBadRequest, "the request could not be read: "+err.Error())
	}
	return nil, false
}

// RefuseSize answers a request that is over limit bytes.
func RefuseSize(w http.ResponseWriter, limit int64) {
	Refuse(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the request is over the limit of %d MB; send less at a time", limit>>20))
}

// postLegacy runs a request in its session. A dropped connection does not cancel it; a notification does.
func (e *Endpoint) postLegacy(w http.ResponseWriter, r *http.Request, m *rpc.Message, who Identity) {
	var s *session
	if m.Method == rpc.Initialize && m.IsRequest() {
		s = e.sessions.add(e.server.newClient(e.ctx, true), who.Owner)
		w.Header().Set(rpc.HeaderSession, s.ID)
	} else if s = e.session(w, r, who); s == nil {
		return
	}
	defer e.sessions.release(s)
	out := newStream(w, nil)
	var line []byte
	if run := s.accept(m, Request{Identity: who, Header: r.Header, broken: r.Context().Done(), send: out.send}); run != nil {
		if response := run(); response != nil {
			line = response.Line()
		} else {
			_ = out.comment() // a cancelled request ends as an empty stream
		}
	}
	out.finish(http.StatusOK, line)
}

// postModern runs a request that stands alone. A dropped connection cancels it.
func (e *Endpoint) postModern(w http.ResponseWriter, r *http.Request, m *rpc.Message, params rawjson.Object, who Identity) {
	if !m.IsRequest() {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	if err := checkHeaders(r.Header, m.Method, params); err != nil {
		writeJSON(w, http.StatusBadRequest, (&rpc.Message{ID: m.ID, Error: err}).Line())
		return
	}
	ctx, tick := r.Context(), func() {}
	if m.Method == rpc.Listen {
		var end context.CancelFunc
		ctx, end, tick = e.watch(r, who)
		defer end()
	}
	c := e.server.newClient(ctx, false)
	defer c.close()
	out := newStream(w, tick)
	response := c.accept(m, Request{Identity: who, Header: r.Header, broken: r.Context().Done(), send: out.send})()
	out.finish(modernStatus(response.Error), response.Line())
}

func checkHeaders(h http.Header, method string, params rawjson.Object) *rpc.Error {
	claimed := params.Object("_meta").Text(rpc.MetaVersion)
	if claimed == "" {
		return rpc.Errorf(rpc.CodeInvalidParams, "_meta needs %q", rpc.MetaVersion)
	}
	if err := rpc.CheckMirrors(h, []rpc.Mirror{{Header: rpc.HeaderVersion, Value: claimed, Present: true}}); err != nil {
		return err
	}
	if claimed != rpc.Modern {
		return unsupported(claimed)
	}
	return rpc.CheckMirrors(h, rpc.Mirrors(method, params))
}

func modernStatus(err *rpc.Error) int {
	if err == nil {
		return http.StatusOK
	}
	switch err.Code {
	case rpc.CodeMethodNotFound:
		return http.StatusNotFound
	case rpc.CodeInvalidParams, rpc.CodeHeaderMismatch, rpc.CodeMissingCapability, rpc.CodeUnsupportedVersion:
		return http.StatusBadRequest
	}
	return http.StatusOK
}
