// Package doctor examines a setup: it starts every server, and says what is
// wrong and how to mend it.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/cli/clients"
	"github.com/mcpack-dev/mcpack/internal/cli/report"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/gateway"
	"github.com/mcpack-dev/mcpack/internal/store"
	"github.com/mcpack-dev/mcpack/internal/store/health"
)

// A Level says how much a finding matters.
type Level string

// The levels of a finding.
const (
	Fine    Level = "ok"
	Warning Level = "warning"
	Error   Level = "error"
)

// A Finding is the result of one check.
type Finding struct {
	Level   Level  `json:"level"`
	Subject string `json:"subject"`
	Message string `json:"message"`
	Remedy  string `json:"remedy,omitempty"`
}

// A Server is how one upstream fared.
type Server struct {
	Name   string `json:"name"`
	Starts bool   `json:"starts"`
	Tools  int    `json:"tools"`
	// Tokens is what its definitions would cost in a list, as characters/4.
	Tokens int `json:"tokens"`
	health.Condition
}

// A Report is the whole examination. It is OK unless a finding is an error.
type Report struct {
	OK       bool      `json:"ok"`
	Servers  []Server  `json:"servers"`
	Findings []Finding `json:"findings"`
}

func (r *Report) add(level Level, subject, message, remedy string) {
	r.Findings, r.OK = append(r.Findings, Finding{level, subject, message, remedy}), r.OK && level != Error
}

// BrokenConfig is the report for a config that does not load.
func BrokenConfig(err error) *Report {
	r := &Report{Servers: []Server{}}
	r.add(Error, "config", err.Error(), "correct the file, and run mcpack doctor again")
	return r
}

// Examine starts g's servers and checks everything. shown returns a server's condition in mcpack list.
func Examine(ctx context.Context, g *gateway.Gateway, st store.Store, dirs config.Dirs, shown func(gateway.ServerInfo) health.Condition) *Report {
	r, cfg := &Report{OK: true, Servers: []Server{}}, g.Config()
	r.checkConfig(cfg, dirs)
	g.Load(ctx, true)
	servers := g.Servers()
	for _, s := range servers {
		r.checkServer(s, shown(s))
	}
	r.checkPatterns(cfg, g.Tools().Tools, servers)
	r.checkModel(ctx, cfg.Search)
	r.checkStore(ctx, cfg, st, dirs)
	r.checkClients(dirs)
	return r
}

func (r *Report) checkClients(dirs config.Dirs) {
	host, err := clients.LocalHost(dirs)
	if err != nil {
		return
	}
	for _, o := range clients.Orphans(host) {
		r.add(Error, string(o.Client), o.Message, o.Remedy)
	}
	for _, d := range clients.Duplicates(host) {
		r.add(Warning, string(d.Client), "mcpack is registered twice: "+strings.Join(d.Places, "; "), d.Remedy)
	}
	for _, gap := range clients.ScriptGaps(host) {
		r.add(Warning, string(gap.Client), gap.Message, gap.Remedy)
	}
}

func (r *Report) checkConfig(cfg *config.Config, dirs config.Dirs) {
	switch {
	case cfg.Path == "":
		r.add(Warning, "config", "there is none, so only the pack tools are served", "run mcpack init, or write "+dirs.File())
	case len(cfg.MCPServers) == 0:
		r.add(Warning, "config", cfg.Path+" has no servers, so only the pack tools are served", `add them under "mcpServers"`)
	default:
		r.add(Fine, "config", cfg.Path, "")
	}
	for _, warning := range cfg.Warnings {
		r.add(Warning, "config", warning, "")
	}
	if cfg.Path == dirs.File() {
		r.noteClientConfigs(dirs)
	}
	for _, dir := range cfg.Pack.AllowDirs {
		if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
			r.add(Warning, "config", "pack.allowDirs has "+dir+", which does not exist", "make that folder, or correct its path")
		}
	}
}

// noteClientConfigs names the configs that init made, which config.json is chosen over.
func (r *Report) noteClientConfigs(dirs config.Dirs) {
	var names, files []string
	for _, name := range clients.Names() {
		if _, err := os.Stat(dirs.ClientFile(name)); err == nil {
			names, files = append(names, name), append(files, dirs.ClientFile(name))
		}
	}
	if len(names) > 0 {
		r.add(Warning, "config", "clients have configs of their own, which were not checked: "+strings.Join(files, ", "),
			"run mcpack doctor --client "+strings.Join(names, "|"))
	}
}

// checkServer sets how a server has fared here beside shown, its condition in mcpack list.
func (r *Report) checkServer(s gateway.ServerInfo, shown health.Condition) {
	r.Servers = append(r.Servers, Server{s.Name, s.Failure == nil, len(s.Tools), s.Tokens, shown})
	subject := "server " + s.Name
	switch {
	case s.Failure != nil:
		r.add(Error, subject, s.Known.Account(), s.Known.Remedy)
		if !shown.State.Bad() {
			r.add(Warning, subject, "it is "+string(shown.State)+" in a client's gateway, which may have another environment", "")
		}
	case shown.State.Bad():
		r.add(Warning, subject, "it starts here, but is in trouble"+where(shown)+": "+shown.Account(),
			shown.Remedy+". If that is done, its next call starts it; if not, compare that gateway's environment with this one")
	case len(s.Tools) == 0:
		r.add(Warning, subject, "starts, and offers no tools", "check its arguments, and any includeTools in its entry")
	default:
		r.add(Fine, subject, fmt.Sprintf("starts; tools: %s, tokens: %s; %s", report.Count(len(s.Tools)), report.Count(s.Tokens), shown.State), "")
	}
	for _, problem := range s.Problems {
		remedy := "tell the server's authors; its other tools work"
		if strings.Contains(problem, ": mcpack ") { // it names the command itself
			remedy = ""
		}
		r.add(Warning, subject, problem, remedy)
	}
}

func where(c health.Condition) string {
	if c.Host != "" {
		return " on " + c.Host
	}
	return " in a running gateway"
}

// Elsewhere returns a finding for a server that only a running gateway can speak for.
func Elsewhere(subject string, c health.Condition) Finding {
	if c.State.Bad() {
		return Finding{Error, subject, string(c.State) + where(c) + ": " + c.Account(), c.Remedy}
	}
	return Finding{Fine, subject, string(c.State) + where(c), ""}
}

// unknownTools reports whether a pattern may be for a server whose tools could not be listed.
func unknownTools(pattern string, servers []gateway.ServerInfo) bool {
	return slices.ContainsFunc(servers, func(s gateway.ServerInfo) bool {
		return s.Listing == nil && strings.HasPrefix(strings.TrimPrefix(pattern, "!"), s.Name+"__")
	})
}
