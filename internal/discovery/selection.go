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
	minShare     = 0.7
	schemaBudget = 2500
	// Likewise the share that earns a mention rises to weakShare, at which a hit is
	// seldom the one wanted, as the schemas grow from shortReply to schemaBudget.
	weakShare  = 0.5
	shortReply = 800
	// A first hit whose schema is over longSchema, and that has a rival at rivalShare, is as often wrong
	// as right. A second search costs less than such a schema, so it comes with its signature.
	longSchema = 3000
	rivalShare = 0.75
	// askedBudget bounds the schemas of tools that were named, or are the best for a step.
	// Up to alwaysSent of them are sent however long they are.
	askedBudget = 6000
	alwaysSent  = defaultLimit
	// mentionBudget bounds the lines of named tools whose schemas did not fit.
	mentionBudget   = 3000
	maxMentionChars = 64
)

// A selection is what a reply shows of a ranking. It knows nothing of the
// session, so a repeated search shows the same tools.
type selection struct {
	schemas  []hit
	mentions []Mention
	// withheld says that the first of schemas is to come without its own.
	withheld bool
	// owed counts the named tools whose schemas did not fit.
	owed int
}

// choose places hits, best first. Unless a limit is given, there is room for all that were asked for.
func choose(r ranking, limit, most int, full bool) (s selection) {
	asked := slices.IndexFunc(r.hits, func(h hit) bool { return h.namesake || !h.named && !h.step })
	if asked < 0 {
		asked = len(r.hits)
	}
	counted := limit > 0 // the caller wants so many
	limit = min(cmp.Or(limit, max(defaultLimit, asked)), most)
	spent := 0
	for i, h := range r.hits[:min(limit, len(r.hits))] {
		total := spent + len(h.tool.Schema())
		var earned bool
		switch {
		case r.weak:
		case full || i == 0:
			earned = true
			s.withheld = !full && asked == 0 && total > longSchema && limit > 1 && len(r.hits) > 1 && r.hits[1].score >= rivalShare
			if s.withheld {
				s.schemas = append(s.schemas, h)
				continue
			}
		case s.withheld:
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
		case counted || h.namesake || h.step || h.score >= weakShare*ramp(float64(spent), shortReply, schemaBudget):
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
