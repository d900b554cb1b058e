package discovery

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
)

// LearnedKey is the key of each owner's record of choices.
const LearnedKey = "learned"

const (
	learnedVersion = 1
	// maxChoices bounds an owner's record, which every search reads.
	maxChoices = 300
	// maxOfTool keeps a habit from pushing out all else.
	maxOfTool = 8
	// A call counts as a choice for a caller's last openSearches, for followWithin.
	openSearches = 3
	followWithin = 10 * time.Minute
	// maxSearchers bounds the callers whose searches wait for a call.
	maxSearchers = 10_000
	// storeWait is how long a slow store may hold up a search or a call.
	storeWait    = 250 * time.Millisecond
	writeTimeout = 5 * time.Second
)

// Records keep a value for each owner and key. A missing one is nil.
type Records interface {
	GetRecord(ctx context.Context, owner, key string) ([]byte, error)
	PutRecord(ctx context.Context, owner, key string, value []byte, ttl time.Duration) error
}

// A Learner remembers which hits each caller went on to use.
type Learner struct {
	Records Records
	// Retention is how long a choice is kept.
	Retention time.Duration
	// ReadOnly ranks by what was learned, and adds nothing.
	ReadOnly bool
	Log      *slog.Logger

	waiting atomic.Bool // whether open has ever held a search
	mu      sync.Mutex
	open    map[searcher][]*search
	writing sync.Mutex
}

type searcher struct{ owner, role string }

// A choice is a search, and those of its hits that were then called with success.
type choice struct {
	ID    uint32    `json:"id"`
	Role  string    `json:"role,omitempty"`
	At    time.Time `json:"at"`
	Tools []string  `json:"tools"`
	trace
}

// A search is a choice in the making.
type search struct {
	choice
	// shown are the hits in the reply, and ranked all of them.
	shown, ranked []string
}

type learned struct {
	Version int      `json:"version"`
	Choices []choice `json:"choices"`
}

func (l *Learner) read(ctx context.Context, owner string) ([]choice, error) {
	raw, err := l.Records.GetRecord(ctx, owner, LearnedKey)
	if err != nil {
		return nil, err
	}
	var record learned
	_ = json.Unmarshal(raw, &record) // a damaged record is as good as none
	if record.Version > learnedVersion {
		return nil, errors.New("a newer mcpack wrote the record")
	}
	return slices.DeleteFunc(record.Choices, func(c choice) bool { return time.Since(c.At) > l.Retention }), nil
}

// choices returns an owner's choices, oldest first. Without them a search goes on unchanged.
func (l *Learner) choices(ctx context.Context, owner string) []choice {
	ctx, cancel := context.WithTimeout(ctx, storeWait)
	defer cancel()
	choices, err := l.read(ctx, owner)
	if err != nil {
		l.Log.Debug("what was learned cannot be read, so the ranking goes without", "error", err)
	}
	return choices
}

// await keeps a search until the caller uses one of the reply's hits.
func (v *View) await(s *search, reply *Reply) {
	l := v.engine.cfg.Learner
	if s == nil || l.ReadOnly {
		return
	}
	for _, found := range reply.Tools {
		s.shown = append(s.shown, found.Name)
	}
	for _, mention := range reply.More {
		s.shown = append(s.shown, mention.Name)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.open) >= maxSearchers {
		maps.DeleteFunc(l.open, func(_ searcher, open []*search) bool { return time.Since(open[len(open)-1].At) > followWithin })
	}
	if l.open == nil || len(l.open) >= maxSearchers {
		l.open = map[searcher][]*search{}
	}
	who := searcher{v.caller.Owner, v.caller.Role}
	open := append(l.open[who], s)
	l.open[who] = open[max(len(open)-openSearches, 0):]
	l.waiting.Store(true)
}

// NoteSuccess tells the ranking that a call of t went well.
func (v *View) NoteSuccess(t *catalog.Tool) {
	l := v.engine.cfg.Learner
	if l == nil || v.caller.Anonymous || !l.waiting.Load() {
		return
	}
	made := l.choose(searcher{v.caller.Owner, v.caller.Role}, t.Name)
	if made == nil {
		return
	}
	written := make(chan struct{})
	go func() {
		defer close(written)
		if err := l.write(v.caller.Owner, made); err != nil {
			l.Log.Warn("a choice among search hits was not recorded", "error", err)
		}
	}()
	select {
	case <-written:
	case <-time.After(storeWait):
	}
}

// choose credits the open searches that led to a tool, and returns those that changed. One
// that did not show it counts while none of its hits is used: the caller had to search again.
func (l *Learner) choose(who searcher, tool string) (made []choice) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, s := range l.open[who] {
		switch {
		case time.Since(s.At) > followWithin || slices.Contains(s.Tools, tool):
			continue
		case slices.Contains(s.shown, tool):
			s.Tools = append(slices.DeleteFunc(slices.Clone(s.Tools), func(name string) bool { return !slices.Contains(s.shown, name) }), tool)
		case s.Tools == nil && slices.Contains(s.ranked, tool):
			s.Tools = []string{tool}
		default:
			continue
		}
		made = append(made, s.choice)
	}
	return made
}

// write may lose a choice to another process that writes at that moment, which costs little.
func (l *Learner) write(owner string, made []choice) error {
	ctx, cancel := context.WithTimeout(context.Background(), writeTimeout)
	defer cancel()
	l.writing.Lock()
	defer l.writing.Unlock()
	choices, err := l.read(ctx, owner)
	if err != nil {
		return err
	}
	choices = append(slices.DeleteFunc(choices, func(old choice) bool {
		return slices.ContainsFunc(made, func(c choice) bool { return c.ID == old.ID })
	}), made...)
	slices.SortStableFunc(choices, func(a, b choice) int { return a.At.Compare(b.At) })
	var kept []choice
	ofTool := map[string]int{}
	for _, c := range slices.Backward(choices) {
		key := strings.Join(c.Tools, " ")
		if ofTool[key]++; ofTool[key] <= maxOfTool && len(kept) < maxChoices {
			kept = append(kept, c)
		}
	}
	slices.Reverse(kept)
	return l.Records.PutRecord(ctx, owner, LearnedKey, rawjson.Must(learned{learnedVersion, kept}), l.Retention)
}
