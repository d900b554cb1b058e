package discovery

import (
	"cmp"
	"slices"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
)

// A schema saves a second search if its tool is the one wanted, and costs its
// length if not. Looser values here save searches and make every reply longer.
const (
	// The share of the best score that earns a schema rises from minShare to all
	// of it as the reply's schemas grow to schemaBudget characters.
	minShare     = 0.65
	schemaBudget = 3000
	// askedBudget bounds the schemas of tools that were named, or are the best for a step.
	// Up to alwaysSent of them are sent however long they are.
	askedBudget = 6000
	alwaysSent  = defaultLimit
	// mentionBudget bounds the lines of named tools whose schemas did not fit.
	mentionBudget   = 3000
	maxMentionChars = 72
)

// A selection is what a reply shows of a ranking. It knows nothing of the
// session, so a repeated search shows the same tools.
type selection struct {
	schemas  []hit
	mentions []Mention
	// owed counts the named tools whose schemas did not fit.
	owed int
}

// choose places hits, best first. Unless a limit is given, there is room for all that were asked for.
func choose(r ranking, limit, most int, full bool) (s selection) {
	asked := slices.IndexFunc(r.hits, func(h hit) bool { return h.namesake || !h.named && !h.step })
	if asked < 0 {
		asked = len(r.hits)
	}
	limit = min(cmp.Or(limit, max(defaultLimit, asked)), most)
	spent := 0
	for i, h := range r.hits[:min(limit, len(r.hits))] {
		total := spent + len(h.tool.Schema())
		var earned bool
		switch {
		case r.weak:
		case full || i == 0:
			earned = true
		case h.namesake:
			earned = total <= askedBudget
		case h.named || h.step:
			earned = total <= askedBudget || asked <= alwaysSent
		case asked == 0:
			earned = h.score >= minShare+(1-minShare)*float64(total)/schemaBudget
		}
		switch {
		case earned:
			s.schemas, spent = append(s.schemas, h), total
		case h.named && !h.namesake:
			s.owe(r.hits[i:])
			return s
		default:
			s.mentions = append(s.mentions, mention(h.tool))
		}
	}
	s.owe(r.hits[min(limit, len(r.hits)):])
	return s
}

// owe mentions the named tools among hits: with their summaries if there is room for all.
func (s *selection) owe(hits []hit) {
	var lines []Mention
	size := 0
	for _, h := range hits {
		if h.named && !h.namesake {
			lines = append(lines, mention(h.tool))
			size += lines[len(lines)-1].size()
		}
	}
	s.owed = len(lines)
	spent := 0
	for _, line := range lines {
		if size > mentionBudget {
			line.Summary = ""
		}
		if spent += line.size(); spent <= mentionBudget {
			s.mentions = append(s.mentions, line)
		}
	}
}

func mention(t *catalog.Tool) Mention {
	return Mention{t.Name, str.ClipChars(t.Summary(), maxMentionChars)}
}

func (m Mention) size() int { return len(m.Name) + len(m.Summary) + len(`{"name":"","summary":""},`) }
