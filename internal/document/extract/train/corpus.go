// Package train fits the block classifier to corpora of saved pages, and measures the extractor on them.
package train

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/net/html/charset"
)

// Sample is a saved page and what should be extracted from it.
type Sample struct {
	ID   string `json:"id"`
	URL  string `json:"url"`
	Type string `json:"type"`
	// Text is the main content. A corpus of snippets has none.
	Text string `json:"text"`
	// With and Without are snippets that the main content does and does not hold.
	With    []string `json:"with"`
	Without []string `json:"without"`

	Corpus string `json:"-"`
	HTML   string `json:"-"`
}

// Load reads a corpus: truth.jsonl.gz, with one [Sample] a line, and pages/ID.html.gz.
func Load(dir string) ([]*Sample, error) {
	truth, err := readGzip(filepath.Join(dir, "truth.jsonl.gz"))
	if err != nil {
		return nil, err
	}
	var samples []*Sample
	for dec := json.NewDecoder(strings.NewReader(truth)); ; {
		s := &Sample{Corpus: filepath.Base(dir)}
		if err := dec.Decode(s); errors.Is(err, io.EOF) {
			return samples, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: record %d: %w", dir, len(samples)+1, err)
		}
		if s.HTML, err = readGzip(filepath.Join(dir, "pages", s.ID+".html.gz")); err != nil {
			return nil, err
		}
		if !utf8.ValidString(s.HTML) {
			encoding, _, _ := charset.DetermineEncoding([]byte(s.HTML), "")
			if s.HTML, err = encoding.NewDecoder().String(s.HTML); err != nil {
				return nil, fmt.Errorf("%s: page %s: %w", dir, s.ID, err)
			}
		}
		samples = append(samples, s)
	}
}

func readGzip(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	r, err := gzip.NewReader(f)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	data, err := io.ReadAll(r)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return string(data), nil
}

// Fold returns which of n folds s is in. All pages of a host share a fold, in every corpus.
func (s *Sample) Fold(n int) int { return int(s.hostHash() % uint32(n)) }

func (s *Sample) hostHash() uint32 {
	host := s.ID
	if u, err := url.Parse(s.URL); err == nil && u.Host != "" {
		host = strings.TrimPrefix(u.Hostname(), "www.")
	}
	h := fnv.New32a()
	h.Write([]byte(host))
	return h.Sum32() >> 4
}
