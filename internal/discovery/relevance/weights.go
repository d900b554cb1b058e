package relevance

// weights are what `go run ./bench/search -fit` printed for each mode. A tool's score is the sum of its
// signs by order, and the best tool fits if the sum of its signs by fit is not negative.
var weights = [Modes]struct{ order, fit Signs }{
	ByKeyword: {
		order: Signs{
			Keywords: 4.47, Said: 0.46, Object: 3.00, ObjectInName: 1.92, NameAsked: 1.13, Particles: 1.34, ServerNamed: 2.03,
			ServerSize: -0.52, NameLength: -1.01, SameAct: 1.06, OtherAct: -1.37, ReadsOnly: -1.46,
		},
		fit: Signs{
			Keywords: 1.92, Said: 5.34, InName: 1.45, Object: 1.06, ServerNamed: 3.18, OtherAct: -0.53, ReadsOnly: -1.08,
			Bias: 1.53, Catalogue: -0.53, LedAway: -1.24, ProductAway: -3.74, ProductOther: -2.48,
		},
	},
	ByMeaning: {
		order: Signs{
			Keywords: 0.47, KeywordRank: 1.22, Said: 1.57, InName: 1.77, Object: 3.58, Particles: 1.56, Meaning: 6.17,
			Product: 2.24, ServerKeywords: 1.45, ServerMeaning: -1.14, ServerNamed: 0.77, ServerSize: -0.35, NameLength: -1.01, SameAct: 0.73,
			OtherAct: -1.20, ReadsOnly: -1.65,
		},
		fit: Signs{
			Keywords: 1.18, KeywordRank: -0.92, Object: 1.45, Meaning: 1.82, Product: 1.40, ServerKeywords: 1.28, ServerNamed: 1.56,
			ReadsOnly: -1.00, Bias: -0.31, Length: 0.68, Catalogue: -0.40, Standout: 1.60, Topic: -1.28, LedAway: -1.41,
			ProductAway: -4.25, ProductOther: -3.16,
		},
	},
	ByWords: {
		order: Signs{
			Keywords: 1.27, Said: 0.50, Object: 1.47, Particles: 1.38, Meaning: 5.88, Product: 1.91, WordsNear: 1.15,
			WordAmiss: 1.56, NameNear: 2.93, NameUnasked: 3.18, NameLike: -3.41, ServerKeywords: 1.56, ServerMeaning: -1.25, ServerNamed: 0.68,
			ServerSize: -0.37, NameLength: -0.80, SameAct: 0.57, OtherAct: -1.28, ReadsOnly: -1.48,
		},
		fit: Signs{
			Keywords: 1.16, KeywordRank: -0.94, Object: 0.66, ObjectInName: 0.89, Meaning: 2.02, Product: 1.52, WordsNear: 0.40,
			NameUnasked: 1.92, NameLike: -2.02, ServerKeywords: 1.39, ServerNamed: 1.62, ReadsOnly: -1.16, Bias: -0.37, Length: 0.69,
			Catalogue: -0.39, Standout: 1.43, Topic: -1.38, LedAway: -1.41, ProductAway: -4.33, ProductOther: -3.11,
		},
	},
}
