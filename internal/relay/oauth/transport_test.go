package oauth

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/auth/authtest"
)

func loggedIn(t *testing.T, opts authtest.Options) *site {
	s := newSite(t, opts)
	must(t, Login(t.Context(), s.opts))
	return s
}

// age makes the stored token due for a refresh.
func (s *site) age(t *testing.T) {
	data, err := os.ReadFile(s.file().path)
	must(t, err)
	r := decode(data)
	if left := time.Until(r.RefreshAt); left < 58*time.Minute || left > time.Hour-refreshEarly {
		t.Errorf("a token for an hour is to be refreshed in %v", left)
	}
	r.RefreshAt = time.Now()
	must(t, s.file().save(r))
}

func (s *site) wantRefreshes(t *testing.T, want int) {
	t.Helper()
	if got := s.Counts(); got.Refreshes != want || got.Reuses != 0 {
		t.Errorf("the issuer counts %+v, want %d refreshes and no reuse", got, want)
	}
}

func TestRefresh(t *testing.T) {
	s := loggedIn(t, authtest.Options{})
	c := s.client()
	s.want(t, c, "at first", http.StatusOK)
	s.wantRefreshes(t, 0)
	s.age(t)
	s.want(t, c, "near the expiry", http.StatusOK)
	s.wantRefreshes(t, 1)
	s.ExpireAccess()
	s.want(t, c, "after a 401", http.StatusOK)
	s.wantRefreshes(t, 2)

	s.RevokeLogins()
	s.want(t, c, "when revoked", http.StatusUnauthorized)
	if data, _ := os.ReadFile(s.file().path); decode(data).RefreshToken != "" {
		t.Error("a refused refresh token is kept")
	}
	must(t, Login(t.Context(), s.opts))
	s.want(t, c, "after a new login", http.StatusOK)
}

func TestNoRefreshToken(t *testing.T) {
	s := loggedIn(t, authtest.Options{NoRefresh: true})
	s.age(t)
	s.want(t, s.client(), "while the token works", http.StatusOK)
	s.ExpireAccess()
	s.want(t, s.client(), "afterwards", http.StatusUnauthorized)
}

func TestLoginOutlivesAnOutage(t *testing.T) {
	s := loggedIn(t, authtest.Options{})
	s.age(t)
	s.SetDown(true)
	s.want(t, s.client(), "while the old token works", http.StatusOK)
	s.ExpireAccess()
	s.want(t, s.client(), "when it does not", http.StatusUnauthorized)
	s.SetDown(false)
	s.want(t, s.client(), "when the issuer is back", http.StatusOK)
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestRetriesOnce(t *testing.T) {
	s := loggedIn(t, authtest.Options{})
	sent := 0
	refusing := roundTripper(func(*http.Request) (*http.Response, error) {
		sent++
		return &http.Response{StatusCode: http.StatusUnauthorized, Body: http.NoBody}, nil
	})
	s.want(t, &http.Client{Transport: Transport(refusing, s.opts.DataDir, s.opts.Server.URL)}, "a server that takes no token", http.StatusUnauthorized)
	if s.wantRefreshes(t, 1); sent != 2 {
		t.Errorf("the request was sent %d times", sent)
	}
}

func TestRefreshOutlivesItsRequest(t *testing.T) {
	s := loggedIn(t, authtest.Options{})
	s.age(t)
	c := s.client()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	tr := c.Transport.(*transport)
	stale := tr.load().AccessToken
	tr.renew(ctx, stale)
	<-tr.renewals.DoChan(stale, func() (any, error) { return nil, nil })
	s.wantRefreshes(t, 1)
	s.want(t, s.client(), "in another process", http.StatusOK)
	s.wantRefreshes(t, 1)
}

func TestTokenStaysWithItsServer(t *testing.T) {
	var seen atomic.Value
	other := serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { seen.Store(r.Header.Get("Authorization")) }))
	s := newSite(t, authtest.Options{})
	s.opts.Server.URL = serve(t, s.Protect(http.RedirectHandler(other, http.StatusFound))) + "/mcp"
	must(t, Login(t.Context(), s.opts))
	for _, target := range []string{s.opts.Server.URL, other} {
		seen.Store("nothing arrived")
		resp, err := s.client().Get(target)
		must(t, err)
		if resp.Body.Close(); seen.Load() != "" {
			t.Errorf("by way of %s, another origin saw %q", target, seen.Load())
		}
	}

	req, _ := http.NewRequest(http.MethodGet, s.opts.Server.URL, nil)
	req.Header.Set("Authorization", "Bearer own")
	resp, err := s.client().Do(req)
	must(t, err)
	if resp.Body.Close(); resp.StatusCode != http.StatusUnauthorized {
		t.Errorf("a request with its own header gave %d", resp.StatusCode)
	}
	s.opts.Server.URL += "/neighbour"
	s.want(t, s.client(), "another server of the same origin", http.StatusUnauthorized)
	s.wantRefreshes(t, 0)
}

// TestMain also serves as a process that makes four calls at once for each line of input.
func TestMain(m *testing.M) {
	dir, url := os.Getenv("LOGIN_TEST_DIR"), os.Getenv("LOGIN_TEST_URL")
	if dir == "" {
		os.Exit(m.Run())
	}
	c := &http.Client{Transport: Transport(nil, dir, url)}
	for in := bufio.NewScanner(os.Stdin); in.Scan(); {
		var wg sync.WaitGroup
		for range 4 {
			wg.Go(func() { fmt.Println(call(c, url)) })
		}
		wg.Wait()
	}
}

func TestProcessesShareOneRefresh(t *testing.T) {
	const processes, rounds = 5, 6
	s := loggedIn(t, authtest.Options{})
	var ins []io.Writer
	var outs []*bufio.Scanner
	for range processes {
		cmd := exec.CommandContext(t.Context(), os.Args[0])
		cmd.Env = append(os.Environ(), "LOGIN_TEST_DIR="+s.opts.DataDir, "LOGIN_TEST_URL="+s.opts.Server.URL)
		in, _ := cmd.StdinPipe()
		out, _ := cmd.StdoutPipe()
		must(t, cmd.Start())
		t.Cleanup(func() { _ = cmd.Wait() })
		ins, outs = append(ins, in), append(outs, bufio.NewScanner(out))
	}
	for round := range rounds {
		if round%2 == 0 {
			s.ExpireAccess()
		} else {
			s.age(t)
		}
		for _, in := range ins {
			fmt.Fprintln(in)
		}
		for _, out := range outs {
			for range 4 {
				if !out.Scan() || out.Text() != "200 <nil>" {
					t.Fatalf("round %d: a call gave %q; the issuer counts %+v", round, out.Text(), s.Counts())
				}
			}
		}
	}
	s.wantRefreshes(t, rounds)
}
