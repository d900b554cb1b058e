package dense

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

// Bounds on what is read of a tool. More text takes longer to embed, and blurs its vector.
const (
	maxDescription = 130 // characters
	maxSentence    = 160 // characters
	maxParams      = 3
	maxToolWords   = 256
)

// frame opens both queries and tools. It tells the model what sort of text follows, which
// draws a chatty request and a terse definition together.
const frame = "Tool: "

// A tool is embedded in several views, since a long text hides its name and a short one its uses.
const (
	wholeView    = iota // name, description and arguments
	sentenceView        // the first sentence
	nameView
	serverView // its name and kind of product
	views
)

// A plan is all the text that has to be embedded for one snapshot. What it says of a tool
// depends on that tool alone.
type plan struct {
	texts      []string // distinct
	tools      []toolTexts
	topics     []int32
	vocabulary vocabulary // empty unless words are matched
}

// toolTexts are positions in a plan's texts.
type toolTexts struct {
	views [views]int32
	words []int32
	name  []int32 // the words of its name, but for its server's
}

func newPlan(snap *catalog.Snapshot, withWords bool) *plan {
	p := &plan{tools: make([]toolTexts, len(snap.Tools)), vocabulary: vocabulary{}}
	positions := map[string]int32{}
	position := func(text string) int32 {
		at, ok := positions[text]
		if !ok {
			at, p.texts = int32(len(p.texts)), append(p.texts, text)
			positions[text] = at
		}
		return at
	}
	for _, text := range probeTexts() {
		position(text)
	}
	for _, text := range topicTexts() {
		p.topics = append(p.topics, position(text))
	}
	kinds := map[string]string{}
	for i, tool := range snap.Tools {
		if _, ok := kinds[tool.Server]; !ok {
			kinds[tool.Server] = productKind(spaced(tool.Server))
		}
		texts := describe(tool, kinds[tool.Server])
		for view, text := range texts {
			p.tools[i].views[view] = position(text)
		}
		if withWords {
			name, server := rank.Words(tool.Original), rank.Words(tool.Server)
			for _, word := range contentWords(kinds[tool.Server]+" "+texts[wholeView]+" "+tool.Description+" "+argumentText(tool), maxToolWords) {
				at := position(word)
				p.tools[i].words = append(p.tools[i].words, at)
				p.vocabulary[p.texts[at]]++
				if slices.Contains(name, word) && !slices.Contains(server, word) {
					p.tools[i].name = append(p.tools[i].name, at)
				}
			}
		}
	}
	return p
}

// describe returns a tool's text for each view. None is empty.
func describe(t *catalog.Tool, kind string) (texts [views]string) {
	name, server := cmp.Or(spaced(t.Original), t.Name), spaced(t.Server)
	if !strings.HasPrefix(name, server) {
		name = server + " " + name
	}
	description := cmp.Or(strings.TrimSpace(t.Description), t.Title)
	whole := name + ": " + oneLine(description, maxDescription)
	if len(t.Params) > 0 {
		var params []string
		for _, param := range t.Params[:min(len(t.Params), maxParams)] {
			params = append(params, spaced(param))
		}
		whole += " (" + strings.Join(params, ", ") + ")"
	}
	sentence := cmp.Or(firstSentence(description), name)
	label := cmp.Or(server, sentence) // the library and the built-in tools have no server
	if kind != "" {
		label += ": " + kind
	}
	texts[wholeView] = frame + whole
	texts[sentenceView] = sentence
	texts[nameView] = name
	texts[serverView] = label
	return texts
}

// argumentText is what a tool's arguments say of themselves, which is where a tool with an
// "action" or a "method" lists what it can do.
func argumentText(t *catalog.Tool) string {
	var parts []string
	for _, p := range rawjson.ObjectOf(t.InputSchema()).Object("properties") {
		param := rawjson.ObjectOf(p.Value)
		parts = append(parts, p.Key, firstSentence(param.Text("description")))
		for _, choice := range param.Array("enum") {
			parts = append(parts, rawjson.String(choice))
		}
	}
	return strings.Join(parts, " ")
}

func firstSentence(text string) string {
	text, _, _ = strings.Cut(strings.TrimSpace(text), "\n\n")
	text = oneLine(text, maxSentence)
	if i := strings.Index(text, ". "); i > 0 {
		return text[:i+1]
	}
	return text
}

// oneLine puts text on one line of at most limit characters, and ends it between words if it can.
func oneLine(text string, limit int) string {
	text = strings.Join(strings.Fields(text), " ")
	head := str.Chars(text, limit)
	if space := strings.LastIndexByte(head, ' '); head != text && space > len(head)/2 {
		return head[:space]
	}
	return head
}
