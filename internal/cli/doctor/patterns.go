package doctor

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/discovery/policy"
	"github.com/mcpack-dev/mcpack/internal/gateway"
	"github.com/mcpack-dev/mcpack/internal/gateway/script"
	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

// checkPatterns finds entries that match nothing. A misspelt denial or confirm
// pattern protects nothing, and says nothing either.
func (r *Report) checkPatterns(cfg *config.Config, tools []*catalog.Tool, servers []gateway.ServerInfo) {
	lists := map[string][]string{"confirm": cfg.Confirm, "results.tools": slices.Sorted(maps.Keys(cfg.Results.Tools))}
	if !slices.Equal(cfg.Pinned, config.Default().Pinned) {
		lists["pinned"] = cfg.Pinned
	}
	for role, entries := range cfg.Roles {
		lists["role "+role] = slices.DeleteFunc(slices.Clone(entries), func(entry string) bool { return cfg.Roles[entry] != nil })
	}
	for _, subject := range slices.Sorted(maps.Keys(lists)) {
		set, _ := policy.NewSet(lists[subject]) // the config has checked them
		for _, entry := range set.Unmatched(tools) {
			// run_script is in no catalogue, and patterns bind it all the same.
			if !unknownTools(entry, servers) && strings.TrimPrefix(entry, "!") != script.ToolName {
				r.add(Warning, subject, fmt.Sprintf("%q matches no tool", entry), suggest(entry, tools))
			}
		}
	}
	roles, _ := policy.NewRoles(cfg.Roles)
	for _, name := range roles.Shadowed(tools) {
		r.add(Warning, "role "+name, "a tool has the same name, and in roles it means the role", "rename the role")
	}
	if roles.Configured() && cfg.DefaultRole == "" && !cfg.Auth.Configured() {
		r.add(Warning, "roles", "there is no defaultRole, so no tool is permitted", `set "defaultRole", or serve with --role`)
	}
}

func suggest(entry string, tools []*catalog.Tool) string {
	name := strings.TrimPrefix(entry, "!")
	var names []string
	for _, t := range tools {
		if names = append(names, t.Name); t.Original == name {
			return "patterns match full names; write " + t.Name
		}
	}
	if nearest := rank.Nearest(name, names); nearest != "" {
		return "did you mean " + nearest + "?"
	}
	return "correct or remove it; names have the form server__tool"
}
