package content

import (
	"iter"
	"strings"
)

// scanBytes is how much of a line is looked at, so that one giant line costs
// no more than a long one.
const scanBytes = 400

// Lines yields each line of text with its offset, without its line ending.
func Lines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		offset := 0
		for line := range strings.Lines(text) {
			if !yield(offset, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")) {
				return
			}
			offset += len(line)
		}
	}
}

// Plain returns a line as a terminal would show it: without colour codes, and
// with only the last state of a progress bar.
func Plain(line string) string {
	line = strings.TrimRight(line, "\r")
	line = line[strings.LastIndexByte(line, '\r')+1:]
	if !strings.Contains(line, "\x1b[") {
		return line
	}
	var out strings.Builder
	for {
		before, after, found := strings.Cut(line, "\x1b[")
		out.WriteString(before)
		end := strings.IndexFunc(after, func(r rune) bool { return r >= '@' })
		if !found || end < 0 {
			return out.String()
		}
		if line = after[end:]; line[0] <= '~' {
			line = line[1:]
		}
	}
}

// Shape hashes a line without the words that hold a digit, so that lines which
// differ only in times, counts and ids have the same shape.
func Shape(line string) uint64 {
	const basis, prime = 14695981039346656037, 1099511628211 // FNV-1a
	line = line[:min(len(line), scanBytes)]
	hash := uint64(basis)
	for i := 0; i < len(line); {
		end, variable := i, false
		for ; end < len(line) && isWordByte(line[end]); end++ {
			variable = variable || isDigit(line[end])
		}
		end = max(end, i+1)
		for ; i < end; i++ {
			if !variable && line[i] != ' ' {
				hash = (hash ^ uint64(line[i])) * prime
			}
		}
	}
	return hash
}

// Severity says how bad the news in a line is.
type Severity int

// The severities, in rising order.
const (
	Calm Severity = iota
	Warning
	Failure
	Fatal
)

// Alarm returns the severity of the worst word, HTTP status or exit code in line.
// Words inside names and paths (errors.go, TestFailure), counts of zero and the names of
// tests that passed raise none.
func Alarm(line string) Severity {
	line = line[:min(len(line), scanBytes)]
	worst, previous := Calm, ""
	for i := 0; i < len(line); i++ {
		start := i
		for i < len(line) && isWordByte(line[i]) {
			i++
		}
		if i == start {
			continue
		}
		word := line[start:i]
		if isPass(word) && start < 8 && worst == Calm {
			return Calm
		}
		severity := wordSeverity(word)
		if severity > worst && previous != "0" && previous != "no" && standsAlone(line, start, i) {
			worst = severity
		}
		if previous == "not" && word == "ok" && start == len("not ") {
			worst = max(worst, Failure)
		}
		if worst < Failure && isBadCode(line, start, i) {
			worst = Failure
		}
		previous = word
	}
	if worst > Calm && Passed(line) {
		return Calm
	}
	if hasAnyPrefix(strings.TrimSpace(line), "✗ ", "✖ ", "✕ ", "✘ ", "× ", "❌ ") {
		return max(worst, Failure)
	}
	return worst
}

// Passed reports a line in which a test runner says that a test started, passed or was skipped.
func Passed(line string) bool {
	line = strings.TrimSpace(line)
	for _, verdict := range []string{" ... ok", " ... skipped", " ... ignored", " ... expected failure", " PASSED", " SKIPPED", " XFAIL", "   Passed "} {
		// A summary counts both kinds: 3 FAILED, 5 PASSED.
		if strings.Contains(line, verdict) && !strings.Contains(line, " FAILED") {
			return true
		}
	}
	return hasAnyPrefix(line, "--- PASS", "--- SKIP", "=== RUN", "=== PAUSE", "=== CONT", "=== NAME", "ok ", "ok\t", "PASS ", "PASS:", "# Subtest:",
		"✓", "✔", "√ ", "✅", "▶ ", "○ ", "↓ ", "(pass)", "(skip)", "[PASS]", "[ OK ]", "[       OK ]", "[ RUN      ]") || isTimedPass(line)
}

// isTimedPass reports dotnet's "Passed Name [3 ms]".
func isTimedPass(line string) bool {
	return strings.HasPrefix(line, "Passed ") && strings.HasSuffix(line, "s]")
}

func isPass(word string) bool { return word == "PASS" || word == "PASSED" || word == "RUN" }

func wordSeverity(word string) Severity {
	const longest = len("segmentation")
	if len(word) < 3 {
		return Calm
	}
	if strings.HasSuffix(word, "Error") || strings.HasSuffix(word, "Exception") {
		if word[0] <= 'Z' && !strings.HasPrefix(word, "Test") {
			return Failure
		}
	}
	if len(word) > longest {
		return Calm
	}
	var lower [longest]byte
	for i := range len(word) {
		lower[i] = word[i] | 0x20
	}
	switch string(lower[:len(word)]) {
	case "fatal", "panic", "panicked", "critical", "segfault", "segmentation", "oomkilled":
		return Fatal
	case "error", "fail", "failed", "failure", "failing", "exception", "traceback", "denied", "refused", "crashed", "aborted", "unhealthy":
		return Failure
	case "warn", "warning", "timeout", "unable", "cannot":
		return Warning
	}
	if word == "ERR" {
		return Failure
	}
	return Calm
}

func standsAlone(line string, start, end int) bool {
	// Exceptions are reported by their full names: java.io.IOException.
	qualified := strings.HasSuffix(line[start:end], "Exception") || end-start > len("Error") && strings.HasSuffix(line[start:end], "Error")
	if start > 0 && !qualified && strings.IndexByte("/.-\\", line[start-1]) >= 0 {
		return false
	}
	rest := line[end:]
	if len(rest) > 1 && strings.IndexByte("/.-\\", rest[0]) >= 0 && isWordByte(rest[1]) {
		return false
	}
	value := strings.TrimLeft(rest, `"=: `)
	assigned := strings.ContainsAny(rest[:len(rest)-len(value)], "=:")
	zero := value == "0" || hasAnyPrefix(value, "0 ", "0,", "0)", "null", "nil", "<nil>", "false")
	return !zero || !assigned && strings.TrimSpace(rest) != "0"
}

// isLogLine reports a line that starts with a time, a level or a verdict, or
// that is a compiler's diagnostic.
func isLogLine(line string) bool {
	line = strings.TrimSpace(Plain(line[:min(len(line), scanBytes)]))
	if hasAnyPrefix(line, "=== ", "--- PASS", "--- FAIL", "--- SKIP", "ok ", "not ok ", "✓", "✔", "√ ", "✗", "✖", "(pass)", "[       OK ]", "[ RUN      ]", "error", "warning", "npm ", "Compiling ", "--> ") {
		return true
	}
	for _, mark := range []string{": error", ": warning", ": note", " ... ok", " PASSED", " FAILED"} {
		if strings.Contains(line, mark) {
			return true
		}
	}
	head := line[:min(len(line), 48)]
	for _, level := range []string{"INFO", "DEBUG", "WARN", "ERROR", "TRACE", "level="} {
		if strings.Contains(head, level) {
			return true
		}
	}
	// A git log has a date in every entry, and is better served by an outline.
	return hasClock(head) && !strings.Contains(head, "Date:")
}

func hasClock(s string) bool {
	for i := 2; i+5 < len(s); i++ {
		if s[i] == ':' && s[i+3] == ':' && isDigit(s[i-1]) && isDigit(s[i+1]) && isDigit(s[i+2]) && isDigit(s[i+4]) {
			return true
		}
	}
	return false
}

// HeadingLevel returns the rank of a line that opens a section, from 1 for the
// largest, or 0 for other lines. It knows Markdown, diffs, git logs and the
// declarations of common languages.
func HeadingLevel(line string) int {
	const maxHeading, maxIndent = 240, 4
	if len(line) > maxHeading {
		return 0
	}
	if title := strings.TrimLeft(line, "#"); len(title) < len(line) && len(line)-len(title) <= 6 && len(title) > 2 && title[0] == ' ' {
		return len(line) - len(title)
	}
	if strings.HasPrefix(line, "diff --git ") {
		return 2
	}
	if hash, ok := strings.CutPrefix(line, "commit "); ok && len(hash) >= 7 && strings.Trim(hash[:7], "0123456789abcdef") == "" {
		return 1
	}
	code := strings.TrimLeft(line, " \t")
	indent := len(line) - len(code)
	if indent > maxIndent || !isDeclaration(code) {
		return 0
	}
	return 3 + min(indent, 1)
}

func isDeclaration(code string) bool {
	word, _, _ := strings.Cut(code, " ")
	switch word {
	case "func", "def", "class", "fn", "function", "impl", "trait", "interface", "struct", "enum", "type",
		"export", "pub", "public", "protected", "private", "static", "async", "namespace", "CREATE":
		// Wrapped prose starts with these words too, but does not end like code.
		return strings.IndexByte("{:(", code[len(code)-1]) >= 0 || word == "func" && strings.Contains(code, "(")
	}
	return false
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(s, prefix) {
			return true
		}
	}
	return false
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(c) || c == '_' || c >= 0x80
}
