package cli

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpack-dev/mcpack/internal/cli/clients"
	"github.com/mcpack-dev/mcpack/internal/config"
)

// clientsLimit is a call's limit where a client has its own: longer than any of theirs.
const clientsLimit = 28 * time.Hour

// wrapFlags are what wrap is told of the entry that it stands in. init writes them.
type wrapFlags struct {
	client, server         string
	verbatim               bool
	envNames, keychain     []string
	maxTokens              int
	stopIdle, startTimeout time.Duration

	given func(flag string) bool
}

func (w *wrapFlags) addFlags(cmd *cobra.Command, a *app) {
	flags := cmd.Flags()
	flags.StringVar(&w.server, "server-name", "", "the server's `name` in records, and in the config's patterns (NAME__TOOL)")
	flags.StringVar(&w.client, "client-name", "", "the `name` of the client, whose settings and time limits then apply")
	flags.BoolVar(&w.verbatim, "verbatim-names", false, "list long and dotted tool names as they are")
	flags.StringSliceVar(&w.envNames, "env-names", nil, "the `variables` that are set for this server; their values are masked in errors")
	flags.StringSliceVar(&w.keychain, "keychain", nil, "set a variable from the keychain, as `VARIABLE=NAME`")
	flags.IntVar(&w.maxTokens, "max-tokens", 0, "preview results above this many `tokens`; 0 is never (default: the config's)")
	flags.DurationVar(&w.stopIdle, "stop-idle", 0, "stop the server after this `time` unused, if its calls were all read-only (default: the config's)")
	flags.DurationVar(&w.startTimeout, "start-timeout", 0, "the `time` that the server may take to start (default 1m)")
	flags.StringVar(&a.dataDir, "data-dir", "", "keep history and results in this `folder`")
	flags.StringVar(&a.cacheDir, "cache-dir", "", "keep cached lists in this `folder`")
	w.given = flags.Changed
}

// apply adjusts a config whose only server is the wrapped one.
func (w *wrapFlags) apply(cfg *config.Config) error {
	if w.maxTokens < 0 || w.stopIdle < 0 || w.startTimeout < 0 {
		return usageErrorf("--max-tokens, --stop-idle and --start-timeout cannot be negative")
	}
	guessed := slices.Collect(maps.Keys(cfg.MCPServers))[0]
	server := cfg.MCPServers[guessed]
	if w.keychain != nil {
		fetching, err := clients.FromKeychain(server, w.keychain)
		if err != nil {
			return &exitError{exitUsage, err}
		}
		server = fetching
	}
	server.StartTimeout = cmp.Or(w.startTimeout, server.StartTimeout)
	if w.client != "" {
		// The client has chosen this environment for this server alone.
		server.Timeout, server.Withheld = clientsLimit, nil
	}
	if server.Command != "" && (w.client != "" || w.envNames != nil) {
		clients.Inherit(&server, w.envNames, os.Getenv)
	}
	cfg.MCPServers = map[string]config.Server{cmp.Or(w.server, guessed): server}
	if w.given("stop-idle") {
		cfg.StopIdle = w.stopIdle
	}
	if w.given("max-tokens") {
		cfg.Results.MaxTokens, cfg.Results.Tools = w.maxTokens, nil
	}
	if w.server == "" {
		return nil
	}
	return narrowPatterns(cfg, w.server+"__")
}

// narrowPatterns rewrites the config's patterns, which are about full names, for
// one server whose tools go without their prefix. So one config serves every mode.
func narrowPatterns(cfg *config.Config, prefix string) error {
	narrow := func(entries []string, roles map[string][]string) (narrowed []string, err error) {
		for _, entry := range entries {
			pattern, denial := strings.CutPrefix(entry, "!")
			if _, isRole := roles[entry]; isRole || strings.HasPrefix(pattern, "@") {
				narrowed = append(narrowed, entry)
				continue
			}
			for _, rest := range afterPrefix(pattern, prefix) {
				if _, isRole := roles[rest]; isRole || strings.ContainsAny(rest[:1], "@!") {
					return nil, usageErrorf("without its server's name, the pattern %q would read as a role or a class; write it with a * at its end", entry)
				}
				if denial {
					rest = "!" + rest
				}
				narrowed = append(narrowed, rest)
			}
		}
		return narrowed, nil
	}
	var confirmErr, pinnedErr error
	cfg.Confirm, confirmErr = narrow(cfg.Confirm, nil)
	cfg.Pinned, pinnedErr = narrow(cfg.Pinned, nil)
	for role, entries := range cfg.Roles {
		narrowed, err := narrow(entries, cfg.Roles)
		if err != nil {
			return err
		}
		cfg.Roles[role] = narrowed
	}
	budgets := map[string]int{}
	byLength := func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }
	for _, pattern := range slices.SortedFunc(maps.Keys(cfg.Results.Tools), byLength) { // the longest wins
		for _, rest := range afterPrefix(pattern, prefix) {
			budgets[rest] = cfg.Results.Tools[pattern]
		}
	}
	cfg.Results.Tools = budgets
	return cmp.Or(confirmErr, pinnedErr)
}

// afterPrefix returns the globs that match a name just when pattern matches prefix and that name together.
func afterPrefix(pattern, prefix string) []string {
	rests := []string{pattern}
	for _, next := range prefix {
		var advanced []string
		for _, rest := range rests {
			if strings.HasPrefix(rest, "*") { // the star takes the character, or nothing
				advanced = append(advanced, rest)
			}
			rest = strings.TrimLeft(rest, "*")
			for _, head := range []string{string(next), "?"} {
				if tail, ok := strings.CutPrefix(rest, head); ok {
					advanced = append(advanced, tail)
				}
			}
		}
		rests = slices.Compact(slices.Sorted(slices.Values(advanced)))
	}
	return slices.DeleteFunc(rests, func(rest string) bool { return rest == "" })
}
