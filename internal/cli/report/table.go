package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

const maxQueryColumn = 44

// WriteTable writes the report for a person.
func (r *Report) WriteTable(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	row := func(label string, c Comparison) {
		fmt.Fprintf(table, "%s\t%s -> %s\t%s -> %s\t%s -> %s\t%.1f%%\n", label, Count(c.Before.Tools), Count(c.After.Tools),
			Count(c.Before.Chars), Count(c.After.Chars), Count(c.Before.Tokens), Count(c.After.Tokens), c.ReductionPercent)
	}
	r.writeClients(table)
	fmt.Fprintln(table, "\nBy MCPack's method, which counts whole definitions, with output schemas and hints that no model gets:")
	fmt.Fprintln(table, "\nQuery\tTools\tCharacters\tTokens\tReduction")
	for _, q := range r.Queries {
		row(str.ClipChars(strings.Join(strings.Fields(q.Query), " "), maxQueryColumn), q.Comparison)
	}
	row("Aggregate (a full list for each query)", r.Aggregate)
	row("Net (mcpack's own list and one search)", r.Net)

	fmt.Fprintf(table, "\nmcpack's own list is %s tokens. Here, tokens are characters/4.\n", Count(r.List.Tokens))
	if r.BreakEven > 0 {
		fmt.Fprintf(table, "By that method, a conversation saves tokens for up to %s searches of this size.\n", Count(r.BreakEven))
	}
	if a := r.Accuracy; a != nil {
		fmt.Fprintf(table, "hit@1 %.3f, hit@5 %.3f on %s labelled queries.\n", a.HitAt1, a.HitAt5, Count(a.Queries))
	}
	if r.Sampled {
		fmt.Fprintln(table, "These queries are tools' names. Give your own with --query or --queries.")
	}
	for _, notice := range r.Notices {
		fmt.Fprintln(table, "Note:", notice)
	}
	return table.Flush()
}

func (r *Report) writeClients(table io.Writer) {
	fmt.Fprint(table, "Tokens that reach the model in a conversation that uses one tool:\n\n")
	fmt.Fprintln(table, "Client\tWithout mcpack\tWith one search\tSaved\tWith expose: all\tSaved")
	for _, c := range r.Clients {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", c.Client, Count(c.Lazy.Without), Count(c.Lazy.With), Saving(c.Lazy), Count(c.All.With), Saving(c.All))
	}
	fmt.Fprintln(table, "\nWithout mcpack, the model gets:")
	for _, c := range r.Clients {
		fmt.Fprintf(table, "  %s: %s\n", c.Client, c.Baseline)
	}
	who := r.advised
	if who == usage.ClientNamed("").Name {
		who = "a client that sends every definition"
	}
	if r.ExposeAllCheaper {
		fmt.Fprintf(table, "\nFor %s, expose: all would be cheaper. Set \"expose\": \"all\", or pass --expose all.\n", who)
	}
}

// Saving writes what was saved, with its share if it is no loss.
func Saving(b usage.Balance) string {
	if b.Saved <= 0 {
		return Count(b.Saved)
	}
	return fmt.Sprintf("%s (%.1f%%)", Count(b.Saved), b.ReductionPercent)
}

// Count writes a number with commas between thousands.
func Count[N int | int64](n N) string {
	text := strconv.FormatInt(int64(n), 10)
	for i := len(text) - 3; i > 0 && text[i-1] != '-'; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}
