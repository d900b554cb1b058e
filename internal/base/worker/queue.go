package worker

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// A Queue lets a few jobs run at once, and no owner have them all. An owner's
// further jobs wait behind its own, so they never stand before another owner's.
type Queue struct {
	all      *semaphore.Weighted
	perOwner int64

	mu     sync.Mutex
	owners map[string]*line
}

// A line is one owner's jobs, running and waiting.
type line struct {
	places *semaphore.Weighted
	jobs   int
}

// NewQueue returns a Queue that runs total jobs at once, and perOwner for one owner.
func NewQueue(total, perOwner int64) *Queue {
	return &Queue{all: semaphore.NewWeighted(total), perOwner: perOwner, owners: map[string]*line{}}
}

// Do runs job in its turn, unless ctx ends first.
func (q *Queue) Do(ctx context.Context, owner string, job func() error) error {
	own := q.join(owner)
	defer q.leave(owner, own)
	for _, places := range []*semaphore.Weighted{own.places, q.all} {
		if err := places.Acquire(ctx, 1); err != nil {
			return err
		}
		defer places.Release(1)
	}
	return job()
}

func (q *Queue) join(owner string) *line {
	q.mu.Lock()
	defer q.mu.Unlock()
	own := q.owners[owner]
	if own == nil {
		own = &line{places: semaphore.NewWeighted(q.perOwner)}
		q.owners[owner] = own
	}
	own.jobs++
	return own
}

func (q *Queue) leave(owner string, own *line) {
	q.mu.Lock()
	defer q.mu.Unlock()
	own.jobs--
	if own.jobs == 0 {
		delete(q.owners, owner)
	}
}
