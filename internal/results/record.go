package results

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
)

// recordMagic starts a stored result and gives its format's version. A line of
// JSON follows, and then the bytes of each part, so that reading a page decodes
// nothing but that page.
const recordMagic = "mcpack-result-1\n"

// A partName is the suffix that, added to a result's id, names one of its parts.
type partName string

const (
	// mainPart is the text, or the structured content when that is the substance.
	mainPart       partName = ""
	structuredPart partName = ".json"
	markdownPart   partName = ".md"
	linksPart      partName = ".links"
)

// A record is a stored result.
type record struct {
	Tool   string `json:"tool"`
	Budget int    `json:"budget"`
	// File says that the main part is a file, and is never converted.
	File  bool   `json:"file,omitempty"`
	Parts []part `json:"parts"`
}

type part struct {
	Name   partName `json:"name"`
	Bytes  int      `json:"bytes"`
	Tokens int      `json:"tokens"`
	text   string
}

func (r *record) part(name partName) (part, bool) {
	for _, p := range r.Parts {
		if p.Name == name {
			return p, true
		}
	}
	return part{}, false
}

// size returns the tokens of the largest form of the result, and of its links.
func (r *record) size() int {
	size := 0
	for _, p := range r.Parts {
		if p.Name != linksPart {
			size = max(size, p.Tokens)
		}
	}
	links, _ := r.part(linksPart)
	return size + links.Tokens
}

func (r *record) encode() []byte {
	header := rawjson.Must(r)
	size := len(recordMagic) + len(header) + 1
	for _, p := range r.Parts {
		size += p.Bytes
	}
	body := append(make([]byte, 0, size), recordMagic...)
	body = append(append(body, header...), '\n')
	for _, p := range r.Parts {
		body = append(body, p.text...)
	}
	return body
}

func decodeRecord(body []byte) (*record, error) {
	body, ok := bytes.CutPrefix(body, []byte(recordMagic))
	if !ok {
		return nil, errors.New("it was stored by another version")
	}
	header, body, _ := bytes.Cut(body, []byte("\n"))
	var r record
	if err := json.Unmarshal(header, &r); err != nil {
		return nil, err
	}
	for i, p := range r.Parts {
		if p.Bytes < 0 || p.Bytes > len(body) {
			return nil, errors.New("it is incomplete")
		}
		r.Parts[i].text, body = string(body[:p.Bytes]), body[p.Bytes:]
	}
	return &r, nil
}
