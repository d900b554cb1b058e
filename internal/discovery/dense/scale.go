package dense

import "github.com/mcpack-dev/mcpack/internal/discovery/catalog"

// A probe is a request, in English and in another script, and the tool that it asks for.
type probe struct {
	request, foreign string
	tool             [views]string
}

// probes are embedded with every catalogue to learn what the embedder's cosines mean: one
// model gives unrelated texts 0.1 and another 0.75. Their subjects are far apart on purpose.
// The tools are described just as real ones are, since the form of a text moves its cosines too.
func probes() []probe {
	tool := func(name, description string, params ...string) [views]string {
		return describe(&catalog.Tool{Server: "acme", Original: name, Description: description, Params: params}, "")
	}
	return []probe{
		{"will it rain this weekend", "这个周末会下雨吗", tool("get_forecast", "Get the weather forecast for a city.", "city", "days")},
		{"erase an old backup", "удалить старую копию диска", tool("delete_snapshot", "Permanently remove a disk backup.", "id")},
		{"pay my landlord", "家主に家賃を支払う", tool("create_transfer", "Send money to a bank account.", "payee", "amount")},
		{"say this in Spanish", "把这句话翻译成西班牙语", tool("translate", "Translate text into another language.", "text", "language")},
		{"make the picture smaller", "уменьшить картинку", tool("resize_image", "Scale an image to a given size.", "path", "width")},
		{"where is my parcel", "내 택배는 어디에 있나요", tool("track_shipment", "Get the delivery status of a package.", "number")},
		{"I forgot how to log in", "نسيت كلمة المرور", tool("reset_password", "Email a user a link to choose a new password.", "user")},
		{"put on some jazz", "ジャズをかけて", tool("play_track", "Start playing a song or an album.", "title", "artist")},
	}
}

// probeWords have nothing to do with one another.
func probeWords() []string {
	return []string{"weather", "backup", "money", "language", "picture", "parcel", "password", "music"}
}

func probeTexts() []string {
	texts := probeWords()
	for _, p := range probes() {
		texts = append(texts, p.tool[:]...)
	}
	return texts
}

// probeQueries are embedded as queries, which some models place apart from documents.
// The English ones come first.
func probeQueries() []string {
	var english, foreign []string
	for _, p := range probes() {
		english, foreign = append(english, frame+p.request), append(foreign, frame+p.foreign)
	}
	return append(english, foreign...)
}

const (
	// minSpread is the least distance between related and unrelated texts that can be trusted.
	minSpread = 0.01
	// defaultSpread is taken for an embedder that cannot tell the probes apart, such as one
	// with a vocabulary of its own. It is low, so that such an embedder's matches are kept.
	defaultSpread = 0.25
)

// A scale maps an embedder's cosines to a range where unrelated texts are near 0, and a
// request and the tool that it paraphrases near 1.
type scale struct {
	floor, spread float64
	wordFloor     float64 // the cosine of unrelated words
	multilingual  bool
}

// measure is given the vectors of probeQueries, and a way to those of probeTexts.
func measure(queries [][]float32, vector func(text string) []float32) scale {
	english, foreign := queries[:len(queries)/2], queries[len(queries)/2:]
	floor, spread := separation(english, vector)
	if spread < minSpread {
		return scale{spread: defaultSpread, multilingual: true}
	}
	_, foreignSpread := separation(foreign, vector)
	s := scale{floor: floor, spread: spread, multilingual: foreignSpread > spread/2}
	words := probeWords()
	for i, word := range words {
		for _, other := range words[:i] {
			s.wordFloor += dot(vector(word), vector(other))
		}
	}
	s.wordFloor = min(s.wordFloor/float64(len(words)*(len(words)-1)/2), 1-minSpread)
	return s
}

// separation returns the mean cosine of a request and a wrong tool, and the lead of the right one.
func separation(requests [][]float32, vector func(string) []float32) (floor, lead float64) {
	list := probes()
	var right, wrong float64
	for i, request := range requests {
		for j, p := range list {
			if cosine := blend(func(view int) float64 { return dot(request, vector(p.tool[view])) }); i == j {
				right += cosine
			} else {
				wrong += cosine
			}
		}
	}
	n := float64(len(list))
	floor = wrong / (n * (n - 1))
	return floor, right/n - floor
}

func (s scale) text(cosine float64) float64 { return (cosine - s.floor) / s.spread }

// word is near 0 for unrelated words, and 1 for a word and itself.
func (s scale) word(cosine float64) float64 { return (cosine - s.wordFloor) / (1 - s.wordFloor) }

// understands reports whether the embedder can add anything to q's keyword ranking.
func (s scale) understands(q query) bool {
	return len(q.words) > 0 && (s.multilingual || !q.foreign)
}
