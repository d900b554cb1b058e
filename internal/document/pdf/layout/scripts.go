package layout

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"unicode"
	"unicode/utf8"
)

// script says whether a word is raised or lowered.
type script int8

const (
	onBaseline script = iota
	raised
	lowered
)

// settle puts each word on the baseline of the line that it is read in.
func settle(words []Word) {
	drawn := 0.0 // the baseline of the word before, as the file has it
	for i := range words {
		w, y := &words[i], words[i].Y
		if i > 0 {
			before := &words[i-1]
			switch {
			case isDropCapital(*before, *w):
				before.Y, before.Size, before.Right = w.Y, w.Size, w.Left
			case before.Size == w.Size && math.Abs(y-drawn) < w.Size/5 && w.Left > before.Left && gap(*before, *w) < 1:
				w.Y = before.Y // the lines of a scan drift
			}
		}
		drawn = y
	}
	attachScripts(words)
}

func isDropCapital(w, next Word) bool {
	return w.Size > 1.8*next.Size && utf8.RuneCountInString(w.Text) == 1 && unicode.IsUpper(firstRune(w.Text)) &&
		w.Y-next.Y > next.Size*0.8 && w.Y-next.Y < w.Size && math.Abs(next.Left-w.Right) < next.Size
}

// attachScripts moves exponents, indexes and note marks to the line of the word that they touch.
func attachScripts(words []Word) {
	const maxNeighbours = 400 // bounds the search in a heap of text
	byHeight := make([]*Word, len(words))
	for i := range words {
		byHeight[i] = &words[i]
	}
	slices.SortFunc(byHeight, func(a, b *Word) int { return cmp.Compare(a.Y, b.Y) })
	hosts := make([]*Word, len(words))
	search := func(w Word, from, to float64) *Word {
		i := sort.Search(len(byHeight), func(i int) bool { return byHeight[i].Y >= from })
		for _, host := range byHeight[i:min(len(byHeight), i+maxNeighbours)] {
			if host.Y > to {
				break
			}
			if isScriptOf(w, *host) {
				return host
			}
		}
		return nil
	}
	for i, w := range words {
		hosts[i] = cmp.Or(search(w, w.Y+w.Size/10, w.Y+1.2*w.Size), search(w, w.Y-w.Size*0.7, w.Y-w.Size/10))
		if i > 0 && hosts[i] == nil && hosts[i-1] != nil && w.Y == words[i-1].Y && w.Size == words[i-1].Size && gap(words[i-1], w) < numberGap {
			hosts[i] = hosts[i-1] // the rest of a script of several words
		}
	}
	for i, host := range hosts {
		if host == nil {
			continue
		}
		w := &words[i]
		w.script = raised
		if w.Y > host.Y {
			w.script = lowered
		}
		w.Y, w.Size = host.Y, host.Size
	}
}

func isScriptOf(w, host Word) bool {
	rise, scale := (host.Y-w.Y)/host.Size, w.Size/host.Size
	after, before := (w.Left-host.Right)/host.Size, (host.Left-w.Right)/host.Size
	switch {
	case scale < 0.4 || scale > 1 || rise > 0.65 || rise < -0.45:
		return false
	case scale > 0.9: // raised without being made smaller
		return rise > 0.2 && rise < 0.55 && math.Abs(after) < wordGap && utf8.RuneCountInString(w.Text) <= 3
	case rise < 0:
		return rise < -0.08 && math.Abs(after) < 0.25
	}
	return rise > 0.15 && (after > -0.25 && after < 0.4 || before > -0.1 && before < 0.4)
}

// markStruck strikes out the words that a line runs through, if it runs no further than they do.
func markStruck(rows []row, across []rule) {
	for _, r := range rows {
		for _, stroke := range between(across, r.y-0.45*r.size, r.y-0.15*r.size) {
			first := slices.IndexFunc(r.words, func(w Word) bool { return stroke.holds((w.Left + w.Right) / 2) })
			if first < 0 {
				continue
			}
			n := count(r.words[first:], func(w Word) bool { return stroke.holds((w.Left + w.Right) / 2) })
			under := r.words[first : first+n]
			if s := extent(under); math.Abs(s.from-stroke.from) < r.size/2 && math.Abs(s.to-stroke.to) < r.size/2 {
				for i := range under {
					under[i].Struck = true
				}
			}
		}
	}
}
