package site

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/netguard"
	"github.com/mcpack-dev/mcpack/internal/document"
	"github.com/mcpack-dev/mcpack/internal/document/fetch"
	"github.com/mcpack-dev/mcpack/internal/document/shelf"
)

const (
	// atOnce is how many pages are fetched side by side. More is faster, and learns less between them.
	atOnce = 4
	// Each round ranks all that is known, so in a long crawl a round adds one part in growthShare.
	growthShare = 8
	// One fetch in hubShare may go to a contents or index page.
	hubShare = 6
	// A passage is a clear answer if two of three things hold. It has clearCoverage of the question, with clearCloseness
	// of it in one place. It has stayed the best for settledRounds. No link that is left has rivalShare of what its own had.
	clearCoverage, clearCloseness, settledRounds, rivalShare = 0.9, 0.7, 3, 0.5
	// maxCrawlBytes bounds the text that a crawl holds.
	maxCrawlBytes = 64 << 20
)

var errOffLimits = &fetch.Error{Kind: fetch.Permanent, Message: "it redirects off the site, or to where robots.txt forbids"}

// A crawl is one search of a site.
type crawl struct {
	opts      Options
	query     string
	pacer     *pacer
	transport http.RoundTripper

	home     *url.URL // the first page, after redirects; nil until it is read
	login    *url.Userinfo
	robots   robots
	frontier *frontier
	barred   map[string]bool // the pages that robots.txt forbids

	pages      []page
	origins    map[string]*target // by the page's name
	seen       map[[sha256.Size]byte]bool
	size       int
	left       int      // fetches, counting those that the cache answers, so that a warm crawl is the same as a cold one
	searchPage *url.URL // of a Sphinx manual
	leader     string   // the best passage so far, and for how many rounds
	led        int
}

// A visit is a page as it was read.
type visit struct {
	url   *url.URL
	doc   document.Result
	page  page
	links []link
}

func crawlFrom(ctx context.Context, source, query string, opts Options) (*corpus, error) {
	start, err := fetch.ParseURL(source)
	if err != nil {
		return nil, err
	}
	c := &crawl{opts: opts, query: query, left: opts.MaxPages - 1, seen: map[[sha256.Size]byte]bool{}, barred: map[string]bool{}, origins: map[string]*target{}}
	c.pacer = &pacer{next: netguard.Transport{AllowPrivate: opts.Reader.AllowPrivate}, shelf: opts.Shelf, limit: math.MaxInt} // the first page may redirect
	c.transport = shelf.Transport{Shelf: opts.Shelf, Next: c.pacer, AllowPrivate: opts.Reader.AllowPrivate}
	c.opts.Reader.Get, c.opts.Reader.Frugal = c.fetch, true
	first, err := c.read(ctx, start)
	if err != nil {
		return nil, err
	}
	c.home, c.pacer.limit = first.url, opts.MaxPages
	if start.Scheme == c.home.Scheme && start.Host == c.home.Host {
		c.login = start.User
	}
	c.frontier = newFrontier(query, c.home, opts.MaxPages/hubShare)
	c.frontier.target(start, 0).taken = true
	stopped := c.follow(ctx, first)
	found, _ := newCorpus(c.pages)
	found.notes = c.report(stopped)
	return found, nil
}

// follow reads on from the first page, and says why it stopped.
func (c *crawl) follow(ctx context.Context, first visit) (why string) {
	var barred error
	if c.left > 1 && len(first.links) > 0 {
		barred = c.readRobots(ctx)
	} else if len(first.links) > 0 {
		c.left = 0
	}
	c.keep(first, 0)
	if barred != nil {
		return "robots.txt could not be read"
	}
	for round := 0; ; round++ {
		waiting := c.frontier.waiting()
		switch {
		case ctx.Err() != nil:
			return "time ran out"
		case c.left <= 0, errors.Is(c.pacer.halt, errSpent):
			return "max_pages was reached"
		case c.pacer.halt != nil:
			return c.pacer.halt.Error()
		case c.size > maxCrawlBytes:
			return "the pages are too large"
		case c.isClear(waiting):
			return "the answer was clear"
		}
		if round == 1 || round == 0 && len(waiting) == 0 && first.doc.Format == document.HTML {
			c.readLists(ctx, len(first.links) == 0)
			waiting, round = c.frontier.waiting(), 1
		}
		if len(waiting) == 0 {
			return ""
		}
		c.readBatch(ctx, c.frontier.take(waiting, min(max(atOnce, len(c.pages)/growthShare), c.left)))
	}
}

func (c *crawl) isClear(waiting []*target) bool {
	sofar, _ := newCorpus(c.pages)
	found := sofar.search(c.query)
	matches := found.Matches
	if len(matches) == 0 {
		return false
	}
	best := sofar.text(matches[0].Passage)
	if best.Body != c.leader {
		c.leader, c.led = best.Body, 0
	}
	c.led++
	m, on := matches[0], sofar.pages[sofar.pageOf(matches[0].Passage)]
	if !sofar.fits(found) || best.Discount >= sideDiscount || on.Side {
		return false
	}
	promised := m.Coverage // of the first page, to which no link led
	if on.Name != c.pages[0].Name {
		promised = c.origins[on.Name].coverage
	}
	whole, settled := m.Coverage >= clearCoverage && m.Closeness >= clearCloseness, c.led > settledRounds
	unrivalled := len(waiting) > 0 && waiting[0].coverage < rivalShare*promised && m.Coverage >= rivalShare
	return whole && (settled || unrivalled) || settled && unrivalled
}

func (c *crawl) readBatch(ctx context.Context, batch []*target) {
	visits, errs := make([]visit, len(batch)), make([]error, len(batch))
	inParallel(len(batch), atOnce, func(i int) {
		visits[i], errs[i] = guarded(func() (visit, error) { return c.read(ctx, batch[i].url) })
	})
	c.left -= len(batch)
	for i, t := range batch {
		switch {
		case errs[i] == nil:
			c.keep(visits[i], t.depth)
			c.origins[visits[i].page.Name] = t
		case ctx.Err() != nil, errors.Is(errs[i], c.pacer.halt):
			t.taken = false
		default:
			c.pages = append(c.pages, page{Name: nameOf(t.url), Problem: errs[i].Error()})
		}
	}
}

func (c *crawl) read(ctx context.Context, u *url.URL) (visit, error) {
	res, err := c.fetch(ctx, u)
	if err != nil {
		return visit{}, err
	}
	doc, err := c.opts.Reader.Convert(ctx, res, u)
	if err != nil {
		return visit{}, err
	}
	final := *res.URL
	final.Fragment = u.Fragment
	return visit{&final, doc, newPage(nameOf(&final), doc), linksOf(doc, res.URL)}, nil
}

// nameOf is a page's address as it is shown: without credentials, and with a fragment only if that names the page.
func nameOf(u *url.URL) string {
	name := netguard.RedactURL(u)
	if isRouted("#" + u.Fragment) {
		name.Fragment = u.Fragment
	}
	return netguard.Redact(name.String())
}

func (c *crawl) fetch(ctx context.Context, u *url.URL) (*fetch.Resource, error) {
	return c.get(ctx, u, c)
}

func (c *crawl) get(ctx context.Context, u *url.URL, via http.RoundTripper) (*fetch.Resource, error) {
	asked := *u
	if c.home != nil && u.Scheme == c.home.Scheme && u.Host == c.home.Host {
		asked.User = c.login
	}
	return fetch.URL(ctx, asked.String(), fetch.Options{Timeout: c.opts.FetchTimeout, Via: func(http.RoundTripper) http.RoundTripper { return via }})
}

// RoundTrip holds every hop after the first page to the site and its robots.txt.
func (c *crawl) RoundTrip(req *http.Request) (*http.Response, error) {
	if c.home != nil && (!c.isOnSite(req.URL) || !c.robots.allows(req.URL)) {
		return nil, errOffLimits
	}
	return c.transport.RoundTrip(req)
}

func (c *crawl) isOnSite(u *url.URL) bool {
	return (u.Scheme == "http" || u.Scheme == "https") && strings.EqualFold(u.Host, c.home.Host)
}

// keep adds a page and its links, unless another address gave the same, as on a site that answers everything.
func (c *crawl) keep(v visit, depth int) {
	c.frontier.target(v.url, depth).taken = true
	// Relative links make the Markdown of the same markup differ.
	text, markup := sha256.Sum256([]byte(v.doc.Markdown)), sha256.Sum256([]byte(v.doc.Markup))
	if c.seen[text] && v.doc.Markdown != "" || c.seen[markup] && v.doc.Markup != "" {
		return
	}
	c.seen[text], c.seen[markup] = true, true
	c.size, c.pages = c.size+len(v.doc.Markdown), append(c.pages, v.page)
	for _, l := range v.links {
		if c.admits(l.to) {
			c.frontier.mention(l, depth+1)
		}
	}
	if c.searchPage == nil {
		c.searchPage = sphinxSearchPage(v.doc, v.url)
	}
}

func (c *crawl) admits(u *url.URL) bool {
	if !c.isOnSite(u) || isAsset(u.Path) || strings.HasSuffix(u.Path, ".js") || strings.Contains(u.Path, "/_sources/") {
		return false
	}
	u.Scheme, u.User = c.home.Scheme, nil
	if !c.robots.allows(u) {
		c.barred[keyOf(u)] = true
		return false
	}
	return true
}

// text fetches a file that helps the crawl, if a fetch is left.
func (c *crawl) text(ctx context.Context, base *url.URL, ref string) (string, error) {
	u, err := base.Parse(strings.TrimSpace(ref))
	if err != nil || c.left <= 0 || !c.isOnSite(u) || !c.robots.allows(u) {
		return "", errOffLimits
	}
	c.left--
	return textOf(c.fetch(ctx, u))
}

func textOf(res *fetch.Resource, err error) (string, error) {
	if err != nil {
		return "", err
	}
	return res.Text()
}

// readRobots fails if the site may have rules that it could not give, since all is then forbidden.
func (c *crawl) readRobots(ctx context.Context) error {
	c.left--
	text, err := textOf(c.get(ctx, c.home.ResolveReference(&url.URL{Path: "/robots.txt"}), c.transport)) // it may be on another host
	if failed, ok := errors.AsType[*fetch.Error](err); ok && (failed.Kind == fetch.Temporary || failed.Kind == fetch.Timeout) {
		return err
	}
	c.robots = parseRobots(text)
	c.pacer.delay = c.robots.delay
	return nil
}

// readLists learns of pages from a Sphinx manual's index or else from sitemaps.
func (c *crawl) readLists(ctx context.Context, needsRobots bool) {
	const maxSitemaps, leastLeft = 3, 3
	if c.left < leastLeft || needsRobots && c.readRobots(ctx) != nil || c.readSphinx(ctx) {
		return
	}
	sitemaps := c.robots.sitemaps
	if len(sitemaps) == 0 {
		sitemaps = slices.Compact([]string{cmp.Or(c.frontier.folder, "/") + "sitemap.xml", "/sitemap.xml"})
	}
	for i := 0; i < min(len(sitemaps), maxSitemaps) && c.left > 1; i++ {
		text, _ := c.text(ctx, c.home, sitemaps[i]) // most sites have none
		pages, more := parseSitemap(text)
		sitemaps = append(sitemaps, more...)
		for _, ref := range pages {
			if u, err := c.home.Parse(strings.TrimSpace(ref)); err == nil && c.admits(u) {
				c.frontier.mention(link{to: u}, 2)
			}
		}
	}
}

func (c *crawl) readSphinx(ctx context.Context) (found bool) {
	if c.searchPage == nil {
		return false
	}
	ref := sphinxIndex
	if strings.HasSuffix(c.searchPage.Path, "/") {
		ref = "../" + ref
	}
	script, _ := c.text(ctx, c.searchPage, ref)
	links := parseSphinx(script, c.searchPage)
	for _, l := range links {
		if c.admits(l.to) {
			t := c.frontier.target(l.to, 2)
			t.contents.Title, t.contents.Body = l.text, l.around
		}
	}
	return len(links) > 0
}

func (c *crawl) report(stopped string) []string {
	read, waiting := 0, 0
	for _, p := range c.pages {
		if p.Problem == "" {
			read++
		}
	}
	for _, t := range c.frontier.targets {
		if !t.taken {
			waiting++
		}
	}
	notes := []string{"Searched " + count(read, "page") + "."}
	if waiting > 0 {
		notes = append(notes, fmt.Sprintf("Not searched: %s, because %s.", count(waiting, "linked page"), cmp.Or(stopped, "time ran out")))
	}
	if len(c.barred) > 0 {
		notes = append(notes, "Not searched: "+count(len(c.barred), "page")+" that robots.txt forbids.")
	}
	return append(notes, problems(c.pages)...)
}
