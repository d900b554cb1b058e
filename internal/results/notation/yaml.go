package notation

import (
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	// maxEntries bounds the lines and commas of a text that is parsed. Each may start
	// an entry, which takes about a kilobyte of memory.
	maxEntries = 250_000
	// minRecords is how many mappings of several keys it takes to be data. Much
	// plain text is valid YAML too: a list of bullets, or lines with a colon.
	minRecords = 5
	// maxGrowth bounds what aliases may expand to, as a multiple of the text.
	maxGrowth = 8
)

// YAML reads the documents of records in text, which may be in a code fence or
// follow a short introduction. It returns nil if text is not that.
func YAML(text string) *Data {
	if !MayBeYAML(text) {
		return nil
	}
	start, end := yamlBounds(text)
	y := yamlWriter{lines: []int{start}, limit: maxGrowth * len(text)}
	for line := range strings.Lines(text[start:end]) {
		y.lines = append(y.lines, y.lines[len(y.lines)-1]+len(line))
	}
	decoder := yaml.NewDecoder(strings.NewReader(text[start:end]))
	for n := 0; ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) && y.records >= minRecords {
			return y.data(start, end)
		}
		if err != nil {
			return nil
		}
		root := document.Content[0]
		if root.Tag == "!!null" {
			continue
		}
		y.begin(n, "\n", y.offset(root))
		if root.Kind == yaml.ScalarNode || !y.value(root, 0) {
			return nil
		}
		n++
	}
}

// MayBeYAML reports, at little cost, whether [YAML] would run its parser on text.
func MayBeYAML(text string) bool {
	start, end := yamlBounds(text)
	return start >= 0 && looksLikeYAML(text[start:end]) && strings.Count(text, "\n")+strings.Count(text, ",") <= maxEntries
}

func yamlBounds(text string) (start, end int) {
	fenced := false
	for line := range strings.Lines(text) {
		if start > maxMargin {
			return -1, 0
		}
		if isYAMLLine(line) || strings.HasPrefix(line, "---") {
			break
		}
		start, fenced = start+len(line), strings.HasPrefix(line, "```")
	}
	closing := strings.LastIndex(text[start:], "\n```")
	if fenced && closing >= 0 && len(text)-start-closing <= maxMargin {
		return start, start + closing + 1
	}
	return start, len(text)
}

// isYAMLLine reports a line that starts with a dash or a key of one word.
func isYAMLLine(line string) bool {
	line = strings.TrimSpace(line)
	word, _, _ := strings.Cut(line, " ")
	return word == "-" || len(word) > 1 && strings.HasSuffix(word, ":")
}

func looksLikeYAML(text string) bool {
	const sample = 16 << 10
	lines, like := 0, 0
	for line := range strings.Lines(text[:min(len(text), sample)]) {
		lines++
		if isYAMLLine(line) || strings.HasPrefix(line, "  ") {
			like++
		}
	}
	return like*2 > lines
}

type yamlWriter struct {
	writer
	lines          []int // their offsets
	records, limit int
}

func (y *yamlWriter) offset(node *yaml.Node) int { return y.lines[min(node.Line, len(y.lines))-1] }

func (y *yamlWriter) value(node *yaml.Node, depth int) bool {
	// No encoder writes "title: Fix #12", which YAML would cut short. That is plain text.
	if depth > maxDepth || len(y.out) > y.limit || len(node.LineComment) > 1 && node.LineComment[1] != ' ' {
		return false
	}
	switch node.Kind {
	case yaml.AliasNode:
		return y.value(node.Alias, depth+1)
	case yaml.MappingNode:
		y.write("{")
		defer y.write("}")
		return y.members(node, map[string]bool{}, depth+1)
	case yaml.SequenceNode:
		y.write("[")
		defer y.write("]")
		for n, item := range node.Content {
			y.begin(n, ",", y.offset(item))
			if !y.value(item, depth+1) {
				return false
			}
		}
	default:
		y.scalar(node)
	}
	return true
}

// members writes those of a mapping that are not written yet: its own, and then
// those that it merges. A repeated key would lose a value, so that is not YAML.
func (y *yamlWriter) members(mapping *yaml.Node, written map[string]bool, depth int) bool {
	merging := len(written) > 0
	if len(mapping.Content) > 2 {
		y.records++
	}
	var merged []*yaml.Node
	for i := 0; i < len(mapping.Content); i += 2 {
		key, value := mapping.Content[i], mapping.Content[i+1]
		switch {
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.Tag == "!!merge":
			merged = append(merged, value)
		case key.Kind != yaml.ScalarNode, written[key.Value] && !merging:
			return false
		case !written[key.Value]:
			y.begin(len(written), ",", y.offset(key))
			written[key.Value] = true
			y.quote(key.Value)
			y.write(":")
			if !y.value(value, depth) {
				return false
			}
		}
	}
	for _, other := range merged {
		if other.Alias != nil {
			other = other.Alias
		}
		y.limit -= 1 + len(other.Content) // merging costs time even when it adds nothing
		if depth > maxDepth || len(y.out) > y.limit || other.Kind != yaml.MappingNode || !y.members(other, written, depth+1) {
			return false
		}
	}
	return true
}

func (y *yamlWriter) scalar(node *yaml.Node) {
	switch lower := strings.ToLower(node.Value); {
	case node.Tag == "!!null":
		y.write("null")
	case node.Tag == "!!bool" && (lower == "true" || lower == "false"):
		y.write(lower)
	case node.Tag == "!!int", node.Tag == "!!float":
		y.number(node.Value)
	default:
		y.quote(node.Value)
	}
}
