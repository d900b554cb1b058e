package cli

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/cli/clients"
	"github.com/mcpack-dev/mcpack/internal/cli/report"
	"github.com/mcpack-dev/mcpack/internal/store/activity"
)

const (
	// followEvery trades how soon a call is shown against reads of the store.
	followEvery = 250 * time.Millisecond
	// terminalLines is about a screenful.
	terminalLines = 40
)

type logFlags struct {
	query          activity.Query
	outcomes       []string
	since          string
	errors         bool
	follow, asJSON bool
}

func (a *app) logCommand() *cobra.Command {
	var f logFlags
	cmd := &cobra.Command{
		Use:     "log",
		Short:   "Show the latest calls of every client",
		Long:    "Show the latest calls of every client, newest last. Arguments and results are never recorded.\n--client keeps one client's calls, and --config reads that config's store alone.",
		Example: "  mcpack log --follow\n  mcpack log --errors --since 1h --client codex",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !cmd.Flags().Changed("limit") {
				f.query.Limit = activity.Kept
				if isTerminal(a.stdout) {
					f.query.Limit = terminalLines
				}
			}
			if err := f.settle(a.client); err != nil {
				return err
			}
			return a.showLog(cmd.Context(), &f)
		},
	}
	flags := cmd.Flags()
	flags.BoolVarP(&f.follow, "follow", "f", false, "go on showing calls as they end, until Ctrl-C")
	flags.BoolVar(&f.asJSON, "json", false, "print a line of JSON for each call")
	flags.IntVarP(&f.query.Limit, "limit", "n", 0, "show the newest `N` calls; 0 is all (default: 40 on a terminal, else 10000)")
	flags.StringVar(&f.query.Tool, "tool", "", "only tools with this `text` in their names; * is any text")
	flags.StringVar(&f.query.Server, "server", "", "only this `server`")
	flags.StringVar(&f.query.Caller, "caller", "", "only this `caller`: a token's or a login's name, or terminal")
	flags.StringSliceVar(&f.outcomes, "outcome", nil, "only these `outcomes`: "+outcomeNames())
	flags.BoolVar(&f.errors, "errors", false, "only calls whose outcome is not done")
	flags.StringVar(&f.since, "since", "", "only calls since this `time`: 15m, 2h, 7d, 2025-06-30, or as in RFC 3339")
	return cmd
}

func outcomeNames() string {
	var names []string
	for _, o := range activity.Outcomes() {
		names = append(names, strings.ReplaceAll(string(o), " ", "-"))
	}
	return strings.Join(names, ", ")
}

// settle completes the query from the flags that need reading.
func (f *logFlags) settle(client string) (err error) {
	if f.query.Client = client; f.query.Limit < 0 {
		return usageErrorf("--limit cannot be negative; 0 is all")
	}
	for _, name := range f.outcomes {
		outcome := activity.Outcome(strings.NewReplacer("-", " ", "_", " ").Replace(strings.TrimSpace(name)))
		if !slices.Contains(activity.Outcomes(), outcome) {
			return usageErrorf("--outcome is %q; use %s", name, outcomeNames())
		}
		f.query.Outcomes = append(f.query.Outcomes, outcome)
	}
	if f.errors {
		f.query.Outcomes = append(f.query.Outcomes, activity.Outcomes()[1:]...)
	}
	if f.since != "" {
		f.query.Since, err = parseSince(f.since, time.Now())
	}
	return err
}

func parseSince(text string, now time.Time) (time.Time, error) {
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		return now.AddDate(0, 0, -int(days)), nil
	}
	if ago, err := time.ParseDuration(text); err == nil && ago >= 0 {
		return now.Add(-ago), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, time.DateOnly} {
		if at, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return at, nil
		}
	}
	return time.Time{}, usageErrorf("--since is %q; write it like 15m, 7d, 2025-06-30 or 2025-06-30T14:00:00Z", text)
}

// logSetUps ignores --client, since a client that init never saw can have calls too.
func (a *app) logSetUps() ([]clients.SetUp, error) {
	if a.configPath != "" {
		u := clients.OfConfig(a.configPath)
		if u.Err != nil {
			return nil, &exitError{exitUsage, u.Err}
		}
		return []clients.SetUp{u}, nil
	}
	host, err := a.host()
	if err != nil {
		return nil, err
	}
	return clients.SetUps(host), nil
}

func (a *app) showLog(ctx context.Context, f *logFlags) error {
	a.logLevel = cmp.Or(a.logLevel, "error") // the log says all that the warnings would
	setUps, err := a.logSetUps()
	if err != nil {
		return err
	}
	stores, err := a.newStoreSet()
	if err != nil {
		return err
	}
	var said []string
	note := func(text string) {
		if !slices.Contains(said, text) {
			said = append(said, text)
			fmt.Fprintln(a.stderr, "mcpack:", str.Printable(text))
		}
	}
	if err := stores.cover(setUps); err != nil {
		return &exitError{exitUsage, err}
	}
	for _, u := range setUps {
		if u.Config == nil && !errors.Is(u.Err, fs.ErrNotExist) {
			note(fmt.Sprintf("if %s has a store of its own, its calls are missing: %v", u.Label(), u.Err))
		} else if u.Config != nil && !u.Config.Usage.Enabled {
			note("the calls of " + u.Label() + ` are not recorded, since its "usage.enabled" is false`)
		}
	}

	out, cursors := &logPrinter{Writer: bufio.NewWriter(a.stdout), asJSON: f.asJSON}, map[string]int64{}
	for first := true; ; first = false {
		page, unread := stores.calls(ctx, f.query, cursors)
		if ctx.Err() != nil {
			return nil
		}
		if page.More && !f.follow {
			note(fmt.Sprintf("earlier calls than these %s are left out; --limit 0 shows all", report.Count(len(page.Calls))))
		} else if page.Shallow && !f.follow {
			note("only the newest calls of this team were looked through; --limit 0 looks through all")
		}
		if err := out.print(page.Calls); err != nil {
			return err
		}
		if unread != nil {
			note("not every call can be shown: " + unread.Error())
		}
		reports, _ := stores.reports(ctx) // a store that is away has been named above
		for _, trouble := range troubles(reports) {
			note(trouble)
		}
		if first && len(page.Calls) == 0 && unread == nil && !f.asJSON && !f.follow {
			fmt.Fprintln(a.stdout, f.nothing())
		}
		if !f.follow && unread != nil {
			return &exitError{status: exitFailure}
		} else if !f.follow {
			return nil
		}
		f.query.Limit = 0
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(followEvery):
		}
	}
}

func (f *logFlags) nothing() string {
	if q := f.query; q.Client+q.Caller+q.Server+q.Tool+f.since != "" || q.Outcomes != nil {
		return "No recorded call matches."
	}
	return "No calls are recorded yet."
}

// A logPrinter writes calls in columns, which only ever grow, so that a log that is followed stays in line.
type logPrinter struct {
	*bufio.Writer
	asJSON bool
	widths []int
}

func (p *logPrinter) print(calls []activity.Call) error {
	if p.asJSON {
		lines := json.NewEncoder(p)
		lines.SetEscapeHTML(false)
		for _, c := range calls {
			_ = lines.Encode(c.Line()) // Flush has the error
		}
		return p.Flush()
	}
	var rows [][]string
	if p.widths == nil && len(calls) > 0 {
		rows = [][]string{{"TIME", "CLIENT", "TOOL", "OUTCOME", "TOOK", "TOKENS", ""}}
		p.widths = []int{0, len(clients.ClaudeCode), 28, len(activity.ToolError), 7, 7, 0}
	}
	script := ""
	for _, c := range activity.Nest(calls) {
		if c.Parent == "" {
			script = c.ID
		}
		rows = append(rows, logRow(c.Line(), script))
	}
	for _, row := range rows {
		for i, cell := range row {
			p.widths[i] = max(p.widths[i], len([]rune(cell)))
		}
	}
	for _, row := range rows {
		w := p.widths
		line := fmt.Sprintf("%-*s  %-*s  %-*s  %-*s  %*s  %*s  %s", w[0], row[0], w[1], row[1], w[2], row[2], w[3], row[3], w[4], row[4], w[5], row[5], row[6])
		fmt.Fprintln(p, strings.TrimRight(line, " "))
	}
	return p.Flush()
}

// logRow has a call's cells. script is the one whose line the call would be under.
func logRow(l activity.Line, script string) []string {
	client, tool := cmp.Or(l.Client, "-"), cmp.Or(l.Tool, "-")
	if l.Caller != "" {
		client = strings.TrimPrefix(l.Client+"/"+l.Caller, "/")
	}
	var notes []string
	if l.Reason != "" {
		notes = append(notes, l.Reason)
	}
	if l.Parent != "" {
		tool = "  " + tool
	} else if l.SentTokens != l.Tokens {
		notes = append(notes, "sent "+report.Count(l.SentTokens)+" as a preview")
	}
	if l.ID != "" {
		notes = append(notes, "script "+l.ID)
	} else if l.Parent != "" && l.Parent != script {
		notes = append(notes, "in script "+l.Parent)
	}
	took := fmt.Sprintf("%.1f s", l.Ms/1000)
	if l.Ms < 10 {
		took = fmt.Sprintf("%.1f ms", l.Ms)
	} else if l.Ms < 1000 {
		took = fmt.Sprintf("%.0f ms", l.Ms)
	}
	return []string{l.Time.Local().Format(time.DateTime), oneLine(client), oneLine(tool), oneLine(string(l.Outcome)), took, report.Count(l.Tokens), oneLine(strings.Join(notes, "; "))}
}

// oneLine keeps a name that a server or a client chose from faking a line, or turning one round.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
