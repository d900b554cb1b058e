package activity

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"time"
)

const (
	// A read asks for a few batches, and for more each time, up to maxWindow.
	firstWindow, maxWindow = 8, 128
	// maxDepth is how many calls a read with a limit looks through. It is more than one
	// caller has, and keeps a rare filter from going through a whole team's.
	maxDepth = Kept * 3 / 2
	// maxSkew is how far a store's clock may be behind a gateway's without a read by time missing calls.
	maxSkew = 5 * time.Minute
)

// A Query selects calls. Its zero value selects them all.
type Query struct {
	// Client and Server are whole names. Caller is an owner, or [TerminalCaller].
	Client, Caller, Server string
	// Tool is a part of the name, in which * is any text.
	Tool     string
	Outcomes []Outcome
	Since    time.Time
	// After is the Cursor of an earlier page, and leaves out what was stored by then.
	After int64
	// Limit is the most calls to return; 0 for all.
	Limit int
}

// A Page is the newest calls that a query selects.
type Page struct {
	// Calls are in the order in which they began.
	Calls  []Call
	Cursor int64
	// More says that the limit has left out earlier calls.
	More bool
	// Shallow says that only the newest calls were looked through. A query with no limit sees them all.
	Shallow bool
	// Unread counts the calls that are damaged, or in a newer mcpack's format.
	Unread int
}

// Read goes back from the newest call until it has enough, so its time does not depend on how many there are.
func Read(ctx context.Context, store Store, q Query) (Page, error) {
	page, wanted := Page{Cursor: q.After}, q.literals()
	w := Window{After: q.After, Before: math.MaxInt64, Limit: firstWindow}
	if q.Caller != TerminalCaller {
		w.Owner = q.Caller
	}
	var oldest int64 // of the calls that will be returned, once there are enough
	depth := 0
	for done := false; !done; w.Limit = min(2*w.Limit, maxWindow) {
		batches, err := store.Calls(ctx, w)
		if err != nil {
			return Page{Cursor: q.After}, err
		}
		for _, b := range batches {
			page.Cursor, w.Before = max(page.Cursor, b.ID), b.ID
			// No call begins after it is stored, but one may be stored long after it began.
			if done = b.ID < oldest || time.UnixMicro(b.ID).Add(maxSkew).Before(q.Since); done {
				break
			}
			if done = q.Limit > 0 && depth >= max(maxDepth, 2*q.Limit); done {
				page.Shallow = !page.More
				break
			}
			depth += b.Count
			if b.Newest >= oldest && !time.UnixMicro(b.Newest).Before(q.Since) && mayHold(b.Body, wanted) {
				page.take(b, q)
			}
			if q.Limit > 0 && len(page.Calls) > q.Limit && (oldest == 0 || len(page.Calls) > 2*q.Limit) {
				page.Settle(q.Limit)
				oldest = page.Calls[0].Start
			}
		}
		done = done || len(batches) < w.Limit
	}
	page.Settle(q.Limit)
	return page, nil
}

func (p *Page) take(b Batch, q Query) {
	calls, ok := b.decode()
	if !ok {
		p.Unread += b.Count
	}
	for i, c := range calls {
		if c.batch, c.place = b.ID, i; q.selects(c) {
			p.Calls = append(p.Calls, c)
		}
	}
}

// Settle sorts the calls, and keeps the newest limit of them unless that is 0.
func (p *Page) Settle(limit int) {
	slices.SortFunc(p.Calls, func(a, b Call) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.batch, b.batch), cmp.Compare(a.place, b.place))
	})
	if extra := len(p.Calls) - limit; limit > 0 && extra > 0 {
		p.Calls, p.More = p.Calls[extra:], true
	}
}

func (q Query) selects(c Call) bool {
	return (q.Client == "" || q.Client == c.Client) && (q.Server == "" || q.Server == c.Server) &&
		(q.Caller == "" || q.Caller == c.Line().Caller) && (q.Outcomes == nil || slices.Contains(q.Outcomes, c.Outcome)) &&
		!time.UnixMicro(c.Start).Before(q.Since) && hasInOrder(c.Tool, q.Tool)
}

func hasInOrder(name, pattern string) (found bool) {
	for part := range strings.SplitSeq(pattern, "*") {
		if _, name, found = strings.Cut(name, part); !found {
			return false
		}
	}
	return true
}

// literals returns sets of texts. A body that lacks all of one set has nothing for the query, and need not be decoded.
func (q Query) literals() (sets [][][]byte) {
	encoded := func(text string) []byte {
		quoted, _ := json.Marshal(text)
		return quoted[1 : len(quoted)-1]
	}
	for _, text := range append(strings.Split(q.Tool, "*"), q.Client, q.Server) {
		sets = append(sets, [][]byte{encoded(text)})
	}
	var outcomes [][]byte
	for _, o := range q.Outcomes {
		outcomes = append(outcomes, []byte(o))
	}
	if outcomes != nil {
		sets = append(sets, outcomes)
	}
	return sets
}

func mayHold(body []byte, sets [][][]byte) bool {
	for _, set := range sets {
		if !slices.ContainsFunc(set, func(text []byte) bool { return bytes.Contains(body, text) }) {
			return false
		}
	}
	return true
}

// Nest moves each script's calls to just after it. Those whose script is not among calls stay where they are.
func Nest(calls []Call) []Call {
	inner := map[string][]Call{}
	for _, c := range calls {
		if c.ID != "" {
			inner[c.ID] = nil
		}
	}
	var outer []Call
	for _, c := range calls {
		if others, known := inner[c.Parent]; known {
			inner[c.Parent] = append(others, c)
		} else {
			outer = append(outer, c)
		}
	}
	nested := make([]Call, 0, len(calls))
	for _, c := range outer {
		nested = append(append(nested, c), inner[c.ID]...)
	}
	return nested
}
