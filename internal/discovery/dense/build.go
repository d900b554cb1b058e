package dense

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"
)

// spareRows is how many unused vectors are kept, beyond as many as are in use, so that a
// server which comes back need not be embedded again.
const spareRows = 4096

// probeRequests is how many probes are embedded at once, which hides an endpoint's latency.
const probeRequests = 4

var errLength = errors.New("the embedder's vectors differ in length")

// work embeds a batch at a time, always for the snapshot that was asked for last.
func (x *Index) work() {
	for {
		x.mu.Lock()
		if len(x.queue) == 0 || x.ctx.Err() != nil {
			x.working = false
			x.mu.Unlock()
			return
		}
		e := x.queue[len(x.queue)-1]
		x.mu.Unlock()
		if err := x.advance(e); err != nil {
			x.report(err)
			x.mu.Lock()
			x.dequeue(e)
			x.mu.Unlock()
		}
	}
}

// advance takes e one step further: its next batch, then the scale, then off the queue.
func (x *Index) advance(e *entry) error {
	snap := e.key.Value()
	if snap != nil {
		x.prepare(e, snap)
	}
	x.mu.Lock()
	if snap != nil {
		if texts := x.store.missing(e.plan, batchSize); len(texts) > 0 {
			x.mu.Unlock()
			return x.embedBatch(texts)
		} else if s := x.store; s.scale == nil {
			x.mu.Unlock()
			return x.calibrate(s)
		}
	}
	defer x.mu.Unlock()
	x.dequeue(e)
	x.compact()
	x.signal()
	return nil
}

// calibrate measures the scale of s, which holds the probes' tools already.
func (x *Index) calibrate(s *store) error {
	texts := probeQueries()
	queries := make([][]float32, len(texts))
	group, ctx := errgroup.WithContext(x.ctx)
	group.SetLimit(probeRequests)
	for i, text := range texts {
		group.Go(func() (err error) {
			queries[i], err = x.embedText(ctx, text)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if slices.ContainsFunc(queries, func(v []float32) bool { return len(v) != s.width }) {
		return errLength
	}
	s.scale = new(measure(queries, s.vector))
	return nil
}

func (x *Index) embedText(ctx context.Context, query string) ([]float32, error) {
	vectors, err := checked(1, func() ([][]float32, error) {
		v, err := x.embedder.EmbedQuery(ctx, query)
		return [][]float32{v}, err
	})
	if err != nil {
		return nil, err
	}
	return vectors[0], nil
}

func (x *Index) embedBatch(texts []string) error {
	vectors, err := checked(len(texts), func() ([][]float32, error) { return x.embedder.EmbedDocuments(x.ctx, texts) })
	if err != nil {
		return err
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.store.add(texts, vectors)
}

// compact drops the vectors of tools that are gone, once there are many.
func (x *Index) compact() {
	if len(x.queue) > 0 || len(x.store.rows) <= spareRows {
		return
	}
	used := map[string]bool{}
	for _, e := range x.entries {
		if e.plan != nil && e.key.Value() != nil {
			for _, text := range e.plan.texts {
				used[text] = true
			}
		}
	}
	if len(x.store.rows) > 2*len(used)+spareRows {
		x.replaceStore(x.store.only(used))
	}
}

func (x *Index) replaceStore(s *store) {
	x.store = s
	for _, e := range x.entries {
		e.table = nil
	}
}

// embedQuery returns the vector of q, followed by that of each of its words if words are matched.
func (x *Index) embedQuery(ctx context.Context, t *table, q query) ([][]float32, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	vector, err := x.embedText(ctx, q.text)
	if err != nil {
		return nil, err
	}
	vectors := [][]float32{vector}
	if x.words != nil {
		var unknown []string
		x.mu.Lock()
		for _, word := range q.words[:min(len(q.words), maxMatchedWords)] {
			v := x.store.vector(word)
			if vectors = append(vectors, v); v == nil {
				unknown = append(unknown, word)
			}
		}
		x.mu.Unlock()
		if len(unknown) > 0 {
			more, err := checked(len(unknown), func() ([][]float32, error) { return x.words.EmbedWords(ctx, unknown) })
			if err != nil {
				return nil, err
			}
			for i := range vectors {
				if vectors[i] == nil {
					vectors[i], more = more[0], more[1:]
				}
			}
		}
	}
	if slices.ContainsFunc(vectors, func(v []float32) bool { return len(v) != t.width }) {
		return nil, errLength
	}
	return vectors, nil
}

// checked calls an embedder, which may be anyone's code, and returns count unit vectors.
func checked(count int, embed func() ([][]float32, error)) (units [][]float32, err error) {
	defer func() {
		if r := recover(); r != nil {
			units, err = nil, fmt.Errorf("the embedder panicked: %v", r)
		}
	}()
	vectors, err := embed()
	if err != nil {
		return nil, err
	}
	if len(vectors) != count {
		return nil, fmt.Errorf("the embedder returned %d vectors for %d texts", len(vectors), count)
	}
	for _, v := range vectors {
		length := math.Sqrt(dot(v, v))
		if len(v) == 0 || math.IsNaN(length) || math.IsInf(length, 0) {
			return nil, errors.New("the embedder returned a vector that is empty or not finite")
		}
		unit := make([]float32, len(v)) // all zero for a zero vector, which is like nothing
		for i := 0; i < len(v) && length > 0; i++ {
			unit[i] = float32(float64(v[i]) / length)
		}
		units = append(units, unit)
	}
	return units, nil
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}
