package clients

import (
	"strings"

	"golang.org/x/sys/windows/registry"
)

// registryPolicies returns what group policy sets for a program, for the machine and for the user.
func registryPolicies(program, name string) []any {
	var values []any
	for _, root := range []registry.Key{registry.LOCAL_MACHINE, registry.CURRENT_USER} {
		key, err := registry.OpenKey(root, `SOFTWARE\Policies\`+program, registry.QUERY_VALUE)
		if err != nil {
			continue
		}
		if value, _, err := key.GetStringValue(name); err == nil {
			values = append(values, fromJSONText(value))
		} else if lines, _, err := key.GetStringsValue(name); err == nil {
			values = append(values, fromJSONText(strings.Join(lines, "\n")))
		}
		key.Close()
	}
	return values
}
