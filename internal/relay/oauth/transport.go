package oauth

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
)

// refreshPause spares an authorization server that is failing, and the calls that would wait for it.
const refreshPause = 5 * time.Second

// Transport returns base with the stored login to serverURL, if there is one now
// or later. The token goes only to that URL's origin, and only in requests with
// no Authorization of their own. After a 401 the request is sent once more with
// a newer token; where none can be had, the 401 is the answer. A 403 for want
// of a scope gets a body that tells the user what to run.
func Transport(base http.RoundTripper, dataDir, serverURL string) http.RoundTripper {
	if base == nil {
		base = http.DefaultTransport
	}
	f, err := fileOf(dataDir, serverURL)
	if err != nil || dataDir == "" {
		return base
	}
	return &transport{base: base, file: f}
}

type transport struct {
	base     http.RoundTripper
	file     file
	renewals singleflight.Group

	mu       sync.Mutex
	raw      []byte // the file when it was last read
	record   record // newer than raw if a refresh could not be saved
	failedAt time.Time
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if originOf(req.URL) != t.file.origin {
		return t.base.RoundTrip(req)
	}
	resp, err := t.authorized(req)
	if err == nil {
		t.stepUp(req, resp)
	}
	return resp, err
}

func (t *transport) authorized(req *http.Request) (*http.Response, error) {
	if _, own := req.Header["Authorization"]; own {
		return t.base.RoundTrip(req)
	}
	login := t.load()
	token := login.AccessToken
	if token == "" {
		return t.base.RoundTrip(req)
	}
	req, err := replayable(req)
	if err != nil {
		return nil, err
	}
	if login.due() {
		token = t.renew(req.Context(), token)
	}
	resp, err := t.send(req, token, req.Body)
	if err != nil || resp.StatusCode != http.StatusUnauthorized {
		return resp, err
	}
	newer, body := t.renew(req.Context(), token), req.Body
	if newer == token || newer == "" {
		return resp, nil
	}
	resp.Body.Close()
	if req.GetBody != nil {
		if body, err = req.GetBody(); err != nil {
			return nil, err
		}
	}
	return t.send(req, newer, body)
}

// CloseIdleConnections lets [http.Client.CloseIdleConnections] reach the base.
func (t *transport) CloseIdleConnections() { (&http.Client{Transport: t.base}).CloseIdleConnections() }

// send leaves req as it is, so that a redirect made from it carries no token.
func (t *transport) send(req *http.Request, token string, body io.ReadCloser) (*http.Response, error) {
	req = req.Clone(req.Context())
	if req.Body = body; token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	return t.base.RoundTrip(req)
}

func replayable(req *http.Request) (*http.Request, error) {
	if req.Body == nil || req.Body == http.NoBody || req.GetBody != nil {
		return req, nil
	}
	defer req.Body.Close()
	body, err := io.ReadAll(req.Body)
	req = req.Clone(req.Context())
	req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	req.Body, _ = req.GetBody()
	return req, err
}

// load reads the file for each request. That takes microseconds, and unlike a
// modification time it never misses another process's refresh.
func (t *transport) load() record {
	t.mu.Lock()
	defer t.mu.Unlock()
	raw, err := os.ReadFile(t.file.path)
	if (err == nil || errors.Is(err, os.ErrNotExist)) && !bytes.Equal(raw, t.raw) {
		t.raw, t.record, t.failedAt = raw, decode(raw), time.Time{}
	}
	return t.record
}

// renew returns the token to use in place of stale, which is stale itself if
// there is no other. A refresh outlives the request that began it, because a
// rotated refresh token that is not saved loses the login.
func (t *transport) renew(ctx context.Context, stale string) string {
	done := t.renewals.DoChan(stale, func() (any, error) {
		ctx := context.WithoutCancel(ctx)
		return nil, t.file.locked(ctx, func() error { return t.refreshLocked(ctx, stale) })
	})
	select {
	case <-done:
	case <-ctx.Done():
	}
	return t.load().AccessToken
}

func (t *transport) refreshLocked(ctx context.Context, stale string) error {
	login := t.load()
	t.mu.Lock()
	paused := time.Since(t.failedAt) < refreshPause
	t.mu.Unlock()
	if login.RefreshToken == "" || paused || login.AccessToken != stale && !login.due() {
		return nil
	}
	next, err := refresh(ctx, login)
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case errors.Is(err, errRevoked): // no process need ask again
		next = login
		next.RefreshToken = ""
	case err != nil:
		t.failedAt = time.Now()
		return err
	}
	t.record = next
	return t.file.save(next)
}
