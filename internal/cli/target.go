package cli

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/gateway"
)

// A target is the flags that say which servers a command is about, and how they
// are shown: the config's servers, or a single one given on the command line.
type target struct {
	role, expose, engine string

	url     string
	headers []string
	command []string
}

func (t *target) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&t.role, "role", "", "act in this `role` (default: the config's defaultRole)")
	cmd.Flags().StringVar(&t.expose, "expose", "", "what tools/list shows: lazy, search or all")
}

func (t *target) addServerFlags(cmd *cobra.Command) {
	t.addFlags(cmd)
	cmd.Flags().StringVar(&t.url, "url", "", "use the one remote server at this `URL`")
	cmd.Flags().StringArrayVar(&t.headers, "header", nil, "send this `header` to --url, as 'Name: value'; ${VAR} is filled in")
}

// takeCommand removes "-- COMMAND…" from args.
func (t *target) takeCommand(cmd *cobra.Command, args []string) []string {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args, t.command = args[:dash], args[dash:]
	}
	return args
}

func (t *target) single() bool { return t.url != "" || len(t.command) > 0 }

// config loads the config and applies the flags. A single server gets the
// defaults unless a config is named, since the user's own is about other servers.
// A client's config gains the servers that are wrapped in that client.
func (t *target) config(a *app) (cfg *config.Config, err error) {
	if cfg = config.Default(); !t.single() || a.configPath != "" || a.client != "" {
		if cfg, err = a.loadConfig(); err != nil {
			return nil, err
		}
	}
	if !t.single() {
		a.addWrapped(cfg)
	}
	return cfg, t.apply(cfg)
}

func (t *target) apply(cfg *config.Config) error {
	if !slices.Contains([]string{"", "lazy", "search", "all"}, t.expose) {
		return usageErrorf("--expose is %q; use lazy, search or all", t.expose)
	}
	if !slices.Contains([]string{"", "builtin", "ctxpack"}, t.engine) {
		return usageErrorf("--engine is %q; use builtin or ctxpack", t.engine)
	}
	cfg.DefaultRole, cfg.Expose, cfg.Pack.Engine = cmp.Or(t.role, cfg.DefaultRole), cmp.Or(t.expose, cfg.Expose), cmp.Or(t.engine, cfg.Pack.Engine)
	if !t.single() {
		return nil
	}
	server, err := t.server()
	server.Withheld = cfg.PrivateEnv
	cfg.MCPServers = map[string]config.Server{t.name(): server}
	return err
}

func (t *target) server() (config.Server, error) {
	s := config.Server{URL: t.url, Headers: map[string]string{}}
	if len(t.command) > 0 {
		if s.Command, s.Args = t.command[0], t.command[1:]; t.url != "" {
			return s, usageErrorf("give --url or a command after --, not both")
		}
	}
	for _, header := range t.headers {
		name, value, ok := strings.Cut(header, ":")
		if !ok || t.url == "" {
			return s, usageErrorf("--header wants 'Name: value', and goes with --url")
		}
		value, err := config.Expand(strings.TrimSpace(value))
		if s.Headers[strings.TrimSpace(name)] = value; err != nil {
			return s, usageErrorf("--header %s: %w", name, err)
		}
	}
	if err := s.Normalize(); err != nil {
		return s, usageErrorf("the server cannot be used: %w", err)
	}
	return s, nil
}

// name makes a label for a single server: its host, or its program or, when
// that only launches another, the package or script.
func (t *target) name() string {
	if u, err := url.Parse(t.url); err == nil && u.Hostname() != "" {
		return u.Hostname()
	}
	launchers := []string{"npx", "uvx", "uv", "bunx", "pnpm", "pipx", "node", "python", "python3", "deno", "bun", "go", "run", "dlx", "exec"}
	for i, word := range t.command {
		name := filepath.Base(word)
		if at := strings.LastIndexByte(name, '@'); at > 0 {
			name = name[:at]
		}
		name = strings.TrimSuffix(name, filepath.Ext(name))
		switch {
		case slices.Contains(launchers, name) || slices.Contains([]string{"-y", "--yes", "-m", "-u", "-q"}, word):
		case name == "" || strings.HasPrefix(word, "-") || i > 0 && strings.ContainsAny(word, "= "):
			return "server" // what follows an unknown flag may be a secret
		default:
			return name
		}
	}
	return "server"
}

// open returns a gateway for a command that asks it something and ends. What
// such a command does is not an agent's use, so it is not recorded.
func (t *target) open(a *app) (*gateway.Gateway, error) {
	cfg, err := t.config(a)
	if err != nil {
		return nil, err
	}
	return a.openGateway(cfg, gateway.Options{Wrap: t.single(), Unrecorded: true})
}

// ancestorsVariable lists the configs of the gateways that this process runs under.
const ancestorsVariable = "MCPACK_ANCESTORS"

// refuseRecursion stops a gateway that a config starts through a shell or a
// launcher, which would start itself without end.
func refuseRecursion(path string) error {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		path = real
	}
	ancestors := filepath.SplitList(os.Getenv(ancestorsVariable))
	if slices.Contains(ancestors, path) {
		return usageErrorf("a server in %s starts mcpack on that same config; remove the entry", path)
	}
	return os.Setenv(ancestorsVariable, strings.Join(append(ancestors, path), string(filepath.ListSeparator)))
}
