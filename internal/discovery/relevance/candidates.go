package relevance

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

const (
	// candidates is how many tools have their signs read. The right one is seldom further down.
	candidates = 60
	// keywordDepth is how many keyword hits count in choosing them.
	keywordDepth = 300
	// serverBest is how many of a server's tools speak for it.
	serverBest = 3
	// leadLikeness is how like a request's word a tool's counts as, if the thesaurus leads to it.
	leadLikeness = 0.7
)

// gather chooses the candidates by keywords and meaning alone.
func (c *Case) gather(limit int) {
	rarest := math.Log1p(float64(len(c.tools.Tools)))
	hits := c.tools.Search(c.text, max(limit, keywordDepth))
	keywords := make(map[int]float64, len(hits))
	for _, h := range hits {
		keywords[h.Doc] = h.Score
	}
	rough := hits
	if c.likeness != nil {
		rough = make([]rank.Hit, len(c.tools.Tools))
		for doc := range rough {
			rough[doc] = rank.Hit{Doc: doc, Score: c.likeness.Tool(doc) + (c.likeness.Server(doc)+math.Log1p(keywords[doc]/rarest))/4}
		}
		slices.SortFunc(rough, func(a, b rank.Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), a.Doc-b.Doc) })
	}
	c.Candidates = make([]Candidate, min(limit, len(rough)))
	for i := range c.Candidates {
		k := &c.Candidates[i]
		k.Doc = rough[i].Doc
		if score := keywords[k.Doc]; score > 0 {
			k.Signs[Keywords], k.Signs[KeywordRank] = math.Log1p(score/rarest), score/hits[0].Score
		}
		if c.likeness != nil {
			k.Signs[Meaning], k.Signs[Product] = c.likeness.Tool(k.Doc), c.likeness.Server(k.Doc)
		}
	}
	c.pool(KeywordRank, ServerKeywords)
	c.pool(Meaning, ServerMeaning)
}

// pool gives each candidate the mean of a sign over its server's best. That a server has several
// tools near a request says what it is for, whatever its name.
func (c *Case) pool(from, to Sign) {
	values := map[string][]float64{}
	for _, k := range c.Candidates {
		values[c.tool(k).Server] = append(values[c.tool(k).Server], k.Signs[from])
	}
	for i, k := range c.Candidates {
		own := values[c.tool(k).Server]
		slices.Sort(own)
		c.Candidates[i].Signs[to] = mean(own[max(len(own)-serverBest, 0):])
	}
}

func (c *Case) tool(k Candidate) *catalog.Tool { return c.tools.Tools[k.Doc] }

func (c *Case) readKeywords() {
	var total, objects float64
	for _, p := range c.parts {
		total += 1 + p.Rarity
		objects += flag(isObject(p.Word))
	}
	onlyVerbs := objects == 0
	if onlyVerbs {
		objects = float64(len(c.parts))
	}
	for _, p := range c.parts {
		share := (1 + p.Rarity) / total
		for i, k := range c.Candidates {
			m, s := p.In(k.Doc), &c.Candidates[i].Signs
			s[Said] += share * flag(m.Strength == 1) * (1 - c.terse)
			s[InName] += share * m.Covering
			if onlyVerbs || isObject(p.Word) {
				s[Object] += m.Strength / objects
				s[ObjectInName] += m.Covering / objects
			}
			s[NameAsked] = min(s[NameAsked]+m.Cover/catalog.NameCoverage, 1)
		}
	}
}

// isObject is false of the verbs that tools of every kind have.
func isObject(word string) bool { return !plain(rank.ActOf(word)) }

// readWords matches word to word, by the model or by the thesaurus, whichever finds more.
func (c *Case) readWords() {
	words, count := c.likeness.Words, float64(len(c.likeness.Words))
	anywhere, inName := make([][]float64, len(c.Candidates)), make([][]float64, len(c.Candidates))
	for i, k := range c.Candidates {
		anywhere[i], inName[i] = c.likeness.Nearest(k.Doc)
		if asked := c.likeness.Unasked(k.Doc); len(asked) > 0 {
			c.Candidates[i].Signs[NameUnasked], c.Candidates[i].Signs[NameLike] = slices.Min(asked), mean(asked)
		}
	}
	for _, p := range c.tools.Keywords().Parts(c.likeness.Text) {
		w := slices.Index(words, p.Word)
		if w < 0 {
			continue
		}
		for i, k := range c.Candidates {
			m := p.In(k.Doc)
			if m.Strength > 0 {
				anywhere[i][w] = max(anywhere[i][w], leadLikeness, m.Strength)
			}
			if m.Covering > 0 {
				inName[i][w] = max(inName[i][w], leadLikeness, m.Covering)
			}
		}
	}
	for w := range words {
		var sum, squares float64
		for _, near := range anywhere {
			sum, squares = sum+near[w], squares+near[w]*near[w]
		}
		n := float64(len(anywhere))
		spread := math.Sqrt(max(squares/n-sum/n*sum/n, 0)) + 0.1
		for i, near := range anywhere {
			c.Candidates[i].Signs[WordsNear] += (near[w] - sum/n) / spread / count
		}
	}
	for i := range c.Candidates {
		s := &c.Candidates[i].Signs
		s[WordAmiss], s[NameNear] = slices.Min(anywhere[i]), mean(inName[i])
	}
}

// readTools reads what needs no index: verbs, small words and servers' names.
func (c *Case) readTools() {
	words := rank.Words(c.text)
	particles, asked := particlesOf(words), actAsked(words)
	spoken := "_" + catalog.Fold(c.text) + "_"
	for i, k := range c.Candidates {
		t, s := c.tool(k), &c.Candidates[i].Signs
		name, act := rank.Words(t.Original), actDone(t)
		s[Particles] = agreement(particles, t)
		s[ServerNamed] = flag(t.Server != "" && strings.Contains(spoken, "_"+catalog.Fold(t.Server)+"_"))
		s[ServerSize] = math.Log(float64(c.tools.ServerSize(t.Server)))
		s[NameLength] = math.Log1p(float64(len(name)))
		if plain(asked) && plain(act) {
			s[SameAct], s[OtherAct] = flag(asked == act), flag(asked != act)
		}
		s[ReadsOnly] = flag((t.ReadOnly || act == rank.Read) && asked != rank.None && asked != rank.Read)
		for _, sign := range []Sign{ServerSize, NameLength, SameAct, OtherAct, ReadsOnly} {
			s[sign] *= c.terse
		}
	}
}

func plain(act rank.Act) bool { return act != rank.None && act != rank.Other }

// questions open a request that only reads.
var questions = []string{"what", "which", "who", "whose", "how", "why", "when", "where", "is", "are", "am", "did", "does", "has", "any"}

// actAsked goes by a request's first verb.
func actAsked(words []string) rank.Act {
	howTo := len(words) > 2 && words[0] == "how" && slices.Contains([]string{"do", "can", "to"}, words[1])
	if len(words) > 0 && slices.Contains(questions, words[0]) && !howTo {
		return rank.Read
	}
	for i, word := range words {
		if act := rank.ActOf(word); act != rank.None {
			if i+1 < len(words) && rank.PhrasalAct(word, words[i+1]) != rank.None {
				return rank.PhrasalAct(word, words[i+1])
			}
			return act
		}
	}
	return rank.None
}

// actDone goes by the verb in a tool's name, or else by the first word of its description.
func actDone(t *catalog.Tool) rank.Act {
	server, found := rank.Words(t.Server), rank.None
	for _, word := range rank.Words(t.Original) {
		// In issue_comment_delete only the last is a verb.
		if act := rank.ActOf(word); !slices.Contains(server, word) && (found == rank.None || found == rank.Other && plain(act)) {
			found = act
		}
	}
	if opening := rank.Words(t.Description[:min(len(t.Description), 32)]); found == rank.None && len(opening) > 0 {
		return cmp.Or(rank.ActOf(opening[0]), rank.ActOf(strings.TrimSuffix(opening[0], "s")))
	}
	return found
}

func mean(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}
