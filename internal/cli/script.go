package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/gateway"
	"github.com/mcpack-dev/mcpack/internal/gateway/script"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// In a script's worker this does not return.
func init() { script.Serve() }

func (a *app) scriptCommand() *cobra.Command {
	var t target
	var asJSON, whole bool
	cmd := &cobra.Command{
		Use:     "script FILE [-- COMMAND…]",
		Short:   "Run JavaScript that calls tools, as run_script does",
		Long:    "Run JavaScript that calls tools, as run_script does. FILE may be - for standard input.\nThe exit status is 1 if the script fails.",
		Example: `  echo 'return await tools.files__list_directory({path: "."})' | mcpack script -`,
		RunE: func(cmd *cobra.Command, args []string) error {
			code, err := a.readScript(t.takeCommand(cmd, args))
			if err != nil {
				return err
			}
			g, err := a.openForScript(&t, whole)
			if err != nil {
				return err
			}
			name := g.ScriptName()
			if name == "" {
				return errors.New(`scripts are turned off, by "scripts.enabled" in the config or by a role that denies run_script`)
			}
			var elicit func(json.RawMessage) json.RawMessage
			if isTerminal(a.stdin) {
				elicit = a.elicit
			}
			params := rawjson.Object{{Key: "name", Value: rawjson.Quote(name)}, {Key: "arguments", Value: rawjson.Must(map[string]string{"code": code})}}
			raw, err := g.Server().Do(cmd.Context(), rpc.CallTool, params, elicit)
			if err != nil {
				return err
			}
			return a.printResult(raw, asJSON)
		},
	}
	t.addServerFlags(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON")
	cmd.Flags().BoolVar(&whole, "raw", false, "print the whole output, however big, and never a preview")
	return cmd
}

func (a *app) readScript(args []string) (string, error) {
	if len(args) != 1 {
		return "", usageErrorf("script needs one file of JavaScript, or - for standard input")
	}
	source := a.stdin
	if args[0] != "-" {
		file, err := os.Open(args[0])
		if err != nil {
			return "", usageErrorf("cannot read the script: %w", err)
		}
		defer file.Close()
		source = file
	}
	// PowerShell saves UTF-16, with a mark that says so. One byte too many lets the runner name its limit.
	text := transform.NewReader(source, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	code, err := io.ReadAll(io.LimitReader(text, script.MaxCode+1))
	return string(code), err
}

// openForScript has scripts on unless the config turns them off: the defaults are about clients.
func (a *app) openForScript(t *target, whole bool) (*gateway.Gateway, error) {
	cfg, err := t.config(a)
	if err != nil {
		return nil, err
	}
	cfg.Scripts.Enabled = cmp.Or(cfg.Scripts.Enabled, new(true))
	if whole {
		cfg.Results.MaxTokens, cfg.Results.Tools = 0, nil
	}
	return a.openGateway(cfg, gateway.Options{Wrap: t.single(), Unrecorded: true})
}
