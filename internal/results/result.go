package results

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/results/fit"
	"github.com/mcpack-dev/mcpack/internal/results/jsontree"
)

// A result is a CallToolResult, taken apart.
type result struct {
	fields rawjson.Object
	// texts are the blocks that the model reads as text, and others the rest.
	texts      []textBlock
	others     []json.RawMessage
	text       string
	structured string
	// links is the resource links among others, as an array. The model reads them too.
	links string
}

// A textBlock is a text block or an embedded text resource.
type textBlock struct {
	text     string
	resource bool
	uri      string
}

func parseResult(raw json.RawMessage) (*result, bool) {
	fields, err := rawjson.ParseObject(raw)
	if err != nil {
		return nil, false
	}
	r := &result{fields: fields}
	if fields.Has("content") {
		blocks, err := rawjson.ParseArray(fields.Get("content"))
		if err != nil {
			return nil, false
		}
		for _, block := range blocks {
			r.add(block)
		}
	}
	r.text = join(r.texts)
	if links := slices.DeleteFunc(slices.Clone(r.others), func(b json.RawMessage) bool { return !isLink(b) }); len(links) > 0 {
		r.links = compact(rawjson.Array(links))
	}
	if fields.Has("structuredContent") {
		r.structured = compact(fields.Get("structuredContent"))
	}
	return r, true
}

func compact(value json.RawMessage) string {
	return strings.ToValidUTF8(string(rawjson.Compact(value)), "\uFFFD")
}

func isLink(block json.RawMessage) bool {
	return rawjson.String(rawjson.Field(block, "type")) == "resource_link"
}

func (r *result) add(raw json.RawMessage) {
	holder := rawjson.ObjectOf(raw)
	kind := holder.Text("type")
	if kind == "resource" {
		holder = holder.Object("resource")
	}
	text := holder.Get("text")
	if kind != "text" && kind != "resource" || !rawjson.IsString(text) {
		r.others = append(r.others, raw)
		return
	}
	r.texts = append(r.texts, textBlock{text: jsontree.Unquote(string(text)), resource: kind == "resource", uri: holder.Text("uri")})
}

// join makes one text of blocks. Each starts on a new line, and where there are
// several, a resource stands under its URI.
func join(blocks []textBlock) string {
	if len(blocks) == 1 {
		return blocks[0].text
	}
	var out strings.Builder
	for _, block := range blocks {
		if out.Len() > 0 && !strings.HasSuffix(out.String(), "\n") {
			out.WriteByte('\n')
		}
		if block.resource {
			out.WriteString("[" + block.uri + "]\n")
		}
		out.WriteString(block.text)
	}
	return out.String()
}

func (r *result) over(budget int) bool {
	return fit.Over(r.text+r.links, budget) || fit.Over(r.structured, budget)
}

// attachment returns the result's only embedded resource, if its other text is
// no more than a remark such as "Downloaded the file".
func (r *result) attachment(remarkBytes int) (file textBlock, remark string, ok bool) {
	isResource := func(b textBlock) bool { return b.resource }
	i := slices.IndexFunc(r.texts, isResource)
	if i < 0 || slices.ContainsFunc(r.texts[i+1:], isResource) || len(r.text)-len(r.texts[i].text) > remarkBytes {
		return textBlock{}, "", false
	}
	rest := slices.Delete(slices.Clone(r.texts), i, i+1)
	return r.texts[i], strings.TrimSpace(join(rest) + "\n" + r.texts[i].uri), true
}

// repeatsText reports whether the structured content says nothing that the text
// does not: it is the same JSON, or it only wraps the text or that JSON.
func (r *result) repeatsText() bool {
	if r.text == "" {
		return false
	}
	text := string(rawjson.Compact([]byte(r.text)))
	same := func(value string) bool {
		if strings.HasPrefix(value, `"`) {
			return jsontree.Unquote(value) == r.text
		}
		return value == text
	}
	if same(r.structured) {
		return true
	}
	wrapper := rawjson.ObjectOf([]byte(r.structured))
	return len(wrapper) == 1 && same(string(wrapper[0].Value))
}

// replace returns the result with rep in place of its text and structured content.
func (r *result) replace(rep reply) json.RawMessage {
	meta := r.fields.Object("_meta").With(metaKey, rep.meta())
	others := r.others
	if rep.linksStored {
		others = slices.DeleteFunc(slices.Clone(others), isLink)
	}
	return r.fields.Without("structuredContent").
		With("content", rawjson.Array(append(rep.blocks(), others...))).
		With("_meta", meta.JSON()).JSON()
}
