package cli

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/gateway"
	"github.com/mcpack-dev/mcpack/internal/results"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// readArguments are those of read_result.
type readArguments struct {
	ID     string `json:"id"`
	Query  string `json:"query,omitempty"`
	JQ     string `json:"jq,omitempty"`
	Offset int    `json:"offset"`
}

func (a *app) resultCommand() *cobra.Command {
	var read readArguments
	var raw bool
	cmd := &cobra.Command{
		Use:     "result ID",
		Short:   "Search, filter, page or print a stored result",
		Long:    "Read a result by the id in its preview, as the read_result tool does. With no flag it prints the first page.",
		Example: "  mcpack result res_… --jq '.[] | select(.failed)'\n  mcpack result res_… --raw > whole.json",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if raw && read != (readArguments{}) {
				return usageErrorf("--raw prints the whole original, so it takes no --query, --jq or --offset")
			}
			read.ID = args[0]
			return a.printStored(cmd.Context(), read, raw)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&read.Query, "query", "", "show the passages that best match this `text`")
	flags.StringVar(&read.JQ, "jq", "", "apply this jq `filter`")
	flags.IntVar(&read.Offset, "offset", 0, "start at byte `n`; with --query, skip n matches")
	flags.BoolVar(&raw, "raw", false, "print the whole original")
	return cmd
}

func (a *app) printStored(ctx context.Context, read readArguments, raw bool) error {
	cfg, err := a.settings()
	if err != nil {
		return err
	}
	if err := a.checkRole(ctx, cfg, read.ID); err != nil {
		return err
	}
	shrinker, err := a.shrinker(cfg)
	if err != nil {
		return err
	}
	if !raw {
		out := shrinker.WithModel(passageModel(cfg)).Read(ctx, "", rawjson.Must(read), nil, cfg.Results.MaxTokens)
		if out.ID == "" {
			return errors.New(rpc.ResultText(rawjson.ObjectOf(out.Result)))
		}
		return a.printResult(out.Result, false)
	}
	text, err := shrinker.Whole(ctx, "", read.ID, nil)
	if err != nil {
		return err
	}
	if isTerminal(a.stdout) {
		text = str.Printable(text)
	}
	_, err = io.WriteString(a.stdout, text)
	return err
}

// checkRole asks the gateway, which alone knows whether the role still allows the tool that gave a result.
func (a *app) checkRole(ctx context.Context, cfg *config.Config, id string) error {
	if len(cfg.Roles) == 0 {
		return nil
	}
	g, err := a.openGateway(cfg, gateway.Options{Unrecorded: true})
	if err != nil {
		return err
	}
	params := rawjson.Object{{Key: "name", Value: rawjson.Quote(results.ToolName)}, {Key: "arguments", Value: rawjson.Must(readArguments{ID: id})}}
	raw, err := g.Server().Do(ctx, rpc.CallTool, params, nil)
	if result := rawjson.ObjectOf(raw); result.Bool("isError") {
		return errors.New(rpc.ResultText(result))
	}
	return err
}
