package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpack-dev/mcpack/internal/search/hub"
	"github.com/mcpack-dev/mcpack/semantic"
)

func (a *app) modelCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "model",
		Short: "Install the model that lets search find tools by meaning",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "pull [MODEL]",
		Short: "Download and verify the model, or repair it",
		Long: `Download the model for semantic search into the Hugging Face cache, and verify it.
A download that was cut off is resumed, and a damaged file is fetched again.

MODEL is OWNER/NAME, or a folder to check. The default is the config's search.model,
or else ` + semantic.DefaultModel + ` (` + hub.DefaultSize() + `), which reads English.
For queries in other languages there is
` + hub.MultilingualRepo + ` (` + hub.Size(hub.MultilingualRepo) + `).

HF_HOME, HF_HUB_CACHE, HF_ENDPOINT, HF_TOKEN and HF_HUB_OFFLINE apply.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, err := a.settings()
			if err != nil {
				return err
			}
			search, name := cfg.Search, cfg.Search.Model
			if len(args) == 1 {
				name = args[0]
			}
			if err := a.pullModel(cmd.Context(), name); err != nil {
				return err
			}
			switch pulled := localModel(name).Model(); {
			case search.Semantic == "off":
				fmt.Fprintln(a.stdout, `It is not in use, because the config's search.semantic is "off".`)
			case search.Embeddings.URL != "":
				fmt.Fprintln(a.stdout, "It is not in use, because the config sets search.embeddings.")
			case pulled != localModel(search.Model).Model():
				fmt.Fprintf(a.stdout, "To use it, set the config's search.model to %q.\n", pulled)
			default:
				fmt.Fprintln(a.stdout, "Searches will rank by meaning from the next time that mcpack starts.")
			}
			return nil
		},
	})
	return cmd
}

func localModel(name string) *semantic.Local {
	return semantic.NewLocal(&semantic.LocalOptions{Model: name})
}

// pullModel installs a model, the default one if name is empty, and shows how that is going.
func (a *app) pullModel(ctx context.Context, name string) error {
	model := localModel(name)
	bar := &progressBar{out: a.stderr, redraw: isTerminal(a.stderr), shown: -1}
	dir, err := model.Pull(ctx, bar.show)
	bar.end()
	if err != nil && ctx.Err() != nil {
		return errors.New("the download was interrupted; `mcpack model pull` resumes it")
	} else if err != nil {
		return err
	}
	fmt.Fprintf(a.stdout, "%s is ready in %s\n", model.Model(), dir)
	return nil
}

// A progressBar redraws one line on a terminal, and elsewhere writes a line for each tenth.
type progressBar struct {
	out    io.Writer
	redraw bool
	shown  int64 // percent, or -1 before the first line
}

func (b *progressBar) show(done, total int64) {
	const width, megabyte = 30, 1e6
	percent := 100 * done / max(total, 1)
	if !b.redraw {
		percent -= percent % 10
	}
	if percent == b.shown {
		return
	}
	b.shown = percent
	line := fmt.Sprintf("[%-*s] %3d%%  %.0f of %.0f MB", width, strings.Repeat("=", int(percent*width/100)),
		percent, float64(done)/megabyte, float64(total)/megabyte)
	if b.redraw {
		fmt.Fprint(b.out, "\r", line)
	} else {
		fmt.Fprintln(b.out, line)
	}
}

func (b *progressBar) end() {
	if b.redraw && b.shown >= 0 {
		fmt.Fprintln(b.out)
	}
}
