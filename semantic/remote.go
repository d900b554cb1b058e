package semantic

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

const (
	// remoteBatch is the most texts in a request that every common server accepts by default.
	remoteBatch = 32
	// remoteTimeout allows for a server that must first load its model, on a slow machine.
	remoteTimeout = 2 * time.Minute
	// A busy endpoint is asked this many times, after the pause that it names, within bounds.
	remoteAttempts          = 3
	minBackoff, maxBackoff  = 250 * time.Millisecond, 30 * time.Second
	maxReply, maxErrorReply = 64 << 20, 200 // bytes, and characters
)

// RemoteOptions configure a [Remote].
type RemoteOptions struct {
	// URL is the API's base, such as "http://localhost:11434/v1", or the endpoint itself.
	// A URL without a path gets "/v1".
	URL string
	// Model is the endpoint's name for the model. A server that has only one needs none.
	Model string
	// APIKey is sent as a bearer token.
	APIKey string
	// CacheDir is where the vectors of documents are kept between runs. If empty, they are not.
	CacheDir string
	// QueryPrefix and DocumentPrefix go before each text. If both are empty, the E5 and
	// nomic-embed-text families get theirs, by name.
	QueryPrefix, DocumentPrefix string
	// Client makes the requests. The default gives up after two minutes, and follows no redirect.
	Client *http.Client
}

// Remote is an embedder that calls an OpenAI-compatible embeddings endpoint. Tools'
// descriptions and every query are sent there. It is safe for concurrent use.
type Remote struct {
	options  RemoteOptions
	endpoint *url.URL
	cache    *cache
	guard    modelGuard
}

// NewRemote checks the options and returns an embedder. It makes no request.
func NewRemote(options *RemoteOptions) (*Remote, error) {
	r := &Remote{}
	if options != nil {
		r.options = *options
	}
	o := &r.options
	u, err := url.Parse(o.URL)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("the embeddings URL must be like http://localhost:11434/v1") // the given one may hold a secret
	}
	u.Path = strings.TrimSuffix(cmp.Or(strings.TrimRight(u.Path, "/"), "/v1"), "/embeddings") + "/embeddings"
	r.endpoint = u
	if cmp.Or(o.QueryPrefix, o.DocumentPrefix) == "" {
		o.QueryPrefix, o.DocumentPrefix = prefixes(o.Model)
	}
	if o.Client == nil {
		o.Client = &http.Client{
			Timeout:       remoteTimeout,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}
	}
	r.cache = newCache(o.CacheDir, u.Host+u.Path+"\n"+o.Model)
	return r, nil
}

// EmbedQuery returns the vector of a request.
func (r *Remote) EmbedQuery(ctx context.Context, text string) ([]float32, error) {
	vectors, err := r.embed(ctx, []string{r.options.QueryPrefix + text})
	if err != nil {
		return nil, err
	}
	return vectors[0], nil
}

// EmbedDocuments returns a vector for each text, from the cache where it can.
func (r *Remote) EmbedDocuments(ctx context.Context, texts []string) ([][]float32, error) {
	embed := func(texts []string) ([][]float32, error) { return r.embed(ctx, texts) }
	c, err := r.guard.check(ctx, r.cache, embed)
	if err != nil {
		return nil, err
	}
	return c.through(ctx, prefixed(r.options.DocumentPrefix, texts), embed)
}

func (r *Remote) embed(ctx context.Context, texts []string) ([][]float32, error) {
	var vectors [][]float32
	for batch := range slices.Chunk(texts, remoteBatch) {
		reply, err := r.request(ctx, batch)
		if err == nil {
			vectors, err = appendVectors(vectors, reply, len(batch))
		}
		if err != nil {
			return nil, fmt.Errorf("embeddings endpoint %s%s: %w", r.endpoint.Host, r.endpoint.Path, err)
		}
	}
	return vectors, nil
}

// request returns the body of a successful reply, and tries again while the endpoint is busy.
func (r *Remote) request(ctx context.Context, texts []string) ([]byte, error) {
	input := make([]string, len(texts))
	for i, text := range texts {
		input[i] = cmp.Or(text, " ") // hosted endpoints refuse an empty text
	}
	body, err := json.Marshal(struct {
		Model string   `json:"model,omitempty"`
		Input []string `json:"input"`
	}{r.options.Model, input})
	if err != nil {
		return nil, err
	}
	for attempt := 1; ; attempt++ {
		status, pause, reply, err := r.post(ctx, body)
		if err != nil || status == http.StatusOK {
			return reply, err
		}
		if attempt == remoteAttempts || status != http.StatusTooManyRequests && status != http.StatusServiceUnavailable {
			return nil, r.refusal(status, reply, texts)
		}
		select {
		case <-time.After(min(max(pause, minBackoff*time.Duration(attempt)), maxBackoff)):
		case <-ctx.Done():
			return nil, fmt.Errorf("%w: %w", r.refusal(status, reply, texts), ctx.Err())
		}
	}
}

func (r *Remote) post(ctx context.Context, body []byte) (status int, pause time.Duration, reply []byte, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, r.endpoint.String(), bytes.NewReader(body))
	if err != nil {
		return 0, 0, nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	if r.options.APIKey != "" {
		req.Header.Set("Authorization", "Bearer "+r.options.APIKey)
	}
	resp, err := r.options.Client.Do(req)
	if err != nil {
		if failed, ok := errors.AsType[*url.Error](err); ok { // its text shows the URL's query
			err = failed.Err
		}
		return 0, 0, nil, fmt.Errorf("%w; check that it is running", err)
	}
	defer resp.Body.Close()
	seconds, _ := strconv.ParseInt(resp.Header.Get("Retry-After"), 10, 32) // 0 if it is absent or a date
	reply, err = io.ReadAll(io.LimitReader(resp.Body, maxReply))
	return resp.StatusCode, time.Duration(seconds) * time.Second, reply, err
}

// refusal passes the server's own message on, less the key and the texts, which some servers quote.
func (r *Remote) refusal(status int, reply []byte, texts []string) error {
	problem := fmt.Sprintf("%d %s", status, http.StatusText(status))
	if status == http.StatusUnauthorized || status == http.StatusForbidden {
		return errors.New(problem + "; check the API key")
	}
	for _, path := range []string{"error.message", "error", "message", "detail"} {
		if message := gjson.GetBytes(reply, path); message.Type == gjson.String {
			password, _ := r.endpoint.User.Password()
			for _, private := range append([]string{r.options.APIKey, password, r.endpoint.RawQuery}, texts...) {
				if len(private) > len("…") {
					message.Str = strings.ReplaceAll(message.Str, private, "…")
				}
			}
			return fmt.Errorf("%s: %.*q", problem, maxErrorReply, message.Str)
		}
	}
	return errors.New(problem + "; check the URL and the model's name")
}

// appendVectors adds a reply's count vectors, in the order of the input.
func appendVectors(vectors [][]float32, reply []byte, count int) ([][]float32, error) {
	type item struct {
		Index     int       `json:"index"`
		Embedding []float32 `json:"embedding"`
	}
	var parsed struct {
		Data []item `json:"data"`
	}
	if err := json.Unmarshal(reply, &parsed); err != nil || len(parsed.Data) != count {
		return nil, fmt.Errorf("the reply is not %d embeddings in OpenAI's format; check the URL", count)
	}
	slices.SortStableFunc(parsed.Data, func(a, b item) int { return cmp.Compare(a.Index, b.Index) })
	for _, item := range parsed.Data {
		if vectors = append(vectors, item.Embedding); len(item.Embedding) == 0 || len(item.Embedding) != len(vectors[0]) {
			return nil, errors.New("the reply's embeddings are empty or differ in length")
		}
	}
	return vectors, nil
}
