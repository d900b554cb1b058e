package gateway

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/discovery/policy"
)

// search_docs reaches what pack does, so what a config says of pack holds for it too.
const packTool, docsTool = "pack", "search_docs"

// rules are the config's patterns.
type rules struct {
	roles           policy.Roles
	pinned, confirm policy.Set
}

func newRules(cfg *config.Config, builtins map[string]builtin) (rules, error) {
	written, err := parseRules(cfg.Roles, cfg.Pinned, cfg.Confirm)
	pack, docs := builtins[packTool].tool, builtins[docsTool].tool
	if err != nil || docs == nil {
		return written, err
	}
	roles := map[string][]string{}
	for name, entries := range cfg.Roles {
		entries = slices.Clone(entries)
		set := written.roles.Set(name)
		// A glob that happens to fit the new tool must not open the web to a role that has no pack.
		byChance := !set.Has(pack) && (set.Has(docs) || set.Has(prefixed(docs))) &&
			!slices.Contains(set.Allowed(), docsTool) && !slices.Contains(set.Allowed(), ownPrefix+docsTool)
		if byChance || set.Denies(pack) {
			entries = append(entries, "!"+docsTool)
		}
		roles[name] = underBothNames(entries)
	}
	pinned, confirm := slices.Clone(cfg.Pinned), slices.Clone(cfg.Confirm)
	if slices.Equal(pinned, config.Default().Pinned) {
		pinned = append(pinned, docsTool)
	}
	if written.confirm.Has(pack) {
		confirm = append(confirm, docsTool)
	}
	return parseRules(roles, underBothNames(pinned), underBothNames(confirm))
}

func parseRules(roles map[string][]string, pinned, confirm []string) (r rules, err error) {
	var errs [3]error
	r.roles, errs[0] = policy.NewRoles(roles)
	r.pinned, errs[1] = policy.NewSet(pinned)
	r.confirm, errs[2] = policy.NewSet(confirm)
	return r, cmp.Or(errs[:]...)
}

// underBothNames has what patterns say of search_docs follow it when it takes our prefix.
func underBothNames(entries []string) []string {
	for _, entry := range entries {
		pattern := strings.TrimPrefix(entry, "!")
		if policy.Glob(pattern, docsTool) {
			entries = append(entries, strings.TrimSuffix(entry, pattern)+ownPrefix+docsTool)
		}
	}
	return entries
}

// yielding returns a built-in tool as it is catalogued beside the servers' tools.
// search_docs came after them, so one that answers to that name keeps it.
func (s *setup) yielding(own *catalog.Tool, theirs []*catalog.Tool) *catalog.Tool {
	if own.Name != docsTool {
		return own
	}
	namesakes := 0
	for _, t := range theirs {
		if t.Original == own.Name {
			namesakes++
		}
	}
	// A name that several share answers for none, unless a role hides the others.
	if namesakes == 0 || namesakes > 1 && !s.roles.Configured() {
		return own
	}
	return prefixed(own)
}

func prefixed(own *catalog.Tool) *catalog.Tool {
	renamed := *own
	renamed.Name, renamed.Original = ownPrefix+own.Name, ownPrefix+own.Name
	return &renamed
}
