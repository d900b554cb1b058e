package site

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// robots is what a site's robots.txt asks of mcpack, by RFC 9309.
type robots struct {
	rules    []robotRule
	delay    time.Duration
	sitemaps []string
}

type robotRule struct {
	pattern string
	allow   bool
}

func parseRobots(text string) robots {
	const maxBytes, maxDelay = 512 << 10, 3600
	groups := map[string]*robots{}
	var current []*robots
	var sitemaps []string
	naming := false // whether the last line named an agent
	for line := range strings.Lines(text[:min(len(text), maxBytes)]) {
		line, _, _ = strings.Cut(line, "#")
		key, value, _ := strings.Cut(line, ":")
		key, value = strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
		switch key {
		case "sitemap":
			sitemaps = append(sitemaps, value)
		case "user-agent":
			if !naming {
				current = nil
			}
			agent, _, _ := strings.Cut(strings.ToLower(value), "/")
			if groups[agent] == nil {
				groups[agent] = &robots{}
			}
			if (agent == "*" || agent == "mcpack") && !slices.Contains(current, groups[agent]) {
				current = append(current, groups[agent])
			}
			naming = true
		case "allow", "disallow", "crawl-delay":
			naming = false
			for _, group := range current {
				if seconds, err := strconv.ParseFloat(value, 64); key == "crawl-delay" && err == nil && seconds > 0 {
					group.delay = time.Duration(min(seconds, maxDelay) * float64(time.Second))
				} else if key != "crawl-delay" && value != "" {
					group.rules = append(group.rules, robotRule{unescaped(value), key == "allow"})
				}
			}
		}
	}
	for _, agent := range []string{"mcpack", "*"} {
		if group := groups[agent]; group != nil {
			return robots{group.rules, group.delay, sitemaps}
		}
	}
	return robots{sitemaps: sitemaps}
}

func unescaped(address string) string {
	if plain, err := url.PathUnescape(address); err == nil {
		return plain
	}
	return address
}

// allows follows the longest rule that matches, and on a tie the one that allows.
func (r robots) allows(u *url.URL) bool {
	best, address := robotRule{allow: true}, unescaped(u.RequestURI())
	for _, rule := range r.rules {
		wins := len(rule.pattern) > len(best.pattern) || len(rule.pattern) == len(best.pattern) && rule.allow
		if wins && rule.matches(address) {
			best = rule
		}
	}
	return best.allow
}

func (r robotRule) matches(address string) bool {
	pattern, anchored := strings.CutSuffix(r.pattern, "$")
	pieces := strings.Split(pattern, "*")
	rest, found := strings.CutPrefix(address, pieces[0])
	for i, piece := range pieces[1:] {
		if anchored && i == len(pieces)-2 {
			return found && strings.HasSuffix(rest, piece)
		}
		if found {
			_, rest, found = strings.Cut(rest, piece)
		}
	}
	return found && (!anchored || rest == "")
}
