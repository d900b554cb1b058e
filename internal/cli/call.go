package cli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/gateway"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

func (a *app) callCommand() *cobra.Command {
	var t target
	var asJSON, whole bool
	cmd := &cobra.Command{
		Use:     "call TOOL [JSON] [-- COMMAND…]",
		Short:   "Call a tool and show what the model would get",
		Long:    "Call a tool and show what the model would get. JSON is its arguments, or - to read them\nfrom standard input. The exit status is 1 if the tool fails.",
		Example: `  mcpack call files__list_directory '{"path": "."}'`,
		RunE: func(cmd *cobra.Command, args []string) error {
			params, err := a.callParams(t.takeCommand(cmd, args))
			if err != nil {
				return err
			}
			g, err := a.openForCall(&t, whole)
			if err != nil {
				return err
			}
			var elicit func(json.RawMessage) json.RawMessage
			if isTerminal(a.stdin) {
				elicit = a.elicit
			}
			raw, err := g.Server().Do(cmd.Context(), rpc.CallTool, params, elicit)
			if coded := (*rpc.Error)(nil); errors.As(err, &coded) {
				return fmt.Errorf("error %d: %s %s", coded.Code, str.Printable(coded.Message), coded.Data)
			}
			if err != nil {
				return err
			}
			return a.printResult(raw, asJSON)
		},
	}
	t.addServerFlags(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON")
	cmd.Flags().BoolVar(&whole, "raw", false, "print the whole result, however big, and never a preview")
	return cmd
}

func (a *app) openForCall(t *target, whole bool) (*gateway.Gateway, error) {
	if !whole {
		return t.open(a)
	}
	cfg, err := t.config(a)
	if err != nil {
		return nil, err
	}
	cfg.Results.MaxTokens, cfg.Results.Tools = 0, nil
	for name, server := range cfg.MCPServers {
		server.Results.MaxTokens = nil
		cfg.MCPServers[name] = server
	}
	return a.openGateway(cfg, gateway.Options{Wrap: t.single(), Unrecorded: true})
}

func (a *app) callParams(args []string) (rawjson.Object, error) {
	if len(args) == 0 || len(args) > 2 {
		return nil, usageErrorf(`call needs a tool, and its arguments as one JSON object in quotes: mcpack call TOOL '{"key": "value"}'`)
	}
	arguments := []byte("{}")
	if len(args) == 2 {
		arguments = []byte(args[1])
	}
	if string(arguments) == "-" {
		var err error
		if arguments, err = io.ReadAll(io.LimitReader(a.stdin, rpc.MaxMessage)); err != nil {
			return nil, err
		}
	}
	if arguments = bytes.TrimSpace(bytes.TrimPrefix(arguments, []byte("\uFEFF"))); !rawjson.Valid(arguments) || !rawjson.IsObject(arguments) {
		return nil, usageErrorf(`the arguments must be a JSON object, such as '{"key": "value"}'`)
	}
	return rawjson.Object{{Key: "name", Value: rawjson.Quote(args[0])}, {Key: "arguments", Value: arguments}}, nil
}

func (a *app) printResult(raw json.RawMessage, asJSON bool) error {
	result := rawjson.ObjectOf(raw)
	var parts []string
	for _, block := range result.Array("content") {
		if b := rawjson.ObjectOf(block); b.Text("type") == "text" {
			parts = append(parts, b.Text("text"))
		} else {
			parts = append(parts, fmt.Sprintf("[%s block, %d bytes; see --json]", b.Text("type"), len(block)))
		}
	}
	text := strings.Join(parts, "\n")
	if asJSON {
		text = string(raw)
	} else if parts == nil {
		text = string(result.Get("structuredContent"))
	}
	if isTerminal(a.stdout) {
		text = str.Printable(text)
	}
	if _, err := fmt.Fprintln(a.stdout, strings.TrimSuffix(text, "\n")); err != nil || !result.Bool("isError") {
		return err
	}
	return &exitError{status: exitFailure}
}

// elicit puts a yes-or-no question to the terminal. It declines a form with fields.
func (a *app) elicit(raw json.RawMessage) json.RawMessage {
	params := rawjson.ObjectOf(raw)
	if len(params.Object("requestedSchema").Object("properties")) == 0 && !params.Has("url") {
		fmt.Fprintf(a.stderr, "%s\n[y/N] ", str.Printable(params.Text("message")))
		answer, _ := bufio.NewReader(a.stdin).ReadString('\n')
		if answer = strings.ToLower(strings.TrimSpace(answer)); answer == "y" || answer == "yes" {
			return json.RawMessage(`{"action":"accept","content":{}}`)
		}
	}
	return json.RawMessage(`{"action":"decline"}`)
}

func (a *app) resultCommands() []*cobra.Command {
	return []*cobra.Command{a.callCommand(), a.scriptCommand(), a.shrinkCommand(), a.resultCommand(), a.hookCommand()}
}
