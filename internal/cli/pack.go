package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/cli/report"
	"github.com/mcpack-dev/mcpack/internal/document"
	"github.com/mcpack-dev/mcpack/internal/document/fetch"
	"github.com/mcpack-dev/mcpack/internal/gateway"
	"github.com/mcpack-dev/mcpack/internal/gateway/packtools"
	"github.com/mcpack-dev/mcpack/pack"
)

const exitNeedsJavaScript = 3

type packFlags struct {
	packtools.Request
	engine, output    string
	asJSON, withStats bool
}

func (a *app) packCommand() *cobra.Command {
	var f packFlags
	cmd := &cobra.Command{
		Use:     "pack SOURCE",
		Aliases: []string{"run"},
		Short:   "Turn a page, a PDF or an Office file into compact Markdown",
		Long: `Turn a URL, a file or standard input (-) into compact Markdown. It reads web
pages, PDF, DOCX, XLSX, PPTX, EPUB, Jupyter notebooks and text.

The exit status is 1 for a failure at run time, 2 for a bad source or flag, and
3 for a page that is empty until its JavaScript runs, and could not be rendered.`,
		Example: `  mcpack pack https://example.com/docs --query "rate limits"
  mcpack pack report.pdf --max-tokens 4000
  mcpack pack report.pdf --pages 10-20
  curl -s https://example.com | mcpack pack - --json`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("pack takes one source (a URL, a file or -), and got %d", len(args))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			f.Source, f.AnyFile = args[0], true
			return a.pack(cmd.Context(), f)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.Query, "query", "", "move the sections that match this `text` to the top")
	flags.StringVar(&f.Pages, "pages", "", "read only this `range` of PDF pages, slides or sheets, such as 10-20")
	flags.BoolVar(&f.asJSON, "json", false, "print the pack tool's JSON")
	flags.BoolVar(&f.withStats, "stats", false, "add this run's token counts to the Markdown")
	flags.BoolVar(&f.NoRecord, "no-record", false, "leave this run out of the history and the cache")
	flags.StringVarP(&f.output, "output", "o", "", "write to this `file`")
	flags.IntVar(&f.MaxTokens, "max-tokens", 0, "print one page of at most `n` tokens (default: the whole)")
	flags.IntVar(&f.Offset, "offset", 0, "start at this `offset`, as the page before gave it")
	flags.BoolVar(&f.Full, "full", false, "keep the whole page, not only its main content")
	flags.BoolVar(&f.NoLinks, "no-links", false, "drop the targets of links")
	flags.StringVar(&f.BaseURL, "base-url", "", "resolve the relative links of a file or standard input against this `URL`")
	flags.StringVar(&f.engine, "engine", "", "builtin or ctxpack (default: the config's pack.engine)")
	return cmd
}

// looksLikeSource reports whether arg, where a command should stand, is something to pack.
func looksLikeSource(arg string) bool {
	if arg == "-" || strings.Contains(arg, "://") || document.Openable(arg) {
		return true
	}
	// A bare word is more likely a mistyped command, even if a file has that name.
	_, err := os.Stat(arg)
	return err == nil && strings.ContainsAny(arg, `./\`)
}

func (a *app) pack(ctx context.Context, f packFlags) error {
	if f.output != "-" && a.isSource(f.output, f.Source) {
		return usageErrorf("the output %s is the source, which would be lost; give -o another file", f.output)
	}
	tools, err := a.packTools(f)
	if err != nil {
		return err
	}
	if f.Source == "-" {
		f.Content, f.Piped = interruptible(ctx, a.stdin), true
	}
	result, err := tools.Pack(ctx, f.Request)
	if err != nil {
		return &exitError{packStatus(err), err}
	}
	var out bytes.Buffer
	if f.asJSON {
		err = writePackJSON(&out, result)
	} else {
		writePackMarkdown(&out, result.Document, f.withStats)
	}
	switch {
	case err != nil:
	case f.output != "" && f.output != "-":
		if err = os.WriteFile(f.output, out.Bytes(), 0o644); err != nil {
			err = fmt.Errorf("cannot write the output: %w", err)
		}
	case isTerminal(a.stdout):
		_, err = io.WriteString(a.stdout, str.Printable(strings.ReplaceAll(out.String(), "\r\n", "\n")))
	default:
		_, err = out.WriteTo(a.stdout)
	}
	return err
}

// isSource reports whether path is the file that source reads, under any name.
func (a *app) isSource(path, source string) bool {
	out, err := os.Stat(path)
	if err != nil || !out.Mode().IsRegular() {
		return false
	}
	var in os.FileInfo
	if stdin, ok := a.stdin.(*os.File); ok && source == "-" {
		in, err = stdin.Stat()
	} else if file, isFile, _ := fetch.Locate(strings.TrimSpace(source)); isFile {
		in, err = os.Stat(file)
	}
	return err == nil && os.SameFile(in, out)
}

func (a *app) packTools(f packFlags) (*packtools.Tools, error) {
	cfg, err := a.settings()
	if err != nil {
		return nil, err
	}
	setup := packtools.Config{Engine: cmp.Or(f.engine, cfg.Pack.Engine), Logger: a.logger()}
	if setup.Engine != packtools.EngineBuiltin && setup.Engine != packtools.EngineCtxpack {
		return nil, usageErrorf("--engine is %q; use builtin or ctxpack", f.engine)
	}
	if dirs, err := a.dirs(); err == nil {
		setup.CacheDir = dirs.Cache
	}
	setup.Browser = a.browser(cfg)
	if !f.NoRecord {
		if st, err := a.openStore(cfg); err != nil {
			a.logger().Warn("the run will not be recorded", "error", err)
		} else {
			setup.History = gateway.History{Store: st, RecordQueries: cfg.Usage.RecordQueries}
		}
	}
	return packtools.New(setup), nil
}

// interruptible lets Ctrl-C end a read that is waiting for input.
func interruptible(ctx context.Context, in io.Reader) io.Reader {
	r, w := io.Pipe()
	context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	go func() {
		_, err := io.Copy(w, in)
		w.CloseWithError(err)
	}()
	return r
}

func packStatus(err error) int {
	if failed, ok := errors.AsType[*pack.Error](err); ok {
		switch failed.Code {
		case pack.CodeUsage:
			return exitUsage
		case pack.CodeJSRequired:
			return exitNeedsJavaScript
		}
	}
	return exitFailure
}

func writePackJSON(out *bytes.Buffer, result packtools.Result) error {
	compact, err := result.JSON()
	if err == nil {
		err = json.Indent(out, compact, "", "  ")
	}
	out.WriteByte('\n')
	return err
}

// writePackMarkdown writes ctxpack's format. Values are JSON, so that no title can end the front matter.
func writePackMarkdown(out *bytes.Buffer, doc *pack.Document, withStats bool) {
	out.WriteString("---\n")
	for _, field := range [][2]string{
		{"title", doc.Title}, {"source_url", doc.Source}, {"fetched_at", doc.FetchedAt.Format(time.RFC3339)}, {"query", doc.Query},
	} {
		if field[1] != "" {
			fmt.Fprintf(out, "%s: %s\n", field[0], rawjson.Quote(field[1]))
		}
	}
	if doc.NextOffset > 0 {
		fmt.Fprintf(out, "next_offset: %d\n", doc.NextOffset)
	}
	if len(doc.Outline) > 0 {
		out.WriteString("outline:\n")
	}
	for _, h := range doc.Outline {
		fmt.Fprintf(out, "  - %s\n", rawjson.Must(h))
	}
	s := doc.Stats
	if withStats {
		fmt.Fprintf(out, "raw_html_tokens: %d\nclean_text_tokens: %d\nfinal_tokens: %d\nsaved_tokens: %d\nreduction_percent: %.1f\n",
			s.RawTokens, s.CleanTokens, s.FinalTokens, s.SavedTokens, s.ReductionPercent)
	}
	if withStats && s.Estimated {
		out.WriteString("estimated: true\n")
	}
	out.WriteString("---\n\n")
	if out.WriteString(doc.Text); doc.Text != "" && !strings.HasSuffix(doc.Text, "\n") {
		out.WriteByte('\n')
	}
	if !withStats {
		return
	}
	n := func(count int, estimated bool) string {
		if estimated {
			return report.Count(count) + " tokens (estimated)"
		}
		return report.Count(count) + " tokens"
	}
	fmt.Fprintf(out, "\n## Token savings for this run\n\n```text\n"+
		"Raw input:   %s\nClean text:  %s\nFinal:       %s\nSaved:       %s\nReduction:   %.1f%%\n```\n",
		n(s.RawTokens, s.RawEstimated), n(s.CleanTokens, s.Estimated), n(s.FinalTokens, s.Estimated), n(s.SavedTokens, false), s.ReductionPercent)
}
