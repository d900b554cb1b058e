package relevance

// weights were fitted by bench/search. A tool's score is the sum of its signs by order, and the best
// tool fits if the sum of its signs by fit is not negative.
var weights = [Modes]struct{ order, fit Signs }{
	ByKeyword: {
		order: Signs{
			Keywords: 4.56, Said: 0.41, Object: 3.00, ObjectInName: 1.91, NameAsked: 1.14, Particles: 1.35, ServerNamed: 2.16,
			ServerSize: -0.51, NameLength: -1.04, SameAct: 1.12, OtherAct: -1.35, ReadsOnly: -1.48,
		},
		fit: Signs{
			Keywords: 2.24, KeywordRank: -0.92, Said: 2.53, InName: 1.56, Object: 1.76, ServerNamed: 2.84, OtherAct: -0.90,
			ReadsOnly: -0.99, Bias: 0.47, Catalogue: -0.37, Unsaid: 0.61, Long: -0.74, ProductAway: -3.05, ProductOther: -1.31,
		},
	},
	ByMeaning: {
		order: Signs{
			Keywords: 0.52, KeywordRank: 1.03, Covered: 1.72, Said: 1.37, InName: 2.00, Object: 2.61, ObjectInName: -0.34,
			Particles: 1.56, Meaning: 6.26, Product: 2.29, ServerKeywords: 1.35, ServerMeaning: -1.28, ServerNamed: 1.01, ServerSize: -0.31,
			NameLength: -1.03, SameAct: 0.69, OtherAct: -1.20, ReadsOnly: -1.70,
		},
		fit: Signs{
			Keywords: 1.46, KeywordRank: -1.24, Object: 1.84, Product: 1.26, ServerKeywords: 0.79, ServerNamed: 1.44, OtherAct: -0.78,
			ReadsOnly: -0.64, Bias: -2.96, Length: 0.35, Catalogue: -0.23, Unsaid: 0.90, Standout: 2.41, LongMeaning: -0.45,
			BestMeaning: 1.76, ProductAway: -3.51, ProductOther: -2.31,
		},
	},
	ByWords: {
		order: Signs{
			Keywords: 1.30, Said: 0.45, Object: 1.32, ObjectInName: 0.59, Particles: 1.41, Meaning: 5.98, Product: 1.99,
			WordsNear: 1.20, WordAmiss: 1.56, NameNear: 2.69, NameUnasked: 3.25, NameLike: -3.60, ServerKeywords: 1.59, ServerMeaning: -1.44,
			ServerNamed: 0.78, ServerSize: -0.36, NameLength: -0.83, SameAct: 0.62, OtherAct: -1.29, ReadsOnly: -1.52,
		},
		fit: Signs{
			Keywords: 1.38, KeywordRank: -1.13, Object: 0.94, ObjectInName: 0.78, Product: 1.36, WordsNear: 0.43, NameUnasked: 2.36,
			NameLike: -2.43, ServerKeywords: 0.98, ServerNamed: 1.38, NameLength: 0.43, ReadsOnly: -0.76, Bias: -3.34, Length: 0.42,
			Catalogue: -0.24, Unsaid: 0.55, Standout: 2.37, BestMeaning: 1.75, ProductAway: -3.54, ProductOther: -2.12,
		},
	},
}
