package tokens

import "github.com/mcpack-dev/mcpack/internal/base/str"

const (
	longestToken = 128 // bytes

	// shortPiece is the longest piece merged by rescanning, which is quadratic
	// but beats a heap on words.
	shortPiece = 48

	// longPiece bounds the heap, and so the time and memory for each byte.
	longPiece = 64 << 10
)

// merger runs byte-pair merges, and keeps its scratch space between pieces.
type merger struct {
	*vocabulary
	parts []part
	queue queue
}

// part is a token in the making, indexed by the offset at which it starts.
type part struct {
	prev, next int32
	rank       uint32 // of this part joined to the next
}

func (m *merger) count(text string) int {
	n := 0
	for text != "" {
		size := pieceLen(text)
		n += m.countPiece(text[:size])
		text = text[size:]
	}
	return n
}

func (m *merger) countPiece(piece string) int {
	switch {
	case len(piece) == 1, len(piece) <= longestToken && m.rank(piece) != noRank:
		return 1
	case len(piece) <= shortPiece:
		return m.mergeShort(piece)
	}
	return m.mergeInParts(piece)
}

// mergeShort joins the leftmost pair of lowest rank until none is a token, and
// returns how many parts are left.
func (m *merger) mergeShort(piece string) int {
	var starts [shortPiece + 1]uint8
	var ranks [shortPiece]uint32
	n := len(piece)
	for i := range n + 1 {
		starts[i] = uint8(i)
	}
	for i := range n - 1 {
		ranks[i] = m.pairs[pairIndex(piece[i:])]
	}
	for n > 1 {
		best, at := uint32(noRank), 0
		for i, rank := range ranks[:n-1] {
			if rank < best {
				best, at = rank, i
			}
		}
		if best == noRank {
			break
		}
		n--
		for i := at + 1; i <= n; i++ {
			starts[i], ranks[i-1] = starts[i+1], ranks[i]
		}
		if at > 0 {
			ranks[at-1] = m.rank(piece[starts[at-1]:starts[at+1]])
		}
		if at < n-1 {
			ranks[at] = m.rank(piece[starts[at]:starts[at+2]])
		}
	}
	return n
}

// mergeInParts merges a piece of any length. A piece so long is mostly one
// character over and over, so a part like the last is not merged again.
func (m *merger) mergeInParts(piece string) int {
	total, last, lastCount := 0, "", 0
	for piece != "" {
		chunk := piece[:str.Start(piece, min(len(piece), longPiece))]
		if chunk != last {
			last, lastCount = chunk, m.mergeLong(chunk)
		}
		total += lastCount
		piece = piece[len(chunk):]
	}
	return total
}

// mergeLong gives the same result as mergeShort, in O(n log n).
func (m *merger) mergeLong(piece string) int {
	size := int32(len(piece))
	m.parts, m.queue = m.parts[:0], m.queue[:0]
	for i := range size {
		m.parts = append(m.parts, part{prev: i - 1, next: i + 1})
	}
	offer := func(i int32) {
		p := &m.parts[i]
		p.rank = noRank
		if p.next < size {
			p.rank = m.rank(piece[i:m.parts[p.next].next])
		}
		if p.rank != noRank {
			m.queue.push(uint64(p.rank)<<32 | uint64(i))
		}
	}
	for i := range size {
		offer(i)
	}
	n := len(piece)
	for len(m.queue) > 0 {
		top := m.queue.pop()
		i := int32(uint32(top))
		p := &m.parts[i]
		if p.rank != uint32(top>>32) {
			continue // an earlier merge changed this pair
		}
		joined := &m.parts[p.next]
		joined.rank, p.next = noRank, joined.next
		if p.next < size {
			m.parts[p.next].prev = i
		}
		n--
		offer(i)
		if p.prev >= 0 {
			offer(p.prev)
		}
	}
	return n
}

// queue is a min-heap. container/heap would allocate for each element.
type queue []uint64

func (q *queue) push(x uint64) {
	h := append(*q, x) //nolint:gocritic // Stored back below.
	i := len(h) - 1
	for ; i > 0 && h[(i-1)/2] > x; i = (i - 1) / 2 {
		h[i] = h[(i-1)/2]
	}
	h[i] = x
	*q = h
}

func (q *queue) pop() uint64 {
	h := *q
	top, x, n := h[0], h[len(h)-1], len(h)-1
	i := 0
	for child := 1; child < n; i, child = child, 2*child+1 {
		if child+1 < n && h[child+1] < h[child] {
			child++
		}
		if h[child] >= x {
			break
		}
		h[i] = h[child]
	}
	h[i] = x
	*q = h[:n]
	return top
}
