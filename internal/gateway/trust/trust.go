// Package trust notices when a server changes its tools or instructions. The
// first list is trusted, every later change is recorded with a diff, and the
// risky ones are held until the user approves them.
package trust

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
)

// A Keeper holds the records: [Files], or a store that replicas share.
type Keeper interface {
	GetRecord(ctx context.Context, owner, key string) ([]byte, error)
	SwapRecord(ctx context.Context, owner, key string, old, value []byte) (bool, error)
}

// An Offer is what a server tells the model.
type Offer struct {
	Instructions string
	Tools        []json.RawMessage
}

func (o Offer) digest() string {
	h := sha256.New()
	h.Write(rawjson.Quote(o.Instructions))
	for _, def := range o.Tools {
		h.Write(def)
	}
	return hex.EncodeToString(h.Sum(nil))
}

// A Policy says which changes are held.
type Policy struct {
	// Mode is the config's "changes": risky, all or none.
	Mode string
	// Destructive says that a rule goes by @destructive, so that losing that mark is a risk.
	Destructive bool
}

// A Verdict is what may be offered.
type Verdict struct {
	Offer
	// Held counts the changes that are left out of it.
	Held int
	// New are the changes that this review has recorded.
	New []Change
	// Unread is why the record could not be used. All that cannot be vouched for is then held.
	Unread error
	// Unsaved is why the outcome is known to this process alone.
	Unsaved error
}

// Pending reports whether the verdict may change without the server doing anything.
func (v Verdict) Pending() bool { return v.Held > 0 || v.Unread != nil }

// A Guard watches one server. It is not safe for concurrent use, but any number
// of guards and processes can share a record.
type Guard struct {
	keeper Keeper
	name   Name

	// served is the last verdict's offer, which stands in for a record that is lost.
	served *Offer
	seen   [sha256.Size]byte // of the record, at that time
	blind  bool              // whether it could not be fetched
}

// NewGuard reads nothing yet.
func NewGuard(keeper Keeper, name Name) *Guard { return &Guard{keeper: keeper, name: name} }

// Review judges an offer. Only a live one, which the server has just made, moves
// trust on: a cached one may be older than the record.
func (g *Guard) Review(ctx context.Context, offer Offer, policy Policy, live bool) (v Verdict) {
	defer func() { g.served = &Offer{v.Instructions, v.Tools} }()
	digest := offer.digest()
	for range maxSwaps {
		old, err := g.keeper.GetRecord(ctx, "", g.name.key())
		g.seen, g.blind = sha256.Sum256(old), err != nil
		var body json.RawMessage
		if err == nil {
			body, err = unwrap(old)
		}
		if rawjson.String(rawjson.Field(body, "settled")) == digest {
			return Verdict{Offer: offer}
		}
		r, err := g.baseline(body, err)
		v = r.review(offer, policy, live)
		if err != nil {
			v.New, v.Unread = nil, g.explain(err)
			return v
		}
		next := r.encode()
		if bytes.Equal(next, old) {
			return v
		}
		swapped, err := g.keeper.SwapRecord(ctx, "", g.name.key(), old, next)
		if swapped {
			g.seen = sha256.Sum256(next)
		}
		if swapped || err != nil {
			v.Unsaved = err
			return v
		}
	}
	v.Unsaved = errContended
	return v
}

// baseline returns the record to judge by, even with an error.
func (g *Guard) baseline(body json.RawMessage, err error) (*record, error) {
	r := &record{}
	if err == nil && body != nil {
		if json.Unmarshal(body, r) == nil {
			return r, nil
		}
		r, err = &record{}, errDamaged
	}
	if g.served != nil {
		r.trust(*g.served)
	} else {
		r.Fresh = err == nil
	}
	return r, err
}

// Outdated reports whether the record is another than at the last review, as it is after an approval.
func (g *Guard) Outdated(ctx context.Context) bool {
	data, err := g.keeper.GetRecord(ctx, "", g.name.key())
	return err == nil && (g.blind || sha256.Sum256(data) != g.seen)
}

func (g *Guard) explain(err error) error {
	where := "the store's record of the trusted definitions of " + g.name.Label()
	if files, ok := g.keeper.(Files); ok {
		where = files.path(g.name.key())
	}
	if errors.Is(err, errDamaged) {
		return fmt.Errorf("%s %w; to trust the server as it is now, run: mcpack approve %s", where, err, g.name.Label())
	}
	return fmt.Errorf("%s cannot be read: %w", where, err)
}

// Changes returns the recorded changes, oldest first.
func (g *Guard) Changes(ctx context.Context) ([]Change, error) {
	_, r, err := g.read(ctx)
	if err != nil {
		return nil, g.explain(err)
	}
	return r.Changes, nil
}

func (g *Guard) read(ctx context.Context) ([]byte, *record, error) {
	data, err := g.keeper.GetRecord(ctx, "", g.name.key())
	if err != nil {
		return nil, nil, err
	}
	body, err := unwrap(data)
	r, err := g.baseline(body, err)
	return data, r, err
}

// Approve accepts the held changes of one tool or, if that is empty, of the whole
// server, and returns them. For the whole server it also sets a damaged record
// aside, after which the next list is trusted as a first one is.
func (g *Guard) Approve(ctx context.Context, tool string) (approved []Change, reset bool, err error) {
	for range maxSwaps {
		old, r, err := g.read(ctx)
		reset = errors.Is(err, errDamaged) && tool == ""
		switch {
		case reset:
			r = &record{Fresh: true}
			if _, err := g.keeper.SwapRecord(ctx, "", g.name.key()+".damaged-"+time.Now().UTC().Format("20060102T150405"), nil, append(old, '\n')); err != nil {
				return nil, false, err
			}
		case err != nil:
			return nil, false, g.explain(err)
		default:
			if approved = r.approve(tool); approved == nil {
				return nil, false, nil
			}
		}
		if swapped, err := g.keeper.SwapRecord(ctx, "", g.name.key(), old, r.encode()); swapped || err != nil {
			return approved, reset, err
		}
	}
	return nil, false, errContended
}
