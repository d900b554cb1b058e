package classify

import "strings"

// topic is a set of the parts of a shop or a listing that an element is named or headed as.
// Whether such a part is content depends on the kind of page, which the trees can weigh and a linear model cannot.
type topic uint16

const (
	aboutReviews topic = 1 << iota
	aboutOthers
	aboutDetails
	aboutQuestions
	aboutFilters
	aboutTerms
	aboutBuying
	aboutProduct
	asCarousel
	asOverlay
	asCard
	asHidden
	topicCount = iota
)

// topicOf returns what a word of a class name or a heading is about.
func topicOf(word string) topic {
	var lower [16]byte
	if len(word) > len(lower) {
		return 0
	}
	for i := range len(word) {
		lower[i] = word[i] | 0x20
	}
	switch string(lower[:len(word)]) {
	case "review", "reviews", "ratings", "testimonial", "testimonials", "feedback", "ugc", "yotpo", "jdgm", "bv", "oke", "stamped", "bewertungen", "avis":
		return aboutReviews
	case "related", "recommended", "recommendation", "recommendations", "recs", "upsell", "upsells", "crosssell", "similar", "also", "recently",
		"viewed", "bought", "complementary", "together", "pairs", "sponsored", "compare", "accessories", "alternatives", "suggested":
		return aboutOthers
	case "description", "desc", "details", "specs", "spec", "specification", "specifications", "features", "overview", "highlights",
		"materials", "ingredients", "benefits", "attributes", "dimensions", "beschreibung", "rte", "seo":
		return aboutDetails
	case "faq", "faqs", "question", "questions", "qa", "asked":
		return aboutQuestions
	case "filter", "filters", "facet", "facets", "sort", "refine", "refinement", "refinements", "pagination", "toolbar":
		return aboutFilters
	case "shipping", "delivery", "returns", "warranty", "guarantee", "disclaimer", "legal", "policy", "policies", "financing", "payment", "footnotes":
		return aboutTerms
	case "swatch", "swatches", "variant", "variants", "option", "options", "quantity", "atc", "buy", "buybox", "wishlist", "quick", "quickview", "size":
		return aboutBuying
	case "product", "pdp", "products":
		return aboutProduct
	case "carousel", "slider", "swiper", "slick", "slide", "splide", "flickity", "glide":
		return asCarousel
	case "modal", "popup", "drawer", "minicart", "flyout", "dropdown", "tooltip", "popover", "dialog", "lightbox", "offcanvas":
		return asOverlay
	case "card", "tile", "teaser", "result", "results", "listing":
		return asCard
	}
	return 0
}

// hidesByClass reports whether a class is one by which frameworks hide an element, on some screens or on all.
func hidesByClass(class string) bool {
	if !strings.Contains(class, "hid") && !strings.Contains(class, "d-none") {
		return false
	}
	for name := range strings.FieldsSeq(class) {
		if name == "hidden" || name == "hide" || name == "d-none" || name == "is-hidden" || name == "u-hidden" || strings.HasSuffix(name, ":hidden") {
			return true
		}
	}
	return false
}

// titleTopic returns what block i is about, if it is short enough to head a part of the page.
func (p *Page) titleTopic(i int) topic {
	const maxWords = 7
	var t topic
	if b := &p.Blocks[i]; b.Words > maxWords || b.LinkWords > 0 && b.Level == 0 {
		return 0
	}
	for word := range strings.FieldsFuncSeq(p.Text(i), func(r rune) bool { return r|0x20 < 'a' || r|0x20 > 'z' }) {
		t |= topicOf(word)
	}
	return t & (aboutBuying - 1)
}
