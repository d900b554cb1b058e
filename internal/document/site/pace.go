package site

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/mcpack-dev/mcpack/internal/document/fetch"
	"github.com/mcpack-dev/mcpack/internal/document/shelf"
)

// maxPause is the longest wait that a search sits out. A site that asks for more is left alone until then.
const maxPause = 10 * time.Second

var errSpent = &fetch.Error{Kind: fetch.Temporary, Message: "max_pages is used up"}

// A pacer is the transport that counts a crawl's requests, and keeps to the pauses that the site asks for.
type pacer struct {
	next  http.RoundTripper
	shelf *shelf.Shelf // keeps a long pause for later searches

	mu          sync.Mutex
	sent, limit int
	delay       time.Duration // between requests
	earliest    time.Time     // of the next request
	halt        error         // why no more are sent
}

func (p *pacer) RoundTrip(req *http.Request) (*http.Response, error) {
	key := []string{"pause/1", req.URL.Host}
	if until, err := time.Parse(time.RFC3339, string(p.shelf.Get(key...))); err == nil {
		p.pause(until)
	}
	for retried := false; ; retried = true {
		if err := p.await(req.Context()); err != nil {
			return nil, err
		}
		resp, err := p.next.RoundTrip(req)
		if err != nil {
			return nil, err
		}
		until, given := retryAfter(resp)
		if resp.StatusCode != http.StatusTooManyRequests && (resp.StatusCode != http.StatusServiceUnavailable || !given) {
			return resp, nil
		}
		if given {
			p.pause(until)
			p.shelf.Put([]byte(until.Format(time.RFC3339Nano)), key...)
		}
		if retried || !given {
			p.stop(&fetch.Error{Kind: fetch.Temporary, Message: "the site asks for fewer requests; try again later"})
			return resp, nil
		}
		_ = resp.Body.Close() // it is only a notice
	}
}

func retryAfter(resp *http.Response) (until time.Time, given bool) {
	const longest = time.Hour
	value := resp.Header.Get("Retry-After")
	var wait time.Duration
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(value); err == nil {
		wait = time.Until(date)
	} else {
		return time.Time{}, false
	}
	return time.Now().Add(min(wait, longest)), true
}

func (p *pacer) pause(until time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if until.After(p.earliest) {
		p.earliest = until
	}
}

func (p *pacer) stop(why error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.halt = why
}

// await returns when a request may be sent, and counts it.
func (p *pacer) await(ctx context.Context) error {
	for {
		wait, err := p.take()
		if wait <= 0 {
			return err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (p *pacer) take() (wait time.Duration, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	wait = time.Until(p.earliest)
	switch {
	case p.halt != nil:
	case wait > maxPause:
		p.halt = &fetch.Error{Kind: fetch.Temporary, Message: fmt.Sprintf("the site asks for a pause of %v; try again after it", wait.Round(time.Second))}
	case p.sent >= p.limit:
		p.halt = errSpent
	case wait > 0:
		return wait, nil
	default:
		p.sent, p.earliest = p.sent+1, time.Now().Add(p.delay)
	}
	return 0, p.halt
}
