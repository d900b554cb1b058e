package auth

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/auth/authtest"
	"github.com/mcpack-dev/mcpack/internal/config"
)

// BenchmarkAuthenticate sets the check beside the least that an HTTP call can
// cost: a round trip on loopback to a handler that does nothing.
func BenchmarkAuthenticate(b *testing.B) {
	issuer := authtest.New(b, authtest.Options{})
	static, sum := NewToken()
	// About 1 KB, as issuers' tokens are with a few groups.
	access := issuer.Token(claims{"role": "dev", "groups": strings.Repeat("engineering,", 25)})
	a := New(config.Auth{OIDC: issuer.Config(), Tokens: []config.Token{{Name: "ci", SHA256: sum}}}, []string{"dev"}, "", nil)
	check := func(token string, before func()) func(*testing.B) {
		return func(b *testing.B) {
			w, r := httptest.NewRecorder(), request("Bearer "+token)
			b.ReportAllocs()
			for b.Loop() {
				before()
				if _, ok := a.Authenticate(w, r); !ok {
					b.Fatal(w.Body)
				}
			}
			b.ReportMetric(float64(len(token)), "token-bytes")
		}
	}
	b.Run("static", check(static, func() {}))
	b.Run("oidc", check(access, func() {}))
	b.Run("oidc first use", check(access, func() { clear(a.verified.entries) }))
	b.Run("empty HTTP call", func(b *testing.B) {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) }))
		defer server.Close()
		for b.Loop() {
			resp, err := server.Client().Post(server.URL, "application/json", strings.NewReader("{}"))
			if err != nil {
				b.Fatal(err)
			}
			_, _ = io.Copy(io.Discard, resp.Body)
			resp.Body.Close()
		}
	})
}
