package classify

import "math"

// The linear model has several weights for each token.
const (
	// Alone weights predict from markup only or from text only, as the token is one or the other.
	Alone = iota
	// Joint weights predict from both together.
	Joint
	// OnProduct weights add to those on the page of a product, where other products are not content.
	OnProduct
	// OnGrid weights add to them on a collection or a listing, where they are.
	OnGrid
	// Heads is the number of weights.
	Heads
)

// WeightUnit is the value of one step of a stored weight.
const WeightUnit = 1.0 / 64

// Linear holds the quantised weights of the hashed tokens.
type Linear struct {
	Blocks [Buckets][Heads]int8
	Genres Genres
}

// Priors is the linear model's view of a page.
type Priors struct {
	blocks []prior
	genre  [GenreCount]float32
}

// prior is the linear model's view of a block, in log-odds.
type prior struct {
	markup, text, joint float32
	special             float32 // what the kind of page adds to joint
	own, worst, best    float32 // what the nearest, the least and the most favourable ancestors add
}

// Scale returns what each of a range's tokens counts for, so that long ranges do not dominate.
func (r Range) Scale() float32 {
	return float32(2 / math.Sqrt(float64(r.To-r.From+3)))
}

// sum adds up the weights of a range's tokens, those for a kind of page as far as the page is of that kind.
func (l *Linear) sum(p *Page, r Range, genre *[GenreCount]float32) (alone, joint, special float32) {
	var a, j, product, grid int32
	for _, t := range p.Tokens[r.From:r.To] {
		w := &l.Blocks[t%Buckets]
		a, j, product, grid = a+int32(w[Alone]), j+int32(w[Joint]), product+int32(w[OnProduct]), grid+int32(w[OnGrid])
	}
	scale := r.Scale() * WeightUnit
	special = float32(product)*genre[Product] + float32(grid)*(genre[Collection]+genre[Listing])
	return float32(a) * scale, float32(j) * scale, special * scale
}

// Priors scores every block of p.
func (l *Linear) Priors(p *Page) Priors {
	genre := l.Genres.Guess(p)
	inherited := make([]prior, len(p.Elements))
	for i := 1; i < len(p.Elements); i++ {
		e := &p.Elements[i]
		alone, joint, special := l.sum(p, e.Tokens, &genre)
		up := inherited[e.Parent]
		inherited[i] = prior{
			markup: up.markup + alone, joint: up.joint + joint, special: up.special + special,
			own: up.own/2 + alone, worst: min(up.worst, alone), best: max(up.best, alone),
		}
	}
	priors := make([]prior, len(p.Blocks))
	for i := range p.Blocks {
		b := &p.Blocks[i]
		alone, joint, special := l.sum(p, b.Tokens, &genre)
		priors[i] = inherited[b.Element]
		priors[i].text = alone
		priors[i].joint += joint
		priors[i].special += special
	}
	return Priors{priors, genre}
}

// Probabilities returns the linear model's own verdict on each block.
func (p Priors) Probabilities() []float32 {
	priors := p.blocks
	scores := make([]float32, len(priors))
	for i := range priors {
		scores[i] = Sigmoid(priors[i].joint + priors[i].special)
	}
	return scores
}

// Sigmoid turns log-odds into a probability.
func Sigmoid(x float32) float32 { return float32(1 / (1 + math.Exp(-float64(x)))) }
