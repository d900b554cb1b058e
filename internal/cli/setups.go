package cli

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/cli/clients"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/gateway"
)

func (a *app) host() (clients.Host, error) {
	dirs, err := a.dirs()
	if err != nil {
		return clients.Host{}, err
	}
	return clients.LocalHost(dirs)
}

// setUps returns the set-ups that --config or --client choose, or else all of them. It starts no server.
func (a *app) setUps() ([]clients.SetUp, error) {
	if a.configPath != "" && a.client != "" {
		return nil, usageErrorf("give --config or --client, not both")
	}
	host, err := a.host()
	if err != nil {
		return nil, err
	}
	names := a.client
	if a.configPath != "" {
		if names = a.clientOf(a.configPath); names == "" {
			return []clients.SetUp{clients.OfConfig(a.configPath)}, nil
		}
	}
	if names == "" {
		return clients.SetUps(host), nil
	}
	var all []clients.SetUp
	for _, name := range splitNames(names) {
		found := clients.SetUpsOf(host, clients.Client(name))
		if len(found) == 0 {
			if _, err := clients.Parse(name); err != nil {
				return nil, &exitError{exitUsage, err}
			}
			return nil, usageErrorf("the client %q is not set up; run: mcpack init --client %[1]s", name)
		}
		all = append(all, found...)
	}
	return all, nil
}

// splitNames reads a flag that takes several names, with commas between them.
func splitNames(flag string) []string {
	var names []string
	for name := range strings.SplitSeq(flag, ",") {
		if name = strings.TrimSpace(name); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// openSetUp returns one gateway for all of a set-up's servers, under the names that its client's own gateways go by.
func (a *app) openSetUp(u clients.SetUp) (*gateway.Gateway, error) {
	if u.Config == nil {
		return nil, &exitError{exitUsage, u.Err}
	}
	return a.openGateway(u.Config, gateway.Options{Unrecorded: true, Client: string(u.Client)})
}

// clientNamedBy returns the client that a config's path is named for, if any. It goes by
// the path alone, since a client may start mcpack without the variables that locate its folders.
func clientNamedBy(path string) string {
	absolute, _ := filepath.Abs(path)
	if name, isJSON := strings.CutSuffix(filepath.Base(path), ".json"); isJSON && filepath.Base(filepath.Dir(absolute)) == "clients" {
		return name
	}
	return ""
}

// clientOf returns the client of this user's whose config is at path, if there is one.
func (a *app) clientOf(path string) string {
	name := clientNamedBy(path)
	dirs, _ := a.dirs()
	own, ownErr := os.Stat(dirs.ClientFile(name))
	given, givenErr := os.Stat(path)
	if errors.Join(ownErr, givenErr) != nil || !os.SameFile(own, given) {
		return ""
	}
	return name
}

// addWrapped adds to a client's config the servers that are wrapped in that client.
func (a *app) addWrapped(cfg *config.Config) {
	client := a.clientOf(cfg.Path)
	host, err := a.host()
	if client == "" || err != nil {
		return
	}
	for _, u := range clients.SetUpsOf(host, clients.Client(client)) {
		for _, s := range u.Servers {
			if u.Scope == clients.User && u.Config != nil && s.Mode == clients.Wrap && !s.Off && s.ClientOnly == "" {
				cfg.MCPServers[s.Name] = u.Config.MCPServers[s.Name]
			}
		}
	}
}
