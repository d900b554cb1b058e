// Package roster joins the servers that configs name with what running gateways
// report of them. list, doctor and the dashboard all show its result.
package roster

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/cli/clients"
	"github.com/mcpack-dev/mcpack/internal/gateway"
	"github.com/mcpack-dev/mcpack/internal/store/health"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

// A Server is one line of mcpack list.
type Server struct {
	Name string `json:"name"`
	// Client is empty for a config that is no client's.
	Client clients.Client `json:"client"`
	Scope  clients.Scope  `json:"scope,omitempty"`
	Mode   clients.Mode   `json:"mode"`
	health.Condition
	Tools  int `json:"tools"`
	Tokens int `json:"tokens"`
	// Error is the cause and the end of stderr in one.
	Error string `json:"error,omitempty"`

	// Label names its set-up, and Listed says that its tools are known.
	Label  string `json:"-"`
	Listed bool   `json:"-"`
	// SentTokens is the part of Tokens that a model gets, if that is known.
	SentTokens int `json:"-"`
}

// Of returns a set-up's servers. infos are from a gateway on its config, if that loads.
func Of(u clients.SetUp, infos []gateway.ServerInfo, reports []health.Report) (all []Server) {
	for _, entry := range u.Servers {
		s := Server{Name: entry.Name, Client: u.Client, Scope: u.Scope, Mode: entry.Mode, Label: u.Label()}
		s.State = health.Unknown
		if i := slices.IndexFunc(infos, func(info gateway.ServerInfo) bool { return info.Name == s.Name }); i >= 0 && runs(entry) && entry.ClientOnly == "" {
			s.Condition, s.Tools, s.Tokens, s.Listed = infos[i].Known, len(infos[i].Tools), infos[i].Tokens, infos[i].Listing != nil
			for _, t := range infos[i].Tools {
				s.SentTokens += t.SentChars() / usage.CharsPerToken
			}
		}
		if entry.Off {
			s.State = health.Disabled
		}
		s.hear(reports, func(r health.Report) bool { return stands(r, u, entry) })
		all = append(all, s)
	}
	return all
}

// Strays returns the servers that gateways run and no set-up names: those of a
// wrap that was registered by hand, of another config, or of another machine.
func Strays(setUps []clients.SetUp, reports []health.Report) (all []Server) {
	known := func(r health.Report, name string) bool {
		return slices.ContainsFunc(setUps, func(u clients.SetUp) bool {
			return slices.ContainsFunc(u.Servers, func(entry clients.Server) bool { return entry.Name == name && stands(r, u, entry) })
		})
	}
	for _, r := range reports {
		for _, reported := range r.Servers {
			s := Server{Name: reported.Name, Client: clients.Client(cmp.Or(r.Client, r.Greeted)), Mode: modeOf(r), Label: labelOf(r)}
			if known(r, s.Name) || slices.ContainsFunc(all, func(seen Server) bool { return seen.Name == s.Name && seen.Label == s.Label && seen.Mode == s.Mode }) {
				continue
			}
			s.hear(reports, func(other health.Report) bool {
				return labelOf(other) == s.Label && modeOf(other) == s.Mode && !known(other, s.Name)
			})
			all = append(all, s)
		}
	}
	slices.SortStableFunc(all, func(a, b Server) int { return cmp.Or(cmp.Compare(a.Label, b.Label), cmp.Compare(a.Name, b.Name)) })
	return all
}

// hear settles the server's condition by the reports that are about it.
func (s *Server) hear(reports []health.Report, about func(health.Report) bool) {
	var live []health.Condition
	for _, r := range reports {
		if i := slices.IndexFunc(r.Servers, func(reported health.Server) bool { return reported.Name == s.Name }); i >= 0 && about(r) {
			live = append(live, r.Servers[i].Condition)
			if !s.Listed && r.Servers[i].Tools > 0 {
				s.Tools, s.Tokens, s.Listed = r.Servers[i].Tools, r.Servers[i].Tokens, true
			}
		}
	}
	s.Condition = health.Judge(s.Condition, live)
	s.Error = strings.TrimSpace(s.Cause + "\n" + s.Stderr)
}

func runs(entry clients.Server) bool { return !entry.Off && entry.Mode != clients.Direct }

// stands reports whether a gateway is one that would run a set-up's entry. A
// replica has its config at a path of its own, so there the store is the tie.
func stands(r health.Report, u clients.SetUp, entry clients.Server) bool {
	if !runs(entry) || r.Client != string(u.Client) || modeOf(r) != entry.Mode {
		return false
	}
	if r.Host != "" {
		return u.Config != nil && u.Config.Store != ""
	}
	path, _ := filepath.Abs(u.ConfigFile) // it fails only with no working folder
	return u.Client != "" || r.Config == path
}

func modeOf(r health.Report) clients.Mode {
	if r.Wrap {
		return clients.Wrap
	}
	return clients.Search
}

func labelOf(r health.Report) string {
	if label := cmp.Or(r.Client, r.Greeted); label != "" || r.Config == "" {
		return cmp.Or(label, "-")
	}
	return filepath.Base(r.Config)
}
