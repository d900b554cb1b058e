package discovery

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
)

// naming is the tools' names in a query.
type naming struct {
	// found has, for each name, the tools that answer to it.
	found [][]int
	// unknown are the words that are written as names, and that no tool has.
	unknown []string
	// only says that the query is nothing but names.
	only bool
}

// joiners may stand between the names of a list.
var joiners = []string{"and", "or", "then", "&", "+", "-", "select"}

// readNames finds the names in a query. Among other words, only one that is written as an
// identifier counts: "find" and "query" are tools' names too.
func readNames(tools *catalog.Snapshot, text string) (n naming) {
	if docs := tools.Named(text); len(docs) > 0 {
		return naming{found: [][]int{docs}, only: true}
	}
	words := nameWords(text)
	listed := strings.Contains(text, ",") || slices.ContainsFunc(words, isIdentifier)
	n.only = listed && !slices.ContainsFunc(words, func(w string) bool { return !isIdentifier(w) && len(tools.Named(w)) == 0 })
	var servers []string // that the query mentions
	for _, word := range words {
		if server := strings.ToLower(word); tools.HasServer(server) {
			servers = append(servers, server)
		}
	}
	for _, word := range words {
		if !n.only && !isIdentifier(word) {
			continue
		}
		docs := tools.Spelled(word)
		docs = slices.DeleteFunc(docs, func(doc int) bool {
			t := tools.Tools[doc]
			bare := catalog.Fold(word) == catalog.Fold(t.Original)
			// In a sentence, follow-up is a word, and not the tool follow_up.
			prose := !n.only && !strings.Contains(word, "_") && bare && word != t.Original
			return prose || bare && len(servers) > 0 && !slices.Contains(servers, t.Server)
		})
		switch {
		case len(docs) > 0:
			n.found = append(n.found, docs)
		case (n.only && strings.Contains(word, "_") || strings.Contains(strings.Trim(word, "_"), "__")) && !slices.Contains(n.unknown, word):
			n.unknown = append(n.unknown, word)
		}
	}
	return n
}

func nameWords(text string) (words []string) {
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;|`'\"()[]{}", r) }) {
		if word = strings.TrimRight(word, ".:!?"); word != "" && !slices.Contains(joiners, strings.ToLower(word)) {
			words = append(words, word)
		}
	}
	return words
}

// isIdentifier is true of get_me, get-me, github.get and getMe, but not of an address.
func isIdentifier(word string) bool {
	inner := strings.ContainsAny(word, "_-./:") || strings.ContainsFunc(word[1:], unicode.IsUpper) && strings.ContainsFunc(word, unicode.IsLower)
	return inner && !strings.Contains(word, "://")
}

// Unknown returns the names in a query that no permitted tool has, as far as is known.
func (v *View) Unknown(q Query) []string {
	tools := v.scope(q.Server, &Reply{})
	if tools == nil {
		return nil
	}
	return readNames(tools, q.Text).unknown
}
