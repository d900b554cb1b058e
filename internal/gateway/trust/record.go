package trust

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/str"
)

const (
	recordVersion = 1
	// maxSwaps is how often a record is read again when another process has changed it meanwhile.
	maxSwaps = 20
	// maxHistory bounds the changes that are kept beside the held ones, and maxDiff each of their diffs.
	maxHistory, maxDiff = 500, 4000
)

var (
	errDamaged   = errors.New("is damaged, so all that may be a risky change is held")
	errNewer     = errors.New("it was written by a newer mcpack; upgrade this one")
	errContended = errors.New("other processes keep changing the record of trusted definitions; try again")
)

// A State is what has become of a change.
type State string

// The states of a change.
const (
	Accepted State = "accepted"
	Held     State = "held"
	Approved State = "approved"
	// Withdrawn was held until the server itself changed again.
	Withdrawn State = "withdrawn"
)

// A Change is one difference from what was trusted.
type Change struct {
	Time time.Time `json:"time"`
	// Tool is the server's own name for it; empty for the server's instructions.
	Tool string `json:"tool"`
	// Kind is added, changed or removed.
	Kind    string   `json:"kind"`
	State   State    `json:"state"`
	Reasons []string `json:"reasons,omitempty"`
	Diff    string   `json:"diff"`
	// Proposed is the definition that approving a held change would trust.
	Proposed json.RawMessage `json:"proposed,omitempty"`
}

// A record is all that is known of one server. Its instructions are kept as a
// definition with no name, so that they are judged as a tool is.
type record struct {
	// Settled is the digest of an offer that equals what is trusted, and needs no review.
	Settled string `json:"settled,omitempty"`
	// Fresh says that the next offer is the first.
	Fresh   bool                       `json:"fresh,omitempty"`
	Trusted map[string]json.RawMessage `json:"trusted"`
	// Gone are the trusted tools that are not listed now. They are judged by their old selves if they return.
	Gone    []string `json:"gone,omitempty"`
	Changes []Change `json:"changes,omitempty"`
}

// encode wraps the record with its version, and a checksum that shows any damage.
func (r *record) encode() []byte {
	body := rawjson.Must(r)
	return fmt.Appendf(nil, "{\"version\":%d,\"sha256\":\"%x\",\"record\":%s}\n", recordVersion, sha256.Sum256(body), body)
}

// unwrap returns the body of an encoded record, or nil if there is none.
func unwrap(data []byte) (json.RawMessage, error) {
	if data == nil {
		return nil, nil
	}
	file := rawjson.ObjectOf(data)
	version, _ := strconv.Atoi(string(file.Get("version")))
	switch body := file.Get("record"); {
	case version > recordVersion:
		return nil, errNewer
	case version == recordVersion && fmt.Sprintf("%x", sha256.Sum256(body)) == file.Text("sha256"):
		return body, nil
	}
	return nil, errDamaged
}

func nameOf(def json.RawMessage) string { return rawjson.String(rawjson.Field(def, "name")) }

func instructionsOf(text string) json.RawMessage {
	return rawjson.Object{{Key: "instructions", Value: rawjson.Quote(text)}}.JSON()
}

func (r *record) trust(offer Offer) {
	r.Fresh, r.Trusted = false, map[string]json.RawMessage{}
	for _, def := range slices.Backward(offer.Tools) { // of two with one name, the first counts
		r.Trusted[nameOf(def)] = def
	}
	r.Trusted[""] = instructionsOf(offer.Instructions)
}

// review returns the verdict on an offer, and brings the record up to date with it.
func (r *record) review(offer Offer, policy Policy, live bool) Verdict {
	if r.Fresh {
		r.trust(offer)
		r.Settled = offer.digest()
		return Verdict{Offer: offer}
	}
	if r.Trusted == nil {
		r.trust(Offer{})
	}
	known := len(r.Changes)
	var v Verdict
	served := map[string]json.RawMessage{}
	consider := func(name string, def json.RawMessage) json.RawMessage {
		if _, done := served[name]; !done {
			allowed, reasons := judge(r.Trusted[name], def, policy)
			served[name] = allowed
			v.Held += min(len(reasons), 1)
			r.note(name, def, allowed, reasons, live)
		}
		return served[name]
	}
	v.Instructions = rawjson.String(rawjson.Field(consider("", instructionsOf(offer.Instructions)), "instructions"))
	for _, def := range offer.Tools {
		if name := nameOf(def); name != "" {
			def = consider(name, def)
		}
		if def != nil {
			v.Tools = append(v.Tools, def)
		}
	}
	if live {
		r.noteAbsences(served)
		r.Settled = ""
	}
	if live && v.Held == 0 {
		r.Settled = offer.digest()
	}
	v.New = slices.Clone(r.Changes[known:])
	r.trim()
	return v
}

// note records the part of a change that was allowed, and the part that was not.
func (r *record) note(name string, def, allowed json.RawMessage, reasons []string, live bool) {
	if live && allowed != nil {
		r.log(name, r.Trusted[name], allowed, nil)
		r.Trusted[name] = allowed
	}
	i := slices.IndexFunc(r.Changes, func(c Change) bool { return c.Tool == name && c.State == Held })
	if i >= 0 && (!live || reasons != nil && diff(r.Changes[i].Proposed, def) == "") {
		return
	}
	if i >= 0 {
		r.Changes[i].close(Withdrawn)
	}
	if reasons != nil {
		r.log(name, allowed, def, reasons)
	}
}

func (r *record) log(name string, from, to json.RawMessage, reasons []string) {
	c := Change{Time: time.Now().UTC().Truncate(time.Second), Tool: name, Kind: "changed", State: Held, Reasons: reasons, Diff: diff(from, to), Proposed: to}
	switch {
	case c.Diff == "":
		return
	case from == nil:
		c.Kind = "added"
	case to == nil:
		c.Kind = "removed"
	}
	if reasons == nil {
		c.close(Accepted)
	}
	r.Changes = append(r.Changes, c)
}

func (c *Change) close(state State) {
	c.State, c.Proposed, c.Diff = state, nil, str.Clip(c.Diff, maxDiff)
}

func (r *record) noteAbsences(listed map[string]json.RawMessage) {
	var gone []string
	for _, name := range slices.Sorted(maps.Keys(r.Trusted)) {
		if _, present := listed[name]; present {
			continue
		}
		gone = append(gone, name)
		if !slices.Contains(r.Gone, name) {
			r.log(name, r.Trusted[name], nil, nil)
		}
	}
	r.Gone = gone
	for i, c := range r.Changes {
		if _, present := listed[c.Tool]; !present && c.State == Held {
			r.Changes[i].close(Withdrawn)
		}
	}
}

func (r *record) trim() {
	extra := len(r.Changes) - maxHistory
	r.Changes = slices.DeleteFunc(r.Changes, func(c Change) bool {
		if c.State == Held {
			return false
		}
		extra--
		return extra >= 0
	})
}

func (r *record) approve(tool string) (approved []Change) {
	for i, c := range r.Changes {
		if c.State == Held && (tool == "" || tool == c.Tool) {
			r.Trusted[c.Tool], r.Settled = c.Proposed, ""
			r.Changes[i].close(Approved)
			approved = append(approved, r.Changes[i])
		}
	}
	return approved
}
