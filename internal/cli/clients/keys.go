package clients

import (
	"maps"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/str"
)

const keychainPrefix = "${keychain:"

// usesOwnSecrets reports whether a server has a reference that only mcpack can fill in.
func usesOwnSecrets(server fields) bool {
	return slices.ContainsFunc(texts(server), func(s string) bool {
		return str.ContainsAny(strings.ReplaceAll(s, "$${", ""), keychainPrefix, "${cmd:")
	})
}

// liftKeychain takes the variables that come from the keychain out of a server, and returns them as wrap's flag has them.
func liftKeychain(server fields) string {
	env := maps.Clone(object(server, "env"))
	var pairs []string
	for _, variable := range sortedKeys(env) {
		rest, opened := strings.CutPrefix(text(env, variable), keychainPrefix)
		if name, closed := strings.CutSuffix(rest, "}"); opened && closed && isVariableName(variable) && isPlainName(name) {
			pairs = append(pairs, variable+"="+name)
			delete(env, variable)
			server["env"] = env
		}
	}
	return strings.Join(pairs, ",")
}

// takeKeychain is the inverse of liftKeychain.
func (s *imported) takeKeychain(w wrapping) {
	for _, pair := range w.values(flagSecrets) {
		if variable, name, _ := strings.Cut(pair, "="); isPlainName(name) {
			s.setDefault("env", variable, keychainPrefix+name+"}")
		}
	}
}

// isPlainName reports whether a name is of letters, digits and ._- alone, and starts like a word.
func isPlainName(name string) bool {
	return wordLength(name) > 0 && !strings.ContainsFunc(name, func(r rune) bool { return r != '-' && r != '.' && !isWordRune(r) })
}
