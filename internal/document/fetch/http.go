package fetch

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/netguard"
)

const (
	// DefaultTimeout bounds a fetch, with its redirects and its body.
	DefaultTimeout = 20 * time.Second

	maxRedirects = 10
	accept       = "text/markdown, text/html;q=0.9, application/xhtml+xml;q=0.9, text/plain;q=0.8, */*;q=0.5"
	userAgent    = "Mozilla/5.0 (compatible; mcpack; +https://github.com/mcpack-dev/mcpack)"
)

// Options bound a fetch. The zero value reaches public addresses only.
type Options struct {
	AllowPrivate bool          // also reach loopback and private addresses
	Timeout      time.Duration // zero means DefaultTimeout
	// Via, unless nil, puts a transport such as a cache in front of the network.
	Via func(network http.RoundTripper) http.RoundTripper
}

// URL fetches an http or https URL. Every error is an *Error.
func URL(ctx context.Context, source string, opts Options) (*Resource, error) {
	var transport http.RoundTripper = netguard.Transport{AllowPrivate: opts.AllowPrivate}
	if opts.Via != nil {
		transport = opts.Via(transport)
	}
	return get(ctx, source, transport, cmp.Or(opts.Timeout, DefaultTimeout))
}

// ParseURL parses an http or https URL. Unlike url.Parse, it does not repeat
// credentials in its error.
func ParseURL(source string) (*url.URL, error) {
	u, err := url.Parse(source)
	switch {
	case err == nil && u.Scheme != "" && u.Scheme != "http" && u.Scheme != "https":
		return nil, failf(BadInput, "the scheme %.20q is not supported; give an http or https URL, or a file's path", u.Scheme)
	case err != nil, u.Scheme == "", u.Hostname() == "":
		return nil, failf(BadInput, "%.200q is not a valid URL; write it like https://example.com/page, with special characters percent-encoded", netguard.Redact(source))
	}
	u.RawQuery = strings.ReplaceAll(u.RawQuery, " ", "%20") // net/http would send it as it is
	return u, nil
}

// CheckURL applies the address rule as far as it can be without a lookup, for a
// URL that another program will fetch.
func CheckURL(u *url.URL, allowPrivate bool) error {
	if err := netguard.CheckHost(u.Hostname(), allowPrivate); err != nil {
		return explain(context.Background(), u, err)
	}
	return nil
}

func get(ctx context.Context, source string, transport http.RoundTripper, timeout time.Duration) (*Resource, error) {
	u, err := ParseURL(source)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	res, err := download(ctx, u, transport)
	if err != nil {
		return nil, explain(ctx, netguard.RedactURL(u), err)
	}
	return res, nil
}

// download also follows a page that only forwards, as a browser would. One that leads back to itself is returned.
func download(ctx context.Context, u *url.URL, transport http.RoundTripper) (*Resource, error) {
	jar, err := cookiejar.New(nil) // some sites redirect until their cookie comes back
	if err != nil {
		return nil, err
	}
	client := &http.Client{Transport: transport, Jar: jar, CheckRedirect: checkRedirect}
	visited := map[string]bool{}
	for forwards := 0; ; forwards++ {
		res, final, err := request(ctx, client, u)
		if err != nil || res.MediaType != "text/html" && res.MediaType != "application/xhtml+xml" {
			return res, err
		}
		visited[withoutFragment(final)] = true
		u = LeadsOf(res.Body, final).Forward
		if u == nil || visited[withoutFragment(u)] || forwards == maxRedirects {
			return res, nil
		}
	}
}

func withoutFragment(u *url.URL) string {
	address, _, _ := strings.Cut(u.String(), "#")
	return address
}

// request also returns the URL after redirects, with its credentials.
func request(ctx context.Context, client *http.Client, u *url.URL) (*Resource, *url.URL, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return nil, nil, err
	}
	req.Header.Set("Accept", accept)
	req.Header.Set("Accept-Encoding", "gzip, br, zstd")
	req.Header.Set("User-Agent", userAgent)
	resp, err := client.Do(req)
	if err != nil {
		return nil, nil, err
	}
	defer resp.Body.Close()
	res, err := readResponse(resp)
	return res, resp.Request.URL, err
}

func readResponse(resp *http.Response) (*Resource, error) {
	res := &Resource{URL: netguard.RedactURL(resp.Request.URL), Path: resp.Request.URL.Path}
	if resp.StatusCode < 200 || resp.StatusCode > 299 {
		return nil, statusError(res.URL, resp.StatusCode)
	}
	res.MediaType, res.Charset = parseContentType(resp.Header.Get("Content-Type"))
	// Other binary types are told by their bytes; these may never end. A .ts file is often served as video.
	if kind, _, _ := strings.Cut(res.MediaType, "/"); kind == "audio" || kind == "video" && res.MediaType != "video/mp2t" {
		return nil, binaryError(res.MediaType)
	}
	if resp.ContentLength > MaxResponse {
		return nil, errTooLarge
	}
	body, err := readBody(resp)
	res.Body = body
	return res, err
}

func checkRedirect(req *http.Request, via []*http.Request) error {
	req.Header.Del("Referer") // it would carry a signed query to the next host
	if len(via) > maxRedirects {
		return failf(Temporary, "%s redirects more than %d times, probably in a loop; open it in a browser and use the address where it ends",
			netguard.RedactURL(via[0].URL), maxRedirects)
	}
	if req.URL.Scheme != "http" && req.URL.Scheme != "https" {
		return failf(BadInput, "%s redirects to the scheme %.20q, which is not supported; use another URL", netguard.RedactURL(via[0].URL), req.URL.Scheme)
	}
	return nil
}

// parseContentType keeps what it can of a malformed header, of which mime would drop every parameter.
func parseContentType(header string) (mediaType, charset string) {
	header = strings.ToLower(header)
	mediaType, _, _ = strings.Cut(header, ";")
	_, charset, _ = strings.Cut(header, "charset=")
	charset, _, _ = strings.Cut(charset, ";")
	return strings.TrimSpace(mediaType), strings.Trim(charset, `"' `)
}

func statusError(u *url.URL, status int) error {
	kind, next := Permanent, "check the URL"
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		next = "the page needs a login or refuses robots, so get it with a browser tool and pass its HTML to pack_content"
	case status == http.StatusProxyAuthRequired:
		next = "check the credentials in the proxy variables"
	case status == http.StatusRequestTimeout, status == http.StatusTooManyRequests, status >= 500:
		kind, next = Temporary, "try again later"
	}
	return failf(kind, "%s answered HTTP %d %s; %s", u, status, http.StatusText(status), next)
}

// explain turns any failure of a fetch into an *Error.
func explain(ctx context.Context, u *url.URL, err error) error {
	if ours, ok := errors.AsType[*Error](err); ok {
		return ours
	}
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		err = urlErr.Err // the wrapper repeats the URL
	}
	netErr, isNet := errors.AsType[net.Error](err)
	dnsErr, isDNS := errors.AsType[*net.DNSError](err)
	_, isCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	refusal, isRefusal := errors.AsType[*netguard.Refusal](err)
	switch {
	case isRefusal && refusal.Private:
		return failf(BadInput, "%v; use a public URL, or have the operator allow private addresses (pack.allowPrivate)", refusal)
	case isRefusal:
		return failf(BadInput, "%v; use a public URL", refusal)
	case errors.Is(err, netguard.ErrProxy):
		return failf(Permanent, "%v", err)
	case errors.Is(err, netguard.ErrUnresolved):
		return failf(Temporary, "%s: %v; check the name, or have the operator leave the check to the proxy (pack.allowPrivate)", u, err)
	case isTooLarge(err):
		return failf(BadInput, "%s is over the limit of %d MB; download it and pack the part that you need", u, MaxResponse>>20)
	case errors.Is(ctx.Err(), context.DeadlineExceeded), isNet && netErr.Timeout():
		return failf(Timeout, "%s did not arrive in time; try again, or download it and pack the file", u)
	case isDNS:
		return failf(Temporary, "cannot find the host %s; check the address and the network", dnsErr.Name)
	case isCertificate:
		return failf(Temporary, "cannot trust %s: %v; if the certificate is your own, add its authority to the system's store", u, err)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return failf(Temporary, "%s broke off before its end; try again", u)
	case strings.Contains(err.Error(), "Location header"):
		// net/http has no type for this error, and its text quotes the header with any credentials.
		return failf(Temporary, "%s redirects to an invalid address; check the URL", u)
	}
	return failf(Temporary, "cannot fetch %s: %v; check the address and try again", u, err)
}
