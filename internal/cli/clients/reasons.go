package clients

import (
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// mustStay returns why a server cannot move even if the user insists, if so.
func (s *surroundings) mustStay(e entry, d *document) string {
	if reason := s.off[strings.ToLower(e.name)]; reason != "" {
		return reason
	}
	for _, other := range s.scoped {
		if other.name == e.name {
			return "is overridden by " + other.scope
		}
	}
	has := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return !isEmpty(e.value[key]) })
	}
	switch mode := text(e.value, "default_tools_approval_mode"); {
	case turnedOff(e.value):
		return "is turned off"
	case s.host.runsMCPack(e.value):
		return s.gatewayReason(e, d)
	case has("oauth", "auth", "oauth_resource", "scopes", "authProviderType"):
		return "signs in through " + s.client.Title() + " (OAuth)"
	case has("tools", "autoApprove", "alwaysAllow") || mode != "" && mode != "auto" && mode != "approve":
		return "has approval rules for its tools, which would no longer apply"
	case has("sandboxEnabled", "sandbox"):
		return "runs in " + s.client.Title() + "'s sandbox"
	}
	return ""
}

// gatewayReason says what an entry of d is that runs mcpack, and is not init's own.
func (s *surroundings) gatewayReason(e entry, d *document) string {
	if _, gateway := s.host.gatewayConfig(s.client, e.value); !gateway {
		return "runs behind mcpack already"
	}
	if o, lost := s.host.orphan(s.client, e.value, "the entry"); lost {
		return o.Message + "; " + o.Remedy
	}
	for _, other := range s.registrations(d) {
		if other.name != e.name {
			return fmt.Sprintf("runs mcpack, as %q does, so mcpack is registered twice; remove one of them", other.name)
		}
	}
	return "runs mcpack with settings of its own"
}

// shouldStay returns why a server is better left alone, unless the user knows otherwise.
func (s *surroundings) shouldStay(name string, server fields) string {
	for _, r := range s.rules {
		if r.concerns(s.client, name) {
			return fmt.Sprintf("has approval rules in %s, which would no longer apply", s.host.Short(r.file))
		}
	}
	switch address := text(server, "url"); {
	case address == "":
	case slices.Contains(s.logins, name):
		return "signs in through " + s.client.Title() + " (OAuth)"
	case !isLoopback(address) && !carriesKey(address, object(server, "headers")):
		return "is remote and has no key of its own, so " + s.client.Title() + " may hold its login (OAuth)"
	}
	return ""
}

// concerns reports whether the rule would stop matching the server's tools once they are behind mcpack.
func (r rule) concerns(c Client, server string) bool {
	if c == Cursor {
		return strings.HasPrefix(strings.TrimPrefix(strings.ToLower(r.pattern), "mcp("), strings.ToLower(server)+":")
	}
	separator := "__"
	if c == Gemini {
		separator = "_"
	}
	plain := strings.Map(func(r rune) rune {
		if r != '-' && !isWordRune(r) {
			return '_'
		}
		return r
	}, server)
	// A pattern may be a glob or, for a hook, a regular expression.
	for _, mention := range strings.Split(strings.ReplaceAll(r.pattern, ".*", "*"), "mcp"+separator)[1:] {
		mention, _, _ = strings.Cut(mention, "|")
		for _, name := range []string{server, plain, strings.ReplaceAll(plain, "-", "_")} {
			if rest, ok := strings.CutPrefix(mention, name); ok && (strings.HasPrefix(rest, separator) || wordLength(rest) == 0 && !strings.HasPrefix(rest, "-")) {
				return true
			}
		}
		// A rule for some tool of any server, or for some servers, still guards this one.
		if prefix, rest, wild := strings.Cut(mention, "*"); wild && !r.grants && strings.HasPrefix(plain, prefix) && prefix+strings.Trim(rest, "_*$") != "" {
			return true
		}
	}
	return false
}

func isLoopback(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	return u.Hostname() == "localhost" || ip.IsLoopback()
}

func carriesKey(address string, headers fields) bool {
	names := sortedKeys(headers)
	if u, err := url.Parse(address); err == nil {
		names = append(names, sortedKeys(u.Query())...)
	}
	return slices.ContainsFunc(names, soundsLikeKey)
}

// summary says what a server is. Arguments, values and most of a URL may be secret, so it has none of them.
func summary(server fields) string {
	what := "a remote server"
	if u, err := url.Parse(text(server, "url")); err == nil && u.Host != "" {
		what = u.Scheme + "://" + u.Host
	} else if command := text(server, "command"); command != "" {
		what = program(command)
		if strings.ContainsAny(what, " =$") {
			what = "a local program"
		}
	}
	if names := append(sortedKeys(object(server, "env")), sortedKeys(object(server, "headers"))...); len(names) > 0 {
		what += ", with " + strings.Join(names, ", ")
	}
	return what
}

// program returns the last part of a path of any system.
func program(command string) string { return command[strings.LastIndexAny(command, `/\`)+1:] }
