package gateway

import (
	"testing"

	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/testkit/fake"
)

func TestWhatBindsPackBindsSearchDocs(t *testing.T) {
	docs := &catalog.Tool{Name: docsTool, ReadOnly: true}
	builtins := map[string]builtin{packTool: {tool: &catalog.Tool{Name: packTool, ReadOnly: true}}, docsTool: {tool: docs}}
	cfg := config.Default()
	cfg.Confirm = []string{"pa*"}
	cfg.Roles = map[string][]string{
		"all": {"*"}, "reader": {"@readonly"}, "named": {"search_docs"}, "heir": {"narrow", "all"},
		"narrow": {"a__*"}, "packer": {"pack"}, "offline": {"*", "!pack"}, "child": {"offline", "search_docs"},
		"chance": {"search_*"}, "nested": {"mcpack__*"}, "without": {"*", "!search_docs"},
	}
	rules, err := newRules(cfg, builtins)
	if err != nil {
		t.Fatal(err)
	}
	for _, tool := range []*catalog.Tool{docs, prefixed(docs)} {
		for role := range cfg.Roles {
			fake.Equal(t, role+" has "+tool.Name, rules.roles.Set(role).Has(tool), role == "all" || role == "reader" || role == "named" || role == "heir")
		}
		fake.Equal(t, tool.Name+" is pinned and guarded", rules.pinned.Has(tool) && rules.confirm.Has(tool), true)
	}
	cfg.Pinned, cfg.Confirm = []string{"pack", "a__echo"}, nil
	rules, _ = newRules(cfg, builtins)
	fake.Equal(t, "pinned or guarded", rules.pinned.Has(docs) || rules.confirm.Has(docs), false)
}
