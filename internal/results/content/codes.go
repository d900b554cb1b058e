package content

import (
	"iter"
	"slices"
	"strings"
)

// Numbers yields the words that Shape leaves out, less the parts of a clock
// time. Lines of one shape have the same fields in the same order.
func Numbers(line string) iter.Seq[string] {
	line = line[:min(len(line), scanBytes)]
	return func(yield func(string) bool) {
		for i := 0; i < len(line); i++ {
			start, variable := i, false
			for ; i < len(line) && isWordByte(line[i]); i++ {
				variable = variable || isDigit(line[i])
			}
			if variable && !inClock(line, start, i) && !yield(line[start:i]) {
				return
			}
		}
	}
}

// inClock reports a word that overlaps an hh:mm:ss.
func inClock(line string, start, end int) bool {
	const reach = len("hh:mm:")
	colon := start > 0 && line[start-1] == ':' || end < len(line) && line[end] == ':'
	return colon && hasClock(line[max(start-reach, 0):min(end+reach, len(line))])
}

// isBadCode reports whether line[start:end] is an HTTP status of 5xx, or an exit
// code other than 0. A number is one of those only if the words beside it say so.
func isBadCode(line string, start, end int) bool {
	const longest = len("3221225477") // a crash on Windows
	number, before, after := line[start:end], line[:start], line[end:]
	if len(number) > longest || number[0] == '0' || !isNumber(number) {
		return false
	}
	if len(after) > 1 && strings.IndexByte(".:/-", after[0]) >= 0 && isDigit(after[1]) {
		return false
	}
	serverError := len(number) == 3 && number[0] == '5'
	if serverError && (endsInProtocol(before) || hasAnyPrefix(after, " Internal Server", " Bad Gateway", " Service Unavailable", " Gateway Time")) {
		return true
	}
	label, before := lastWord(before)
	if isOneOf(label, "code", "status", "with") {
		subject, before := lastWord(before)
		if isOneOf(subject, "with") {
			subject, _ = lastWord(before)
		}
		return isOneOf(subject, "exit", "exited") || isOneOf(subject, "return") && isOneOf(label, "code") ||
			serverError && (isOneOf(label, "status") || isOneOf(subject, "status", "http", "response", "responded"))
	}
	if isOneOf(label, "exit") {
		// With a space it is a command in a script, and no report.
		return strings.ContainsAny(line[len(before):start], "=:")
	}
	return isOneOf(label, "exited", "exitcode", "exit_code", "exitstatus", "exit_status", "returncode", "return_code") ||
		serverError && isOneOf(label, "http", "statuscode", "status_code", "http_status", "http_code", "response_code", "upstream_status")
}

// endsInProtocol reports the text before the status in an access log or a response's first line.
func endsInProtocol(text string) bool {
	bare := strings.TrimRight(text, `" `)
	return len(bare) < len(text) && strings.HasSuffix(strings.TrimRight(bare, "0123456789."), "HTTP/")
}

// lastWord splits off the word that ends text, passing over what joins a label to its value.
func lastWord(text string) (word, rest string) {
	end := len(text)
	for end > 0 && strings.IndexByte(` "'=:(-`, text[end-1]) >= 0 {
		end--
	}
	start := end
	for start > 0 && isWordByte(text[start-1]) {
		start--
	}
	return text[start:end], text[:start]
}

func isOneOf(word string, words ...string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return len(w) == len(word) && strings.EqualFold(w, word) })
}

func isNumber(word string) bool {
	for i := range len(word) {
		if !isDigit(word[i]) {
			return false
		}
	}
	return true
}
