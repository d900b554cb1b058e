// Package browser renders pages in an installed Chrome, Chromium or Edge. All
// the browser's traffic passes through a proxy that holds it to the address rule.
package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/chromedp"
)

const (
	// idleTime trades the seconds that a start takes against some 200 MB of memory.
	idleTime = time.Minute
	maxTabs  = 4
	// Without noBypass, loopback and link-local addresses would not go to the proxy.
	noBypass     = "<-loopback>"
	startTimeout = 30 * time.Second
)

// The reasons for which no page can be rendered.
var (
	ErrMissing = errors.New("no Chrome, Chromium or Edge is installed")
	ErrRoot    = errors.New("a browser cannot sandbox itself as root: run mcpack as another user, or set pack.renderWithoutSandbox")
)

// A Browser starts when it is first needed, is shared by all callers, and closes when idle. The zero value is ready.
type Browser struct {
	// WithoutSandbox lets it run where it cannot sandbox itself.
	WithoutSandbox bool

	mu      sync.Mutex
	running *process
	users   int
	idle    *time.Timer
	tabs    chan struct{}
}

// process is one run of the browser. Its context ends if it dies.
type process struct {
	ctx  context.Context
	stop func()
}

// acquire returns the running browser's context once a tab is free. release must follow.
func (b *Browser) acquire(ctx context.Context) (browser context.Context, release func(), err error) {
	b.mu.Lock()
	if b.tabs == nil {
		b.tabs = make(chan struct{}, maxTabs)
	}
	b.mu.Unlock()
	select {
	case b.tabs <- struct{}{}:
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.running == nil || b.running.ctx.Err() != nil {
		b.stopLocked()
		b.running, err = start(ctx, b.WithoutSandbox)
	}
	if err != nil {
		<-b.tabs
		return nil, nil, err
	}
	b.users++
	return b.running.ctx, b.release, nil
}

func (b *Browser) release() {
	<-b.tabs
	b.mu.Lock()
	defer b.mu.Unlock()
	b.users--
	if b.idle != nil {
		b.idle.Stop()
	}
	b.idle = time.AfterFunc(idleTime, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.users == 0 {
			b.stopLocked()
		}
	})
}

// Close ends the browser's processes and removes its profile. A later page starts another.
func (b *Browser) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.stopLocked()
}

func (b *Browser) stopLocked() {
	if b.running != nil {
		b.running.stop()
		b.running = nil
	}
}

func start(ctx context.Context, withoutSandbox bool) (*process, error) {
	path := find()
	switch {
	case path == "":
		return nil, ErrMissing
	case os.Geteuid() == 0 && !withoutSandbox:
		return nil, ErrRoot
	}
	home, err := os.MkdirTemp("", "mcpack-")
	if err != nil {
		return nil, err
	}
	life, end := context.WithCancel(context.Background())
	// Each page has a proxy of its own. This one is for what the browser asks by itself, such as updates.
	nowhere, err := serveProxy(life, nil)
	allocator, closeAllocator := chromedp.NewExecAllocator(life, flags(path, home, nowhere, withoutSandbox)...)
	quiet := func(string, ...any) {}
	browser, closeBrowser := chromedp.NewContext(allocator, chromedp.WithLogf(quiet), chromedp.WithErrorf(quiet))
	p := &process{browser, func() {
		closeBrowser()
		closeAllocator() // it waits for the browser to end
		end()
		_ = os.RemoveAll(home) // the system clears what is left in its own time
	}}
	if err == nil {
		started := context.AfterFunc(ctx, end)
		err = chromedp.Do(browser)
		started()
	}
	if err != nil {
		p.stop()
		if strings.Contains(strings.ToLower(err.Error()), "sandbox") && !withoutSandbox {
			return nil, errors.New("the browser cannot sandbox itself on this system: allow user namespaces, or set pack.renderWithoutSandbox")
		}
		return nil, fmt.Errorf("the browser did not start: %.200s", strings.Join(strings.Fields(err.Error()), " "))
	}
	return p, nil
}

// flags leaves out chromedp's defaults, which switch off the pop-up blocker and, for root, the sandbox.
func flags(path, home, proxy string, withoutSandbox bool) []chromedp.ExecAllocatorOption {
	opts := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path), chromedp.UserDataDir(filepath.Join(home, "profile")),
		chromedp.Headless, chromedp.NoFirstRun, chromedp.NoDefaultBrowserCheck, chromedp.DisableGPU,
		chromedp.StartTimeout(startTimeout), chromedp.WindowSize(1280, 2000), chromedp.NoInheritEnv, chromedp.Env(environment(home)...),
		chromedp.Flag("no-sandbox", withoutSandbox),
		chromedp.ProxyServer(proxy), chromedp.Flag("proxy-bypass-list", noBypass),
		// These close the ways around a proxy: name lookups, and WebRTC's UDP, whose switch has two names.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("webrtc-ip-handling-policy", "disable_non_proxied_udp"),
		chromedp.Flag("force-webrtc-ip-handling-policy", "disable_non_proxied_udp"),
		chromedp.Flag("disable-features", "Translate,MediaRouter,WebRtcHideLocalIpsWithMdns"),
		chromedp.Flag("blink-settings", "imagesEnabled=false"), chromedp.Flag("password-store", "basic"),
	}
	for _, name := range []string{
		"disable-quic", "disable-background-networking", "disable-component-update", "disable-sync", "disable-extensions", "disable-default-apps",
		"disable-breakpad", "disable-dev-shm-usage", "disable-background-timer-throttling", "disable-renderer-backgrounding", "use-mock-keychain",
	} {
		opts = append(opts, chromedp.Flag(name, true))
	}
	return opts
}

// environment keeps the servers' secrets from the browser, and on Linux its crash reports and caches out of the user's folders.
func environment(home string) []string {
	kept := []string{
		"PATH", "HOME", "USER", "LANG", "LC_ALL", "TZ", "TMPDIR", "LD_LIBRARY_PATH", "FONTCONFIG_PATH", "XDG_RUNTIME_DIR",
		"SYSTEMROOT", "WINDIR", "TEMP", "TMP", "USERPROFILE", "LOCALAPPDATA", "APPDATA", "PROGRAMDATA", "PROGRAMFILES",
	}
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains(kept, strings.ToUpper(name))
	})
	if runtime.GOOS == "linux" {
		env = append(env, "XDG_CONFIG_HOME="+home, "XDG_CACHE_HOME="+home)
	}
	const longestForSocket = 60 // it makes one there, and a socket's path has at most 108 bytes
	if runtime.GOOS == "linux" && len(home) <= longestForSocket {
		env = append(env, "TMPDIR="+home)
	}
	return env
}
