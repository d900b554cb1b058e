package policy

import (
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
)

func permitted(roles Roles, role string) string {
	var names []string
	for _, t := range []*catalog.Tool{{Name: "a__get", ReadOnly: true}, {Name: "a__put"}, {Name: "b__get", ReadOnly: true}, {Name: "b__x/[y]"}, {Name: "reader"}} {
		if roles.Set(role).Has(t) {
			names = append(names, t.Name)
		}
	}
	return strings.Join(names, " ")
}

func TestRoles(t *testing.T) {
	roles, err := NewRoles(map[string][]string{
		"reader": {"@readonly", "!b__*"}, "dev": {"b__get", "reader", "a__p?t"}, "odd": {"*/[y]"}, "careful": {"*", "!@destructive"}, "empty": {},
	})
	if err != nil {
		t.Fatal(err)
	}
	for role, want := range map[string]string{"reader": "a__get", "dev": "a__get a__put", "odd": "b__x/[y]", "careful": "a__get b__get", "empty": "", "": "", "undefined": ""} {
		if got := permitted(roles, role); got != want {
			t.Errorf("%q may use %q, want %q", role, got, want)
		}
	}
	if got := permitted(Roles{}, "anyone"); strings.Count(got, " ") != 4 {
		t.Errorf("without roles, only %q is permitted", got)
	}
	if got := roles.Shadowed([]*catalog.Tool{{Name: "reader"}, {Name: "dev"}}); len(got) != 1 || got[0] != "reader" {
		t.Errorf("shadowed = %v", got)
	}
}

func TestBadRoles(t *testing.T) {
	for want, definitions := range map[string]map[string][]string{
		"a -> b -> a":      {"a": {"b"}, "b": {"a"}},
		"a -> a":           {"a": {"a"}},
		"@read":            {"a": {"@read"}},
		"empty pattern":    {"a": {"!"}},
		"cannot be denied": {"a": {"*", "!b"}, "b": {"x"}},
	} {
		if _, err := NewRoles(definitions); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gave %v, want %q", definitions, err, want)
		}
	}
}

func TestReaches(t *testing.T) {
	for entries, want := range map[string]Reach{
		"*": ByName, "git__log": ByName, "g*": ByName, "*__log": Perhaps, "@readonly": Perhaps, "github__*": Never, "* !git__*": Never, "* !git__log": ByName,
	} {
		if set, _ := NewSet(strings.Fields(entries)); set.Reaches("git__") != want {
			t.Errorf("%s reaches git__ as %v, want %v", entries, set.Reaches("git__"), want)
		}
	}
}
