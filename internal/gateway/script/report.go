package script

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/str"
)

const (
	// maxShown cuts a line of code, and a call's arguments, in a report.
	maxShown = 160
	// A failure's report must fit in a reply, so that its list of calls is read.
	maxErrorChars, maxPrintedBytes = 6000, 2000
	// Past maxListedCalls, those that changed nothing are only counted.
	maxListedCalls = 12
)

// A Report is how a script ended.
type Report struct {
	// Err is why it failed, or nil.
	Err error

	output []byte
	calls  []*call
}

// A state is how far a call got.
type state string

const (
	notRun    state = "not run"
	succeeded state = "ok"
	failed    state = "failed"
	cut       state = "cancelled, and may have taken effect"
)

type call struct {
	name, arguments string
	state           state
	readOnly        bool
}

func (c *call) end(a Answer, cancelled bool) {
	c.readOnly = a.ReadOnly
	switch {
	case !a.Ran:
	case a.Err == nil:
		c.state = succeeded
	case cancelled:
		c.state = cut
	default:
		c.state = failed
	}
}

// A thrown is an error that a script did not catch, or its syntax error.
type thrown struct{ text string }

func (t *thrown) Error() string { return t.text }

func newThrown(code string, line int, message string) *thrown {
	message = str.ClipChars(message, maxErrorChars)
	if line == 0 {
		return &thrown{message}
	}
	lines := strings.Split(strings.TrimRight(code, "\r\n"), "\n")
	line = min(line, len(lines)) // an open bracket is found past the end
	return &thrown{fmt.Sprintf("%s\nAt line %d: %s", message, line, str.ClipChars(strings.TrimSpace(lines[line-1]), maxShown))}
}

// Text is the reply: what was printed and then the value, or the failure with
// the calls that were made, so that the model repeats no write.
func (r Report) Text() string {
	output := strings.TrimSuffix(string(r.output), "\n")
	if r.Err != nil {
		return "The script failed: " + r.Err.Error() + "\n" + listCalls(r.calls) + lastPrinted(output)
	}
	left := slices.DeleteFunc(slices.Clone(r.calls), func(c *call) bool { return c.state != cut })
	switch {
	case len(left) > 0:
		return strings.TrimPrefix(output+"\nThe script ended before some of its calls did. "+listCalls(left), "\n")
	case output == "":
		return fmt.Sprintf("The script returned and printed nothing. Calls made: %d.", len(r.calls))
	}
	return output
}

func listCalls(calls []*call) string {
	if len(calls) == 0 {
		return "No calls ran."
	}
	lines, counts := []string{"Its calls (those marked ok already ran; do not repeat them):"}, map[string]int{}
	for _, c := range calls {
		if len(calls) > maxListedCalls && (c.readOnly || c.state == notRun) {
			counts[fmt.Sprintf("%s: %s", c.name, c.state)]++
			continue
		}
		lines = append(lines, fmt.Sprintf("- %s %s: %s", c.name, c.arguments, c.state))
	}
	for _, group := range slices.Sorted(maps.Keys(counts)) {
		lines = append(lines, fmt.Sprintf("- %d × %s", counts[group], group))
	}
	return strings.Join(lines, "\n")
}

func lastPrinted(output string) string {
	switch {
	case output == "":
		return ""
	case len(output) > maxPrintedBytes:
		return "\nThe end of what it printed:\n…" + output[str.Start(output, len(output)-maxPrintedBytes):]
	}
	return "\nIt printed:\n" + output
}
