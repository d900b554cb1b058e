package clients

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/discovery/policy"
)

// A serverList says which servers a client may run, by their name, command or URL.
type serverList struct {
	// setting names the list and its file.
	setting string
	// allows is whether it lists the only servers that may run, and not those that may not.
	allows bool
	// project is whether it holds only in some folders.
	project bool
	// items are names, or objects with a serverName, serverCommand or serverUrl.
	items []any
	// reason, if set, replaces the usual words for a server that it bars.
	reason string
}

func (s *surroundings) addList(l serverList, items any) {
	if items != nil {
		l.items, _ = items.([]any)
		s.lists = append(s.lists, l)
	}
}

// allowNone records a setting under which the user's own entries do not count.
func (s *surroundings) allowNone(setting string) {
	s.lists = append(s.lists, serverList{setting: setting, allows: true, reason: "is governed by " + setting})
}

// barring returns a list that would keep the client from running an entry, if there is one.
func (s *surroundings) barring(name string, value fields) *serverList {
	for i, l := range s.lists {
		if l.allows && !l.surelyHas(name, value) || !l.allows && l.mayHave(name, value) {
			return &s.lists[i]
		}
	}
	return nil
}

// barred returns why the client may not run an entry, if so. Behind mcpack it would run.
func (s *surroundings) barred(name string, value fields) string {
	switch l := s.barring(name, value); {
	case l == nil:
		return ""
	case l.allows:
		return cmp.Or(l.reason, "is not in "+l.setting)
	default:
		return "is denied by " + l.setting
	}
}

// gatewayError says why the client would not start mcpack's own entry under that name.
func (l *serverList) gatewayError(c Client, name string) error {
	if l.allows {
		return fmt.Errorf("%s does not list %q, so %s would not start it; add it there and run this again", l.setting, name, c.Title())
	}
	return fmt.Errorf("%s denies %q, so %s would not start it", l.setting, name, c.Title())
}

// surelyHas is for a list that allows. Where it has commands or URLs, a name is not enough.
func (l serverList) surelyHas(name string, value fields) bool {
	byName, strict := false, false
	for _, item := range l.items {
		table, _ := item.(fields)
		plain, _ := item.(string)
		switch address := addressOf(value); {
		case table["serverCommand"] != nil && address == "":
			if slices.Equal(texts(table["serverCommand"]), commandOf(value)) {
				return true
			}
			strict = true
		case table["serverUrl"] != nil && address != "":
			// A * in the host must not be matched by the path.
			if pattern := text(table, "serverUrl"); policy.Glob(pattern, address) && policy.Glob(hostOf(pattern), hostOf(address)) {
				return true
			}
			strict = true
		}
		byName = byName || strings.EqualFold(plain, name) || text(table, "serverName") == name
	}
	return byName && !strict
}

// mayHave is for a list that denies. A variable may come to anything, and a URL is judged by its host alone.
func (l serverList) mayHave(name string, value fields) bool {
	variable := regexp.MustCompile(`\$\{[^}]*\}|^~`)
	alike := func(a, b string) bool {
		a, b = variable.ReplaceAllString(a, "*"), variable.ReplaceAllString(b, "*")
		return policy.Glob(a, b) || policy.Glob(b, a)
	}
	return slices.ContainsFunc(l.items, func(item any) bool {
		table, _ := item.(fields)
		plain, _ := item.(string)
		switch address := addressOf(value); {
		case table["serverCommand"] != nil:
			return address == "" && slices.EqualFunc(texts(table["serverCommand"]), commandOf(value), alike)
		case table["serverUrl"] != nil:
			denied, deniedPort, _ := strings.Cut(hostOf(variable.ReplaceAllString(text(table, "serverUrl"), "*")), ":")
			host, port, _ := strings.Cut(hostOf(variable.ReplaceAllString(address, "*")), ":")
			return address != "" && alike(strings.TrimSuffix(denied, "."), strings.TrimSuffix(host, ".")) && alike(cmp.Or(deniedPort, "*"), cmp.Or(port, "*"))
		}
		return strings.EqualFold(cmp.Or(plain, text(table, "serverName")), name)
	})
}

func addressOf(value fields) string { return cmp.Or(text(value, "httpUrl"), text(value, "url")) }

func commandOf(value fields) []string { return texts([]any{value["command"], value["args"]}) }

// hostOf returns the host and port of a URL or of a pattern for one, which url.Parse would refuse.
func hostOf(address string) string {
	if _, rest, ok := strings.Cut(address, "://"); ok {
		address = rest
	}
	address = address[:strings.IndexAny(address+"/", `/\?#`)]
	return strings.ToLower(address[strings.LastIndexByte(address, '@')+1:])
}
