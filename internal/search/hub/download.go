package hub

import (
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"
)

const (
	// attempts is how often in a row a download may fail without getting further.
	attempts     = 3
	retryPause   = 250 * time.Millisecond
	maxRedirects = 10
)

var (
	errChecksum = errors.New("the download does not match its checksum, and was discarded; try again, or check HF_ENDPOINT")
	errStalled  = errors.New("the hub stopped answering")
)

// A statusError is a hub's refusal.
type statusError struct {
	host string
	code int
}

func (e statusError) Error() string {
	text := fmt.Sprintf("%s answered %d %s", e.host, e.code, http.StatusText(e.code))
	switch e.code {
	case http.StatusUnauthorized, http.StatusForbidden:
		return text + "; check the model's name, and set HF_TOKEN if it is private"
	case http.StatusNotFound:
		return text + "; check the model's name, and that it has this file"
	}
	return text
}

func (e statusError) Is(target error) bool {
	return target == fs.ErrNotExist && e.code == http.StatusNotFound
}

// final reports whether trying again would end in the same way.
func final(err error) bool {
	status, ok := errors.AsType[statusError](err)
	return ok && status.code < http.StatusInternalServerError && status.code != http.StatusTooManyRequests
}

// send asks for a file. Large files are redirected to a storage host, which gets no token, and
// which a HEAD request does not go on to, since the hub's own answer holds the checksum.
func (c *Client) send(ctx context.Context, method, repo, revision, name string, from int64) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, c.Endpoint+"/"+repo+"/resolve/"+revision+"/"+name, nil)
	if err != nil || req.URL.Host == "" {
		return nil, errors.New("HF_ENDPOINT is not a URL such as https://hub.example.com")
	}
	req.Header.Set("User-Agent", "mcpack")
	req.Header.Set("Accept-Encoding", "identity") // sizes and ranges must be those of the file
	if c.Token != "" {
		req.Header.Set("Authorization", "Bearer "+c.Token)
	}
	if from > 0 {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-", from))
	}
	client := *c.HTTP
	client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		elsewhere := next.URL.Host != req.URL.Host || next.URL.Scheme != req.URL.Scheme
		if elsewhere {
			next.Header.Del("Authorization")
		}
		if len(via) >= maxRedirects {
			return errors.New("too many redirects")
		} else if method == http.MethodHead && elsewhere && next.Response.Header.Get("X-Linked-Etag") != "" {
			return http.ErrUseLastResponse
		}
		return nil
	}
	resp, err := client.Do(req)
	if failed, ok := errors.AsType[*url.Error](err); ok { // its text would show a signed address
		return nil, fmt.Errorf("cannot reach %s: %w", req.URL.Host, cmp.Or(context.Cause(ctx), failed.Err))
	} else if err != nil {
		return nil, err
	}
	if resp.StatusCode >= http.StatusBadRequest {
		resp.Body.Close()
		return nil, statusError{req.URL.Host, resp.StatusCode}
	}
	return resp, nil
}

// describe fills in f's checksum and size, and returns the commit that they belong to.
func (c *Client) describe(ctx context.Context, repo, revision string, f *File) (commit string, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.Stall, errStalled)
	defer cancel()
	resp, err := c.send(ctx, http.MethodHead, repo, revision, f.Name, 0)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	header := func(name string) string { // from the last response of the chain that has it
		for r := resp; r != nil; r = r.Request.Response {
			if value := r.Header.Get(name); value != "" {
				return value
			}
		}
		return ""
	}
	commit = header("X-Repo-Commit")
	f.Sum = strings.Trim(strings.TrimPrefix(cmp.Or(header("X-Linked-Etag"), header("ETag")), "W/"), `"`)
	f.Size, err = strconv.ParseInt(cmp.Or(header("X-Linked-Size"), header("Content-Length")), 10, 64)
	// These become file names, so nothing but hex will do.
	if err != nil || f.Size < 0 || !isHex(commit, commitDigits) || !isHex(f.Sum, commitDigits) && !isHex(f.Sum, sha256Digits) {
		return "", errors.New("the hub gave no commit, checksum or size; check HF_ENDPOINT")
	}
	return commit, nil
}

// download fetches f into a file beside blob, and renames it once it is verified.
func (c *Client) download(ctx context.Context, m Model, f File, blob string, progress func(int64)) error {
	partial, revision := blob+".incomplete", m.Commit
	var furthest int64
	for failures := 0; ; {
		from, to, err := c.resume(ctx, m.Repo, revision, f, partial, progress)
		if err == nil {
			if err = verify(partial, f); err == nil {
				return os.Rename(partial, blob)
			}
			if removeErr := os.Remove(partial); from == 0 || removeErr != nil {
				return errors.Join(err, removeErr)
			}
			// The fault may lie in the part that was already there.
		}
		if _, refused := errors.AsType[statusError](err); refused && final(err) && revision != "main" {
			revision = "main" // some mirrors hold nothing else, and the checksum still decides
			continue
		}
		if failures++; to > furthest {
			furthest, failures = to, 0
		}
		if _, disk := errors.AsType[*fs.PathError](err); disk || final(err) || failures == attempts {
			return err
		}
		select {
		case <-time.After(retryPause * time.Duration(failures)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// resume adds what it can to the file at path, and returns the range of bytes that it wrote.
func (c *Client) resume(ctx context.Context, repo, revision string, f File, path string, progress func(int64)) (from, to int64, err error) {
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return 0, 0, err
	}
	defer func() { err = cmp.Or(err, out.Sync(), out.Close()) }()
	if from, err = out.Seek(0, io.SeekEnd); err != nil || from >= f.Size {
		return from, from, err
	}

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(c.Stall, func() { cancel(errStalled) })
	defer watchdog.Stop()
	resp, err := c.send(ctx, http.MethodGet, repo, revision, f.Name, from)
	if err != nil {
		return from, from, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusPartialContent {
		from = 0 // the hub ignored the range, so this overwrites what there is
	}

	body, buffer := io.LimitReader(resp.Body, f.Size-from), make([]byte, 256<<10)
	for to = from; ; {
		n, readErr := body.Read(buffer)
		if _, err := out.WriteAt(buffer[:n], to); err != nil {
			return from, to, err
		}
		to += int64(n)
		progress(to)
		watchdog.Reset(c.Stall)
		if errors.Is(readErr, io.EOF) {
			return from, to, nil
		} else if readErr != nil {
			return from, to, fmt.Errorf("the download broke off, and will resume next time: %w", cmp.Or(context.Cause(ctx), readErr))
		}
	}
}

// verify checks the contents of the file at path against f.
func verify(path string, f File) error {
	in, err := os.Open(path)
	if err != nil {
		return err
	}
	defer in.Close()
	h := sha256.New()
	if len(f.Sum) != sha256Digits {
		h = sha1.New()
		fmt.Fprintf(h, "blob %d\x00", f.Size)
	}
	if _, err := io.Copy(h, in); err != nil {
		return err
	}
	if hex.EncodeToString(h.Sum(nil)) != f.Sum {
		return errChecksum
	}
	return nil
}
