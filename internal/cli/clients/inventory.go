package clients

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcpack-dev/mcpack/internal/config"
)

// A SetUp is a place that runs servers behind mcpack, or a config that init did not make.
type SetUp struct {
	// Place has no client for config.json.
	Place
	// Mode is empty unless the client's own file is known to run mcpack.
	Mode       Mode
	ConfigFile string
	// Config has the wrapped servers beside its own, so one gateway can stand for all of them. It is nil if it does not load.
	Config  *config.Config
	Servers []Server
	// Err is why some or all of the servers are unknown.
	Err error
}

// A Server is one entry of a set-up.
type Server struct {
	Name string
	// Mode is Search, Wrap or Direct.
	Mode Mode
	Off  bool
	// ClientOnly is why nothing but the client can start it, if so.
	ClientOnly string
}

// Label names a set-up in messages.
func (u SetUp) Label() string {
	if u.Scope != User {
		return string(u.Client) + " (" + string(u.Scope) + ")"
	}
	return cmp.Or(string(u.Client), filepath.Base(u.ConfigFile))
}

// SetUps returns every set-up: config.json, the clients, and the working folder's projects. It starts no server.
func SetUps(h Host) []SetUp {
	var all []SetUp
	if exists(h.Dirs.File()) {
		all = append(all, OfConfig(h.Dirs.File()))
	}
	names := Names()
	for _, path := range children(filepath.Dir(h.Dirs.ClientFile("")), "*.json") {
		if name := strings.TrimSuffix(filepath.Base(path), ".json"); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		all = append(all, SetUpsOf(h, Client(name))...)
	}
	return all
}

// SetUpsOf returns the set-ups of one client, the user's first.
func SetUpsOf(h Host, c Client) []SetUp {
	var all []SetUp
	places := []Place{{Client: c}}
	if slices.Contains(All(), c) {
		places = append(places, h.ProjectPlaces(c)...)
	}
	for _, at := range places {
		if !h.Recorded(at) && (at.Scope != User || !exists(h.Dirs.ClientFile(string(c)))) {
			continue
		}
		u := OfConfig(h.Dirs.ClientFile(string(c)))
		u.Place = at
		if at.Scope != User {
			u.keepSettingsOnly()
		}
		if slices.Contains(All(), c) {
			u.Err = cmp.Or(u.Err, u.addEntries(h))
		}
		slices.SortStableFunc(u.Servers, func(a, b Server) int { return cmp.Compare(a.Name, b.Name) })
		all = append(all, u)
	}
	return all
}

// OfConfig returns the set-up that is one config and no more.
func OfConfig(path string) SetUp {
	u := SetUp{ConfigFile: path}
	u.Config, u.Err = config.Load(path)
	root := readProject(path)
	servers := fields{}
	maps.Copy(servers, object(root, "servers"))
	maps.Copy(servers, object(root, "mcpServers"))
	for name := range servers {
		if turnedOff(object(servers, name)) {
			u.Servers = append(u.Servers, Server{Name: name, Mode: Search, Off: true})
		}
	}
	if u.Config != nil {
		for name := range u.Config.MCPServers {
			u.Servers = append(u.Servers, Server{Name: name, Mode: Search})
		}
	}
	slices.SortFunc(u.Servers, func(a, b Server) int { return cmp.Compare(a.Name, b.Name) })
	return u
}

// keepSettingsOnly is for a project, whose entries take the settings of the client's config if there is one.
func (u *SetUp) keepSettingsOnly() {
	if errors.Is(u.Err, fs.ErrNotExist) {
		u.Config, u.Err = config.Default(), nil
	}
	if u.Config != nil {
		u.Config.MCPServers, u.Config.Warnings = map[string]config.Server{}, nil
	}
	u.Servers = nil
}

// addEntries adds the servers in the client's own file.
func (u *SetUp) addEntries(h Host) error {
	p, err := newPlan(h, u.Place)
	if err != nil {
		return err
	}
	if u.Mode = p.Mode; u.Mode == "" {
		return nil
	}
	var off map[string]string
	if u.Client == Gemini { // the only client whose own switch holds in every folder, and is in a file
		off = survey(h, Gemini, p.client.document).off
	}
	entries := slices.Clone(p.client.entries)
	for _, m := range p.record.Parked {
		entries = append(entries, m.entry())
	}
	for i, e := range entries {
		if _, gateway := h.gatewayConfig(u.Client, e.value); gateway || e.value == nil {
			continue
		}
		s := Server{Name: e.name, Mode: Direct, Off: i >= len(p.client.entries) || turnedOff(e.value) || off[strings.ToLower(e.name)] != ""}
		if w, _ := unwrap(e.value); w != nil {
			s.Mode = Wrap
		}
		if s.Mode == Wrap && !s.Off && u.Config != nil {
			s.ClientOnly = u.addWrapped(p, e)
		}
		u.Servers = append(u.Servers, s)
	}
	return nil
}

// addWrapped puts a wrapped server into the set-up's config. It returns why that cannot be started from there, if so.
func (u *SetUp) addWrapped(p *Plan, e entry) string {
	if _, taken := u.Config.MCPServers[e.name]; taken {
		return "has the name of a server in mcpack's config"
	}
	def, err := p.definition(e)
	if bare, _ := p.bareOf(e); u.Scope == Project && !same(bare.value, named(p.record.Wrapped, e.name).Value) {
		err = errors.New("has changed in the project's file since init saw it") // and only the client knows whether the user trusts that
	}
	if err != nil {
		def = config.Server{Problem: err.Error()}
	}
	if u.Config.MCPServers == nil {
		u.Config.MCPServers = map[string]config.Server{}
	}
	if u.Config.MCPServers[e.name] = def; err != nil {
		return err.Error()
	}
	return ""
}

// definition returns a wrapped server as its mcpack wrap comes to define it, so that the two share a cached list of tools.
func (p *Plan) definition(e entry) (config.Server, error) {
	w, bare := unwrap(e.value)
	entry := fields{}
	for _, key := range p.Client.dialect().keys {
		if bare[key] != nil {
			entry[key] = mapTexts(bare[key], strings.NewReplacer("${workspaceFolder}", p.host.WorkDir).Replace)
		}
	}
	server, err := importServer(p.host, p.Client, entry)
	if err != nil {
		return config.Server{}, err
	}
	server.takeKeychain(w)
	def, err := parseServer(foreignPath, server.value)
	if err != nil {
		return def, err
	}
	if limit, err := time.ParseDuration(w.get(flagStartTimeout)); err == nil {
		def.StartTimeout = limit
	}
	Inherit(&def, w.values(flagEnv), p.host.Getenv)
	return def, nil
}

// foreignPath is the path of no config of the user's, so a server that is parsed there can run no ${cmd:…}.
const foreignPath = "entry/entry"

// FromKeychain returns a server like def whose variables, each given as VARIABLE=NAME, are fetched from the keychain when it starts.
func FromKeychain(def config.Server, pairs []string) (config.Server, error) {
	server := &imported{value: fields{"command": "server"}}
	server.takeKeychain(wrapping{flagSecrets, strings.Join(pairs, ",")})
	if len(object(server.value, "env")) != len(pairs) || def.Command == "" {
		return def, errors.New("--keychain wants VARIABLE=NAME, and goes with a command")
	}
	with, err := parseServer(foreignPath, server.value)
	with.Command, with.Args, with.Withheld = def.Command, def.Args, def.Withheld
	return with, err
}

// parseServer loads one server, written as in mcpack's config, as if that were the file at place.
func parseServer(place string, value fields) (config.Server, error) {
	loaded, err := config.Parse(place, []byte(literal(fields{"mcpServers": fields{"x": value}})))
	if err != nil {
		return config.Server{}, errors.New(strings.TrimLeft(strings.TrimPrefix(err.Error(), place+":1: mcpServers.x"), ".: "))
	}
	return loaded.MCPServers["x"], nil
}

// Inherit writes into a wrapped server's definition the variables that its entry
// gives it. They tell its cached tools from another's, and are masked in its errors.
func Inherit(def *config.Server, names []string, getenv func(string) string) {
	env := map[string]string{}
	for _, name := range names {
		env[name] = getenv(name)
	}
	maps.Copy(env, def.Env)
	maps.DeleteFunc(env, func(_, value string) bool { return value == "" })
	def.Env, def.Args, def.Headers = env, append([]string{}, def.Args...), nil
}
