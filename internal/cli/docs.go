package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/document/fetch"
	"github.com/mcpack-dev/mcpack/internal/gateway"
	"github.com/mcpack-dev/mcpack/pack"
)

// A crawl gets leastCrawlTime, or timePerFetch for each fetch if that is more. A folder is read to its end.
const leastCrawlTime, timePerFetch = time.Minute, time.Second

func (a *app) docsCommand() *cobra.Command {
	opts := pack.SearchOptions{AllowPrivate: true}
	cmd := &cobra.Command{
		Use:   "docs SOURCE QUERY",
		Short: "Find the passages that answer a question in a site, a folder or a file",
		Long: `Find the passages that answer a question, as search_docs does. A folder is searched
whole, but for what git ignores. From a URL, links within the site are followed,
most promising first. mcpack pack opens a passage's address at that place.

With no fitting passage the reply starts with "No match". The exit status is as for pack.`,
		Example: `  mcpack docs https://example.com/docs/ "how long is a token valid?"
  mcpack docs ./manual "default cache size" --max-tokens 600`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < 2 {
				return fmt.Errorf("docs takes a source (a URL, a folder or a file) and a question, and got %d of the two", len(args))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, err := a.settings()
			if err != nil {
				return err
			}
			if dirs, err := a.dirs(); err == nil {
				opts.CacheDir, opts.Cache.Dir = dirs.Cache, dirs.Cache
			}
			if _, isFile, _ := fetch.Locate(strings.TrimSpace(args[0])); !isFile {
				opts.TimeLimit = max(leastCrawlTime, time.Duration(opts.MaxPages)*timePerFetch)
			}
			opts.Browser, opts.Embedder = a.browser(cfg), passageModel(cfg)
			answer, err := pack.SearchDocs(cmd.Context(), args[0], strings.Join(args[1:], " "), &opts)
			if err != nil {
				return &exitError{packStatus(err), err}
			}
			if isTerminal(a.stdout) {
				answer.Text = str.Printable(strings.ReplaceAll(answer.Text, "\r\n", "\n"))
			}
			_, err = fmt.Fprintln(a.stdout, answer.Text)
			return err
		},
	}
	cmd.Flags().IntVar(&opts.MaxPages, "max-pages", 0, "make at most `n` fetches; 1 is this page alone (default 40)")
	cmd.Flags().IntVar(&opts.MaxTokens, "max-tokens", 0, "print at most `n` tokens (default 1500)")
	return cmd
}

// browser returns the config's browser, or nil. It is closed with the app.
func (a *app) browser(cfg *config.Config) *pack.Browser {
	b := gateway.NewBrowser(cfg.Pack, false)
	a.closers = append(a.closers, b.Close)
	return b
}

func passageModel(cfg *config.Config) pack.Embedder {
	if cfg.Search.Semantic == "off" || cfg.Search.Embeddings.URL != "" {
		return nil
	}
	return gateway.PassageModel(localModel(cfg.Search.Model))
}
