package process

import (
	"errors"
	"strings"
	"unicode/utf16"
)

const (
	// operators are the characters that cmd.exe obeys outside quotes.
	operators = "&|<>^()"
	// maxBatchLine is cmd.exe's limit, less room for the batch file's own part of the line.
	maxBatchLine = 8000
)

// batchLine returns the line that runs a batch file so that a program to which it
// passes %* gets args exactly.
func batchLine(path string, args []string) (string, error) {
	var q batchQuoter
	q.WriteString(`"` + path + `"`)
	for _, arg := range args {
		if strings.ContainsAny(arg, "\r\n") {
			return "", errors.New("an argument has a line break, which a .cmd or .bat file cannot be given; name the program that it runs as the command")
		}
		q.add(arg)
	}
	if len(utf16.Encode([]rune(q.String()))) > maxBatchLine {
		return "", errors.New("the arguments are too long for a .cmd or .bat file; name the program that it runs as the command")
	}
	return q.String(), nil
}

// A batchQuoter writes for two readers, who disagree on what is in quotes after
// each \": the program takes that for text, and cmd.exe for a quote. Spaces must
// be in quotes for the program, and operators for cmd.exe. Carets would not do,
// since each reading of the line uses one up, nor "", which programs read in two ways.
type batchQuoter struct {
	strings.Builder
	inProgram, inShell bool // whether each is inside quotes
	backslashes        int  // at the end of the text
}

func (q *batchQuoter) add(arg string) {
	q.WriteByte(' ')
	q.backslashes = 0
	if arg == "" || strings.ContainsAny(arg, operators+" \t,;=") { // a batch file's %1 ends at any of these
		q.toggle()
	}
	for _, r := range arg {
		if r == '"' {
			q.quote(`\"`)
			continue
		}
		if (r == ' ' || r == '\t') && !q.inProgram || strings.ContainsRune(operators, r) && !q.inShell {
			q.toggle()
		}
		q.WriteRune(r)
		q.backslashes++
		if r != '\\' {
			q.backslashes = 0
		}
	}
	if q.inProgram {
		q.toggle()
	}
}

func (q *batchQuoter) toggle() {
	q.quote(`"`)
	q.inProgram = !q.inProgram
}

// quote doubles the backslashes before it, which the program would halve.
func (q *batchQuoter) quote(text string) {
	q.WriteString(strings.Repeat(`\`, q.backslashes) + text)
	q.inShell, q.backslashes = !q.inShell, 0
}
