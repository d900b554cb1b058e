package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/discovery/relevance"
)

const (
	// refused is the share of served requests, over the sets of several servers, that may be told that nothing fits.
	refused = 0.06
	// decay keeps the weights small, which costs a little on these sets and carries over better.
	decay = 0.003
	steps = 300
)

// names are the signs', in their order.
var names = strings.Fields(`Keywords KeywordRank Said InName Object ObjectInName NameAsked Particles
	Meaning Product WordsNear WordAmiss NameNear NameUnasked NameLike ServerKeywords ServerMeaning ServerNamed
	ServerSize NameLength SameAct OtherAct ReadsOnly Bias Length Catalogue Standout Topic LedAway ProductAway ProductOther`)

// Each mode has the signs that paid when servers were held out.
const (
	anyOrder = "Keywords Said Object Particles ServerNamed ServerSize NameLength SameAct OtherAct ReadsOnly "
	anyFit   = "Bias Keywords Object ServerNamed ReadsOnly Catalogue LedAway ProductAway ProductOther "
	withText = "Meaning Product ServerKeywords "
)

var used = [relevance.Modes]struct{ order, fit string }{
	relevance.ByKeyword: {anyOrder + "ObjectInName NameAsked", anyFit + "Said InName OtherAct"},
	relevance.ByMeaning: {anyOrder + withText + "ServerMeaning KeywordRank InName", anyFit + withText + "KeywordRank Length Standout Topic"},
	relevance.ByWords: {
		anyOrder + withText + "ServerMeaning WordsNear WordAmiss NameNear NameUnasked NameLike",
		anyFit + withText + "KeywordRank Length Standout Topic ObjectInName WordsNear NameUnasked NameLike",
	},
}

// A choice is some options, of which the right ones should score highest.
type choice struct {
	options []relevance.Signs
	right   []bool
	weight  float64
}

// fit prints the weights of one mode: first those that order tools, and then those that judge the first.
func fit(sets []*set, mode relevance.Mode) {
	type examined struct {
		trial
		*relevance.Case
		set *set
	}
	var cases []examined
	var choices []choice
	for _, s := range sets {
		for _, t := range s.trials(true) {
			c := relevance.Examine(context.Background(), t.catalog.Tools, s.index, t.Query, 0)
			if c.Mode != mode || len(c.Candidates) == 0 {
				continue
			}
			cases = append(cases, examined{t, c, s})
			ch := choice{weight: s.weight}
			for _, k := range c.Candidates {
				ch.options, ch.right = append(ch.options, k.Signs), append(ch.right, t.wants(t.catalog.Tools.Tools[k.Doc].Name))
			}
			if t.catalog == s.all && slices.Contains(ch.right, true) {
				choices = append(choices, ch)
			}
		}
	}
	order := learn(choices, used[mode].order, decay)

	choices = nil
	for _, c := range cases {
		c.Order(order)
		weight := c.set.weight
		switch {
		case len(c.Expect) == 0:
			weight *= 6 // there are few, and their labels are sure
		case !c.served:
			weight /= 2 // another server often does serve it
		}
		if 2*len(c.catalog.Tools.Tools) < len(c.set.all.Tools.Tools) {
			weight /= 3
		}
		choices = append(choices, choice{[]relevance.Signs{c.Fit(), {}}, []bool{c.served, !c.served}, weight})
	}
	fits := learn(choices, used[mode].fit, decay/3)
	var served []float64
	for i, c := range cases {
		if c.served && c.catalog == c.set.all && len(c.catalog.Servers) > 1 {
			served = append(served, choices[i].options[0].Sum(fits))
		}
	}
	if slices.Sort(served); len(served) > 0 {
		fits[relevance.Bias] -= served[int(refused*float64(len(served)))]
	}
	fmt.Printf("order: Signs{\n%s},\nfit: Signs{\n%s},\n", written(order), written(fits))
}

// learn returns the weights of the named signs under which a softmax makes the right options likeliest.
func learn(choices []choice, signs string, decay float64) (weights relevance.Signs) {
	var columns []int
	for name := range strings.FieldsSeq(signs) {
		columns = append(columns, slices.Index(names, name))
	}
	var total float64
	var spread, speed relevance.Signs // a sign's spread among the options scales its steps and its decay
	for _, c := range choices {
		total += c.weight
	}
	for _, c := range choices {
		for i, option := range c.options {
			for _, f := range columns {
				spread[f] += c.weight / total * math.Pow(option[f]-c.options[(i+len(c.options)/2)%len(c.options)][f], 2) / float64(2*len(c.options))
			}
		}
	}
	for range steps {
		slope := gradient(choices, columns, weights)
		for _, f := range columns {
			scale := math.Pow(math.Sqrt(spread[f])+0.05, 2)
			if f == int(relevance.Bias) || f == int(relevance.Catalogue) {
				slope[f] /= total
			} else {
				slope[f] = slope[f]/total + 2*decay*scale*weights[f]
			}
			speed[f] = 0.95*speed[f] - 0.5*slope[f]/scale
			weights[f] += speed[f]
		}
	}
	return weights
}

func gradient(choices []choice, columns []int, weights relevance.Signs) (slope relevance.Signs) {
	var odds []float64
	for _, c := range choices {
		odds = odds[:0]
		var all, right float64
		for i := range c.options {
			var score float64
			for _, f := range columns {
				score += weights[f] * c.options[i][f]
			}
			odds = append(odds, math.Exp(score))
			if all += odds[i]; c.right[i] {
				right += odds[i]
			}
		}
		for i := range c.options {
			excess := odds[i] / all
			if c.right[i] {
				excess -= odds[i] / cmp.Or(right, 1)
			}
			for _, f := range columns {
				slope[f] += c.weight * excess * c.options[i][f]
			}
		}
	}
	return slope
}

func written(weights relevance.Signs) (text string) {
	var parts []string
	for f, w := range weights {
		if w != 0 {
			parts = append(parts, fmt.Sprintf("%s: %.2f", names[f], w))
		}
	}
	for line := range slices.Chunk(parts, 7) {
		text += strings.Join(line, ", ") + ",\n"
	}
	return text
}
