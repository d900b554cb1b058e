package store

import "errors"

// ErrNoRoom means that a result would fit only at the cost of other owners' shares.
var ErrNoRoom = errors.New("the space for stored results is full, and the result is larger than its caller's share; raise results.maxMB")

// A Kept is one stored result.
type Kept struct {
	Name, Owner string
	Size        int64
}

// Evictions chooses what to remove from kept, which is oldest first and ends
// with the newcomer, so that the rest fits in space. Each owner is sure of an
// equal share, and may borrow what the others leave free. Redis has the same
// rule as a script.
func Evictions(kept []Kept, space int64) (names []string, err error) {
	used, queues, total := map[string]int64{}, map[string][]Kept{}, int64(0)
	for i, k := range kept {
		used[k.Owner] += k.Size
		total += k.Size
		if i < len(kept)-1 {
			queues[k.Owner] = append(queues[k.Owner], k)
		}
	}
	newcomer, share := kept[len(kept)-1].Owner, space/int64(len(used))
	for total > space {
		victim := newcomer
		if used[victim] <= share || len(queues[victim]) == 0 {
			most := share
			for owner, n := range used {
				if owner != newcomer && n > most {
					victim, most = owner, n
				}
			}
		}
		if len(queues[victim]) == 0 {
			return nil, ErrNoRoom
		}
		oldest := queues[victim][0]
		queues[victim], names = queues[victim][1:], append(names, oldest.Name)
		used[victim] -= oldest.Size
		total -= oldest.Size
	}
	return names, nil
}
