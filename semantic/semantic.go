// Package semantic has embedders that let search_tools find a tool by what a request means,
// and not only by its words. Give one to mcpack.Options.Embedder.
//
// [Local] runs a sentence-transformer inside the process, without cgo. [Remote] calls any
// OpenAI-compatible embeddings endpoint, such as Ollama's or llama.cpp's. Both can keep the
// vectors of documents on disk, in a folder that many processes may share. Queries are never stored.
package semantic

import (
	"path"
	"strings"
)

// prefixes returns what a model was trained to see before a query and before a document,
// for the well-known families that do badly without.
func prefixes(model string) (query, document string) {
	name := strings.ToLower(path.Base(strings.ReplaceAll(model, `\`, "/")))
	switch {
	case strings.Contains(name, "instruct") || strings.Contains(name, "mistral"):
		return "", ""
	case strings.HasPrefix(name, "e5-") || strings.Contains(name, "-e5-"):
		return "query: ", "passage: "
	case strings.Contains(name, "nomic-embed-text"):
		return "search_query: ", "search_document: "
	}
	return "", ""
}

func prefixed(prefix string, texts []string) []string {
	out := make([]string, len(texts))
	for i, text := range texts {
		out[i] = prefix + text
	}
	return out
}
