package relevance

import (
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

// opposites are the small words that tell one tool from its twin. Keywords pass over them, and
// a model hardly sees them.
var opposites = map[string]string{
	"on": "off", "off": "on", "to": "from", "from": "to", "in": "out", "out": "in", "up": "down", "down": "up",
	"before": "after", "after": "before", "with": "without", "without": "with", "above": "below", "below": "above",
	"over": "under", "under": "over",
}

// switches are the verbs that say "turn on" or "turn off" in one word.
var switches = map[string]string{"enable": "on", "activate": "on", "disable": "off", "deactivate": "off"}

// A particle is a small word, with the words that it leans on.
type particle struct {
	word          string
	before, after string
}

func particlesOf(words []string) (found []particle) {
	turned := false // "turn the light off" is "turn off the light"
	for i, word := range words {
		if state, ok := switches[word]; ok {
			found = append(found, particle{word: state, before: "turn"})
		}
		if word == "into" || word == "onto" {
			word = "to"
		}
		turned = turned || word == "turn" || word == "switch" || word == "toggle"
		if opposites[word] == "" {
			continue
		}
		p := particle{word: word}
		if i > 0 {
			p.before = rank.Stem(words[i-1])
		}
		if at := slices.IndexFunc(words[i+1:], func(w string) bool { return !rank.IsFiller(w) }); at >= 0 {
			p.after = rank.Stem(words[i+1+at])
		}
		if turned && (word == "on" || word == "off") {
			p.before, turned = "turn", false
		}
		found = append(found, p)
	}
	return found
}

// agreement is 1 if a tool has a request's small words the same way round, and -1 if the other way.
// In its summary, where such words are common, they count for half.
func agreement(asked []particle, t *catalog.Tool) float64 {
	if len(asked) == 0 {
		return 0
	}
	if a := agree(asked, particlesOf(rank.Words(t.Original)), true); a != 0 {
		return a
	}
	return agree(asked, particlesOf(rank.Words(t.Summary())), false) / 2
}

func agree(asked, own []particle, isName bool) (sum float64) {
	for _, o := range own {
		for _, a := range asked {
			var sign float64
			switch a.word {
			case o.word:
				sign = 1
			case opposites[o.word]:
				sign = -1
			default:
				continue
			}
			directed := a.word == "to" || a.word == "from"
			switch {
			case a.after != "" && a.after == o.after && (directed || isName):
				sum += sign
			case directed && a.after != "" && a.after == o.before && !rank.IsVerb(a.after), directed && a.before != "" && a.before == o.after:
				sum -= sign // "from celsius" and celsius_to_kelvin agree
			case a.before != "" && a.before == o.before && (!directed || isName):
				sum += sign
			case isName && a.after == "" || isName && strings.Contains(" off out up down without ", " "+a.word+" "):
				sum += sign / 2 // as these are seldom mere grammar
			}
		}
	}
	return min(max(sum, -1), 1)
}
