package discovery

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

// maxSteps bounds the work of one search, which ranks each step by itself.
const maxSteps = 6

// sequels open a step whatever follows them, and links only if a verb does.
var (
	sequels = []string{"then", "afterwards", "finally", "lastly"}
	links   = []string{"and", "also", "plus", "next", "&", "+", "first", "please", "->", "→"}
	// afterNouns show that the word before them is no verb.
	afterNouns = []string{"of", "request", "requests", "id", "ids", "name", "names", "history", "status", "is", "are"}
	pronouns   = []string{"it", "its", "them", "their", "there"}
)

// splitSteps cuts a request into the things that it asks to be done. It returns nil for a single one.
func splitSteps(text string) []string {
	var steps [][]string
	var step, pending []string // pending are the links since the last word of the step
	opens, may := false, false
	for line := range strings.Lines(strings.NewReplacer("after that", "then", "After that", "then").Replace(text)) {
		fields := strings.Fields(line)
		for i, field := range fields {
			word := strings.ToLower(strings.TrimFunc(field, func(r rune) bool { return unicode.IsPunct(r) && r != '&' && r != '-' }))
			switch {
			case slices.Contains(sequels, word):
				opens = true
				continue
			case isNumbering(field) && (len(step) == 0 || len(steps) > 0 || strings.HasPrefix(text, "1")):
				opens = true
				continue
			case slices.Contains(links, word) && (may || len(step) == 0 || word != "first" && word != "next"):
				may, pending = true, append(pending, field)
				continue
			}
			isNoun := i+1 < len(fields) && slices.Contains(afterNouns, strings.ToLower(fields[i+1]))
			if len(step) > 0 && (opens || may && rank.IsVerb(word) && !isNoun && hasVerb(step)) {
				steps, step = append(steps, step), nil
			} else if len(step) > 0 {
				step = append(step, pending...)
			}
			step, pending = append(step, field), nil
			opens, may = strings.HasSuffix(field, ";"), strings.HasSuffix(field, ",") || strings.HasSuffix(field, ".")
		}
		may = true
	}
	if len(steps) == 0 {
		return nil
	}
	return complete(append(steps, step))
}

// complete joins each step's words. A verb that stands alone, as in "stage and commit my changes", shares the next one's object.
func complete(steps [][]string) []string {
	texts := make([]string, len(steps))
	for i := len(steps) - 1; i >= 0; i-- {
		if len(steps[i]) == 1 && i+1 < len(steps) {
			steps[i] = append(steps[i], steps[i+1][1:]...)
		}
		texts[i] = strings.TrimRight(strings.Join(steps[i], " "), ",;.")
	}
	return texts
}

func isNumbering(field string) bool {
	return len(field) == 2 && '1' <= field[0] && field[0] <= '9' && (field[1] == '.' || field[1] == ')')
}

func hasVerb(fields []string) bool {
	return slices.ContainsFunc(fields, func(field string) bool { return rank.IsVerb(strings.ToLower(strings.TrimFunc(field, unicode.IsPunct))) })
}

// refersBack reports whether a step leans on an earlier one for its object.
func refersBack(step string) bool {
	return slices.ContainsFunc(rank.Words(step), func(word string) bool { return slices.Contains(pronouns, word) })
}
