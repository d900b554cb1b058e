package browser

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"sync"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
	"golang.org/x/net/idna"

	"github.com/mcpack-dev/mcpack/internal/document/fetch"
)

const (
	pollEvery = 150 * time.Millisecond
	// A page has settled once its text has been still for quietTime. While it waits
	// for the network that is busyTime, and while it shows next to nothing, emptyTime.
	quietTime, busyTime, emptyTime = 800 * time.Millisecond, 4 * time.Second, 6 * time.Second
	// settleLimit is when a page is taken as it is, and pageLimit when one that does not answer is given up.
	settleLimit, pageLimit = 12 * time.Second, 30 * time.Second
)

//go:embed page.js
var pageScript string

// A Request is a page to render.
type Request struct {
	URL *url.URL
	// AllowPrivate lets the page itself be at a private address.
	AllowPrivate bool
	// IsWaiting reports whether HTML is still a shell or a placeholder.
	IsWaiting func(html string) bool
}

// A Page is what the browser showed.
type Page struct {
	HTML string
	URL  *url.URL
	// Settled is false if it was still changing.
	Settled bool
}

// Render loads a page with cookies, storage and a proxy of its own, and waits until its content settles.
func (b *Browser) Render(ctx context.Context, req Request) (Page, error) {
	if !isWeb(req.URL) {
		return Page{}, errors.New("only http and https pages are rendered")
	}
	browser, release, err := b.acquire(ctx)
	if err != nil {
		return Page{}, cmp.Or(ctx.Err(), err)
	}
	defer release()
	limited, cancel := context.WithTimeout(ctx, pageLimit)
	defer cancel()
	proxy, err := serveProxy(limited, &guard{home: hostPort(req.URL), allowPrivate: req.AllowPrivate})
	if err != nil {
		return Page{}, err
	}
	tab, closeTab := chromedp.NewContext(browser, chromedp.WithNewBrowserContext(func(p *target.CreateBrowserContextParams) {
		p.ProxyServer, p.ProxyBypassList = proxy, noBypass
	}))
	defer closeTab()
	work, stop := context.WithCancel(tab)
	defer stop()
	context.AfterFunc(limited, stop)
	shown, err := load(work, req)
	switch {
	case err == nil:
		return shown, nil
	case ctx.Err() != nil:
		return Page{}, ctx.Err()
	case browser.Err() != nil:
		return Page{}, errors.New("the browser died")
	case limited.Err() != nil:
		return Page{}, errors.New("the page did not answer the browser in time")
	}
	return Page{}, err
}

func isWeb(u *url.URL) bool { return u.Scheme == "http" || u.Scheme == "https" }

// hostPort spells a page's server as the browser will ask for it.
func hostPort(u *url.URL) string {
	host := strings.ToLower(u.Hostname())
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii
	}
	return net.JoinHostPort(host, cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme]))
}

func load(tab context.Context, req Request) (Page, error) {
	w := &watcher{pending: map[network.RequestID]bool{}, tab: tab}
	if err := chromedp.Listen(tab, w.see); err != nil {
		return Page{}, err
	}
	refuseDownloads := cdpbrowser.SetDownloadBehaviorParams{Behavior: "deny", BrowserContextID: chromedp.FromContext(tab).BrowserContextID}
	if _, err := chromedp.CallBrowser(tab, cdpbrowser.SetDownloadBehavior, refuseDownloads); err != nil {
		return Page{}, err
	}
	result, err := chromedp.Call(tab, page.Navigate, page.NavigateParams{URL: req.URL.String()})
	if err != nil {
		return Page{}, err
	}
	if result.ErrorText != "" {
		return Page{}, fmt.Errorf("the browser could not load it (%s)", result.ErrorText)
	}
	return settle(tab, w, req.IsWaiting)
}

func settle(tab context.Context, w *watcher, isWaiting func(string) bool) (Page, error) {
	start := time.Now()
	text, changed := "", start
	for {
		select {
		case <-time.After(pollEvery):
		case <-tab.Done():
			return Page{}, tab.Err()
		}
		// It fails for a moment when the page moves to another.
		now, err := chromedp.Run(tab, chromedp.Evaluate[string](`document.readyState + (document.body?.innerText ?? "").slice(0, 1e6)`))
		if err != nil || now != text {
			text, changed = now, time.Now()
		}
		still, late := time.Since(changed), time.Since(start) > settleLimit
		busy, crashed := w.state()
		if crashed {
			return Page{}, errors.New("the page crashed the browser's tab")
		}
		if !late && (still < quietTime || busy && still < busyTime) {
			continue
		}
		shown, err := snapshot(tab)
		if err != nil || late || !isWaiting(shown.HTML) || !busy && still > emptyTime {
			shown.Settled = still >= quietTime
			return shown, err
		}
	}
}

func snapshot(tab context.Context) (Page, error) {
	// The page's scripts can lie about its text, but not about its location.
	script := fmt.Sprintf("[location.href, String(%s\n).slice(0, %d), String(performance.getEntriesByType('navigation')[0]?.responseStatus)]", pageScript, fetch.MaxResponse+1)
	got, err := chromedp.Run(tab, chromedp.Evaluate[[3]string](script))
	if err != nil {
		return Page{}, errors.New("the rendered page could not be read")
	}
	u, err := url.Parse(got[0])
	switch {
	case err != nil || !isWeb(u) || len(got[2]) == len("400") && got[2] >= "400":
		return Page{}, errors.New("the page went on to an address that is refused or does not load")
	case len(got[1]) > fetch.MaxResponse:
		return Page{}, fmt.Errorf("the rendered page is over %d MB", fetch.MaxResponse>>20)
	}
	return Page{HTML: got[1], URL: u}, nil
}

// A watcher follows a tab's events.
type watcher struct {
	tab context.Context

	mu      sync.Mutex
	pending map[network.RequestID]bool
	crashed bool
}

func (w *watcher) see(event any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if e.Type == network.ResourceTypeXHR || e.Type == network.ResourceTypeFetch || e.Type == network.ResourceTypeScript {
			w.pending[e.RequestID] = true
		}
	case *network.EventLoadingFinished:
		delete(w.pending, e.RequestID)
	case *network.EventLoadingFailed:
		delete(w.pending, e.RequestID)
	case *inspector.EventTargetCrashed:
		w.crashed = true
	case *page.EventJavascriptDialogOpening: // it would stop the page's scripts
		go func() { _, _ = chromedp.Call(w.tab, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{}) }()
	}
}

func (w *watcher) state() (busy, crashed bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.pending) > 0, w.crashed
}
