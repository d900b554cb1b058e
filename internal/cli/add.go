package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mcpack-dev/mcpack/internal/cli/clients"
)

// maxSnippet is far above any list of servers, and keeps a wrong pipe from filling the memory.
const maxSnippet = 1 << 20

type addFlags struct {
	url, snippet string
	env, headers []string
	dryRun       bool
}

func (a *app) addCommand() *cobra.Command {
	var f addFlags
	cmd := &cobra.Command{
		Use:   "add NAME [flags] [-- COMMAND [ARG…]]",
		Short: "Add a server to every client that is set up",
		Long: `Add a server to every client that is set up, or to those named with --client.
With no client set up, it goes into config.json.`,
		Example: `  mcpack add memory -- npx -y @modelcontextprotocol/server-memory
  mcpack add docs --url https://example.com/mcp --header 'Authorization: Bearer ${DOCS_TOKEN}'
  mcpack add --json '"time": {"command": "uvx", "args": ["mcp-server-time"]}'`,
		RunE: func(cmd *cobra.Command, args []string) error {
			var t target
			args = t.takeCommand(cmd, args)
			servers, notes, err := f.servers(args, t.command, a.stdin)
			if err != nil {
				return usageErrorf("%w; nothing was changed", err)
			}
			return a.add(servers, notes, f.dryRun)
		},
	}
	cmd.SetFlagErrorFunc(explainFlagError)
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.env, "env", "e", nil, "give the command this variable, as `NAME=value`")
	flags.StringVar(&f.url, "url", "", "add the remote server at this `URL`")
	flags.StringArrayVar(&f.headers, "header", nil, "send this `header` to it, as 'Name: value'")
	flags.StringVar(&f.snippet, "json", "", "add the servers in this `snippet`, as a README prints it; - reads standard input")
	flags.BoolVar(&f.dryRun, "dry-run", false, "show the change and stop")
	return cmd
}

// servers reads the command line. Its errors quote no value, since that may be a key.
func (f *addFlags) servers(args, command []string, stdin io.Reader) (servers []clients.NewServer, notes []string, err error) {
	sources := slices.DeleteFunc([]bool{len(command) > 0, f.url != "", f.snippet != ""}, func(given bool) bool { return !given })
	switch {
	case len(args) > 1:
		return nil, nil, errors.New("add takes one name, and the server's command goes after --")
	case len(sources) != 1:
		return nil, nil, errors.New("add needs one of -- COMMAND, --url URL and --json SNIPPET")
	case f.snippet != "":
		servers, notes, err = f.readSnippet(strings.Join(args, ""), stdin)
	case len(args) == 0:
		return nil, nil, errors.New("add needs a name for the server, as in: mcpack add NAME -- COMMAND")
	case f.url != "":
		servers = []clients.NewServer{{Name: args[0], Value: map[string]any{"url": f.url}}}
	default:
		servers = []clients.NewServer{{Name: args[0], Value: localServer(command)}}
	}
	if err != nil {
		return nil, nil, err
	}
	for _, s := range servers {
		_, local := s.Value["command"]
		if local && f.headers != nil || !local && f.env != nil {
			return nil, nil, errors.New("--env goes with a command, and --header with a URL")
		}
		if err := cmp.Or(setPairs(s.Value, "env", f.env, "=", "--env wants NAME=value"), setPairs(s.Value, "headers", f.headers, ":", "--header wants 'Name: value'")); err != nil {
			return nil, nil, err
		}
	}
	return servers, notes, nil
}

func (f *addFlags) readSnippet(name string, stdin io.Reader) ([]clients.NewServer, []string, error) {
	if f.snippet != "-" {
		stdin = strings.NewReader(f.snippet)
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(stdin, unicode.BOMOverride(transform.Nop)), maxSnippet+1))
	if err != nil {
		return nil, nil, err
	}
	if len(text) > maxSnippet {
		return nil, nil, fmt.Errorf("the snippet is over %d MB; give only the server's entry", maxSnippet>>20)
	}
	return clients.ParseSnippet(string(text), name)
}

// localServer makes the entry for a command. A file given as ./NAME gets its full path, since clients start servers elsewhere.
func localServer(command []string) map[string]any {
	var words []any
	for _, word := range command {
		relative := strings.HasPrefix(filepath.ToSlash(word), "./") || strings.HasPrefix(filepath.ToSlash(word), "../")
		if info, err := os.Stat(word); relative && err == nil && info.Mode().IsRegular() {
			word, _ = filepath.Abs(word)
		}
		words = append(words, word)
	}
	if len(words) == 1 {
		return map[string]any{"command": words[0]}
	}
	return map[string]any{"command": words[0], "args": words[1:]}
}

func setPairs(server map[string]any, key string, pairs []string, separator, usage string) error {
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, separator)
		if name = strings.TrimSpace(name); !ok || name == "" || strings.ContainsAny(name, " \t") {
			return errors.New(usage)
		}
		if key == "headers" {
			value = strings.TrimSpace(value)
		}
		table, _ := server[key].(map[string]any)
		if table == nil {
			table = map[string]any{}
		}
		table[name], server[key] = value, table
	}
	return nil
}

func (a *app) add(servers []clients.NewServer, notes []string, dryRun bool) error {
	host, setUps, err := a.editable()
	if err != nil {
		return err
	}
	for _, s := range servers {
		more, err := s.Check(host)
		if err != nil {
			return usageErrorf("%w; nothing was changed", err)
		}
		notes = append(notes, more...)
	}
	if ofClients := slices.DeleteFunc(slices.Clone(setUps), func(u clients.SetUp) bool { return u.Client == "" }); len(ofClients) > 0 {
		setUps = ofClients
	}
	if len(setUps) == 0 && a.client != "" {
		return usageErrorf("%s is set up only for this project; run: mcpack init --client %[1]s", a.client)
	}
	if len(setUps) == 0 {
		setUps = []clients.SetUp{{ConfigFile: host.Dirs.File()}}
		notes = append(notes, "No client is set up, so this is served only where mcpack serve is registered by hand. See mcpack init.")
	}
	return a.edit(setUps, notes, dryRun, func(u clients.SetUp) (*clients.Plan, error) { return u.Add(host, servers) })
}
