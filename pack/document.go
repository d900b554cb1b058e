package pack

import (
	"bytes"
	"encoding/json"
	"math"
	"time"
)

// Document is a packed document, or one page of it. As JSON it is the result of the pack tool.
type Document struct {
	Source    string // the URL without credentials, the file's path, or "stdin"
	FetchedAt time.Time
	Title     string
	Query     string

	// Text is Markdown: the whole document, or the page that was asked for.
	Text string
	// NextOffset is where the next page starts, and zero when none follows.
	NextOffset int
	// Outline lists headings after this page. Only a first page has one.
	Outline []Heading

	// Stats describes the whole document, also on a page.
	Stats Stats
}

// Heading is an entry of an outline.
type Heading struct {
	Title  string `json:"title"`
	Level  int    `json:"level"`
	Offset int    `json:"offset"` // the page that starts here opens with this heading
}

// Stats are counts of o200k_base tokens.
type Stats struct {
	// RawTokens is the cost of the source as it came. A PDF has no such cost, and counts as its text.
	RawTokens int `json:"raw_html_tokens"`
	// RawEstimated reports that RawTokens comes from a sample of a large page or a long PDF.
	RawEstimated bool `json:"raw_estimated,omitempty"`
	// CleanTokens is the cost of the Markdown, and FinalTokens its cost once a query has reordered it.
	CleanTokens      int     `json:"clean_text_tokens"`
	FinalTokens      int     `json:"final_tokens"`
	SavedTokens      int     `json:"saved_tokens"`
	ReductionPercent float64 `json:"reduction_percent"`
	// Estimated reports that all the counts come from a sample of a long PDF's pages. Only a [Pager] sets it.
	Estimated bool `json:"estimated,omitempty"`
}

func (s *Stats) computeSavings() {
	s.SavedTokens = s.RawTokens - s.FinalTokens
	if s.RawTokens > 0 {
		s.ReductionPercent = math.Round(1000*float64(s.SavedTokens)/float64(s.RawTokens)) / 10
	}
}

type documentJSON struct {
	OK     bool `json:"ok"`
	Source struct {
		URL       string    `json:"url"`
		FetchedAt time.Time `json:"fetched_at"`
	} `json:"source"`
	Title   *string `json:"title"`
	Query   *string `json:"query"`
	Content struct {
		Format     string    `json:"format"`
		Text       string    `json:"text"`
		NextOffset int       `json:"next_offset,omitempty"`
		Outline    []Heading `json:"outline,omitempty"`
	} `json:"content"`
	Stats Stats `json:"stats"`
}

// MarshalJSON writes the pack tool's result, in which a missing title or query is null.
func (d Document) MarshalJSON() ([]byte, error) {
	j := documentJSON{OK: true, Stats: d.Stats}
	j.Source.URL, j.Source.FetchedAt = d.Source, d.FetchedAt
	j.Content.Format, j.Content.Text, j.Content.NextOffset, j.Content.Outline = "markdown", d.Text, d.NextOffset, d.Outline
	if d.Title != "" {
		j.Title = &d.Title
	}
	if d.Query != "" {
		j.Query = &d.Query
	}
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false) // \u003c costs a model several tokens
	err := enc.Encode(j)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}

// UnmarshalJSON reads the pack tool's result.
func (d *Document) UnmarshalJSON(data []byte) error {
	var j documentJSON
	j.Title, j.Query = &d.Title, &d.Query
	*d = Document{}
	err := json.Unmarshal(data, &j)
	d.Source, d.FetchedAt, d.Stats = j.Source.URL, j.Source.FetchedAt, j.Stats
	d.Text, d.NextOffset, d.Outline = j.Content.Text, j.Content.NextOffset, j.Content.Outline
	return err
}
