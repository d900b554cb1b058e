//go:build integration && linux

package pack

import (
	"os"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/testkit/netns"
)

func TestRendering(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	profiles := t.TempDir()
	t.Setenv("TMPDIR", profiles)
	site := servePages(t, map[string]string{
		"/guide": guide,
		"/":      `<html><div id="root"></div><script src="/app.js"></script>`,
		"/app.js": `root.innerHTML = location.hash == "#/auth" ? "<h1>Logging in</h1><p>A refresh token expires after 90 days.</p>"
			: "<p>Welcome to the handbook.</p><a href='#/auth'>Tokens</a>"`,
	})
	browser := NewBrowser(&BrowserOptions{WithoutSandbox: true})
	defer browser.Close()

	mustSource(t, site+"/guide", Options{Browser: browser})
	if started, _ := os.ReadDir(profiles); len(started) > 0 {
		t.Error("a page that needs no browser started one")
	}
	answer, err := SearchDocs(t.Context(), site, "when does a refresh token expire?", &SearchOptions{AllowPrivate: true, Browser: browser})
	if err != nil || len(answer.Passages) == 0 {
		t.Fatal(answer, err)
	}
	if got := mustSource(t, answer.Passages[0].Address, Options{Browser: browser}); got != "# Logging in\n\nA refresh token expires after 90 days." {
		t.Errorf("%s gave %q", answer.Passages[0].Address, got)
	}
	if os.Geteuid() == 0 {
		if _, err := Source(t.Context(), site, &Options{AllowPrivate: true, Browser: NewBrowser(nil)}); err == nil || !strings.Contains(err.Error(), "renderWithoutSandbox") {
			t.Errorf("root got %v", err)
		}
	}
}
