package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/config/secrets"
	"github.com/mcpack-dev/mcpack/internal/relay/oauth"
	"github.com/mcpack-dev/mcpack/internal/relay/vault"
)

func (a *app) loginCommand() *cobra.Command {
	var logout, noBrowser bool
	cmd := &cobra.Command{
		Use:   "login SERVER",
		Short: "Log in to a remote server with OAuth",
		Long: `Log in to a remote server with OAuth, in a browser.

SERVER is a name in the config, or a URL as given to wrap --url. Every mcpack that
uses that URL picks the login up, without a restart, and keeps it refreshed.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			name, server, err := a.remoteServer(args[0])
			if err != nil {
				return err
			}
			dirs, err := a.dirs()
			if err != nil {
				return err
			}
			done, masker := "Logged in to %s.\n", secrets.Of(server)
			if logout {
				var had bool
				had, err = oauth.Logout(cmd.Context(), dirs.Data, server.URL)
				if done = "Logged out of %s.\n"; !had {
					done = "There was no login to %s.\n"
				}
			} else {
				opts := oauth.Options{DataDir: dirs.Data, URL: server.URL, Name: args[0], Out: a.stderr}
				if strings.Contains(args[0], "://") {
					opts.Name = masker.Mask(args[0])
				}
				if noBrowser {
					opts.Open = func(string) error { return nil }
				}
				opts.Server, err = vault.Fill(cmd.Context(), server, masker)
				if err == nil {
					err = oauth.Login(cmd.Context(), opts)
				}
			}
			if err != nil {
				return fmt.Errorf("%s: %s", name, masker.Mask(err.Error()))
			}
			_, err = fmt.Fprintf(a.stdout, done, name)
			return err
		},
	}
	cmd.Flags().BoolVar(&logout, "logout", false, "forget the login")
	cmd.Flags().BoolVar(&noBrowser, "no-browser", false, "only print the address to visit")
	return cmd
}

// remoteServer finds a server by its name or URL. The name that it returns holds no secret.
func (a *app) remoteServer(arg string) (string, config.Server, error) {
	if strings.Contains(arg, "://") {
		if cfg, err := a.settings(); err == nil { // its entry may have OAuth settings
			for _, name := range slices.Sorted(maps.Keys(cfg.MCPServers)) {
				if cfg.MCPServers[name].URL == arg {
					return name, cfg.MCPServers[name], nil
				}
			}
		}
		single := target{url: arg}
		server, err := single.server()
		return single.name(), server, err
	}
	cfg, err := a.loadConfig()
	if err != nil {
		return "", config.Server{}, err
	}
	server, found := cfg.MCPServers[arg]
	switch {
	case !found:
		maps.DeleteFunc(cfg.MCPServers, func(_ string, s config.Server) bool { return s.URL == "" })
		remote := "it has no remote servers"
		if len(cfg.MCPServers) > 0 {
			remote = "its remote servers are " + strings.Join(slices.Sorted(maps.Keys(cfg.MCPServers)), ", ")
		}
		err = usageErrorf("the config has no server %q, and %s; for any other, give its whole URL", arg, remote)
	case server.Problem != "":
		err = usageErrorf("%s cannot be used: %s", arg, server.Problem)
	case server.URL == "":
		err = usageErrorf("%s is a local program, which has no login; give it its keys in env", arg)
	}
	return arg, server, err
}

func (a *app) credentialCommands() []*cobra.Command {
	return []*cobra.Command{a.loginCommand(), a.secretCommand(), a.tokenCommand()}
}
