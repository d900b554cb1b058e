package relevance

// A Sign is one measure of a tool against a request.
type Sign int

// The signs of a candidate.
const (
	Keywords     Sign = iota // the logarithm of its keyword score
	KeywordRank              // that score as a share of the best
	Said                     // the share of a long request's words that it has as they were typed
	InName                   // the share of the request's words that its name has, in some reading
	Object                   // the share that it has of the words that are no common verbs
	ObjectInName             // and that its name has
	NameAsked                // the share of its name that the request has
	Particles                // see [agreement]

	Meaning     // its likeness to the request
	Product     // that of its server's name and kind
	WordsNear   // how near its words come to the request's, against the other candidates'
	WordAmiss   // how near they come to the word that they miss most
	NameNear    // how near its name's words come
	NameUnasked // how near the request comes to the word of its name that it misses most
	NameLike    // and to all of them

	ServerKeywords // the mean KeywordRank of its server's best few
	ServerMeaning  // and their mean Meaning
	ServerNamed    // the request names its server

	// These fade as a request gets longer.
	ServerSize // the logarithm of its server's tools, of which any one is the less likely
	NameLength // the logarithm of its name's words
	SameAct    // both have a verb, and for the same kind of act
	OtherAct   // or for different kinds
	ReadsOnly  // it only reads, and the request is to do something

	// The further signs of whether the best candidate fits.
	Bias
	Length       // the logarithm of the request's words
	Catalogue    // and of the tools, since the best of many wrong ones looks better
	Standout     // its Meaning, less the mean of the next candidates'
	Topic        // see [dense.Likeness.Topic]
	LedAway      // the thesaurus knows a word of the request, and no tool has any reading of it
	ProductAway  // the request names a well-known product that no tool mentions
	ProductOther // or that only other tools mention
	SignCount
)

// Signs has a value, or a weight, for each sign.
type Signs [SignCount]float64

// Sum returns the weighted sum.
func (s Signs) Sum(weights Signs) (sum float64) {
	for i, value := range s {
		sum += value * weights[i]
	}
	return sum
}

func flag(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
