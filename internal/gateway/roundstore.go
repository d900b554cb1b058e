package gateway

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"sync"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/relay/downstream"
	"github.com/mcpack-dev/mcpack/internal/rpc"
	"github.com/mcpack-dev/mcpack/internal/store/session"
)

const (
	roundTTL = downstream.AnswerTime
	// recordPatience is how long a request waits for a store that is locked or slow.
	recordPatience = 2 * time.Second
)

// localRounds holds rounds for when the store is away.
type localRounds struct {
	taking sync.Mutex
	session.Memory
}

func roundKey(state string) string { return "round:" + state }

// saveRound returns the handle of r. A round that carries a yes is in one place
// only, so that taking it is one atomic step. Any other is kept here as well.
func (g *Gateway) saveRound(ctx context.Context, owner string, r round) (state string) {
	ctx, cancel := context.WithTimeout(ctx, recordPatience)
	defer cancel()
	state, value := statePrefix+rand.Text(), rawjson.Must(r)
	if err := g.opts.Store.PutRecord(ctx, owner, roundKey(state), value, roundTTL); err != nil {
		state = statePrefix + rand.Text() // the store may have the first all the same
	} else if r.once() {
		return state
	}
	_ = g.rounds.SaveSession(ctx, owner, state, map[string]string{"round": string(value)}, roundTTL) // memory cannot fail
	return state
}

// loadRound returns a round of that subject. One that carries a yes is returned to one request alone.
func (g *Gateway) loadRound(ctx context.Context, owner, state, subject string) (round, error) {
	ctx, cancel := context.WithTimeout(ctx, recordPatience)
	defer cancel()
	r, found := g.rounds.load(ctx, owner, state, subject)
	if found {
		return r, nil
	}
	value, err := g.opts.Store.GetRecord(ctx, owner, roundKey(state))
	r, found = decodeRound(value, subject)
	if found && r.once() {
		value, err = g.opts.Store.TakeRecord(ctx, owner, roundKey(state))
		found = value != nil
	}
	switch {
	case err != nil:
		g.log.Warn("an answer could not be matched with its question", "error", err)
		return round{}, rpc.Errorf(rpc.CodeInternal, "the store is away, so the request was not run; make it again without its requestState")
	case !found:
		return round{}, rpc.Errorf(rpc.CodeInvalidParams, "the requestState is unknown or has expired; make the request again without it")
	}
	return r, nil
}

func (l *localRounds) load(ctx context.Context, owner, state, subject string) (round, bool) {
	l.taking.Lock()
	defer l.taking.Unlock()
	fields, _ := l.LoadSession(ctx, owner, state, roundTTL) // memory cannot fail
	r, found := decodeRound([]byte(fields["round"]), subject)
	if found && r.once() {
		_ = l.SaveSession(ctx, owner, state, map[string]string{"round": ""}, roundTTL)
	}
	return r, found
}

func decodeRound(value []byte, subject string) (r round, ok bool) {
	err := json.Unmarshal(value, &r)
	return r, err == nil && r.Subject == subject
}
