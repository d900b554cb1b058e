package results

import (
	"context"
	"slices"
	"strings"
)

// InShell returns a Shrinker on the same store whose notes tell the reader to
// run command, such as "mcpack result", and not to call a tool.
func (s *Shrinker) InShell(command string) *Shrinker {
	shell := *s
	shell.reader = reader(command)
	return &shell
}

// ShrinkText is Shrink for a program's output, which belongs to the local user
// and to no tool. It reports false if text should be passed on as it is.
func (s *Shrinker) ShrinkText(ctx context.Context, text string, budget int) (preview string, ok bool) {
	original := &result{text: text}
	if budget <= 0 || !original.over(max(budget, MinBudget)) || isBinary(text) {
		return "", false
	}
	r, _, ok := s.keep(ctx, Call{Budget: budget}, original)
	return strings.Join(r.texts(), "\n"), ok
}

// isBinary lets a few stray bytes pass, as logs have them.
func isBinary(text string) bool {
	const strayOneIn = 20
	return strings.Contains(text, "\x00") || (len(text)-len(strings.ToValidUTF8(text, "")))*strayOneIn > len(text)
}

// Whole returns all of a stored result, or of the part that its id names.
// permitted is as for Read.
func (s *Shrinker) Whole(ctx context.Context, owner, id string, permitted func(tool string) bool) (text string, err error) {
	id, name := splitID(strings.TrimSpace(id))
	err = s.reads.Do(ctx, owner, func() error {
		_, source, err := s.open(ctx, owner, request{id: id, part: name}, permitted)
		text = source.text
		return err
	})
	return text, err
}

// ShowsFile reports whether any step of a shell command prints a file, or some
// of its lines, unchanged.
func ShowsFile(command string) bool {
	for step := range strings.Lines(strings.NewReplacer("&&", "\n", "||", "\n", ";", "\n").Replace(command)) {
		step = strings.NewReplacer("2>&1", "", "2>", "").Replace(step)
		first, rest, _ := strings.Cut(step, "|")
		words := strings.Fields(first)
		for len(words) > 0 && (slices.Contains([]string{"sudo", "do", "then", "else"}, words[0]) || strings.Contains(words[0], "=")) {
			words = words[1:]
		}
		if len(words) > 1 && (printsFile(words) || onlyPicksLines(first)) && onlyPicksLines(rest) && !strings.Contains(step, ">") {
			return true
		}
	}
	return false
}

func onlyPicksLines(pipeline string) bool {
	for stage := range strings.SplitSeq(pipeline, "|") {
		if words := strings.Fields(stage); len(words) > 0 && !hasAny(words[:1], "tail", "less", "more") && !printsFile(append(words, "-")) {
			return false
		}
	}
	return true
}
