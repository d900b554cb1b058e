package markdown

import (
	"strings"

	"github.com/mcpack-dev/mcpack/internal/document/dom"
)

// tabReach is how many levels above a tab its panel's ancestor may be, when no id ties them.
const tabReach = 5

// tabSets collects tabs and panels in document order, so that each panel can be written under its name.
type tabSets struct {
	parts                    []tabPart
	labelHolder, panelHolder dom.ID // for tab sets made of radio buttons, which have no roles
}

type tabPart struct {
	node  dom.ID
	panel bool
}

func (s *tabSets) add(n dom.ID, panel bool) { s.parts = append(s.parts, tabPart{n, panel}) }

func (s *tabSets) addHolder(n dom.ID, panels bool) {
	switch last := len(s.parts) - 1; {
	case !panels:
		s.labelHolder = n
	case last >= 0 && !s.parts[last].panel:
		s.panelHolder = n
	}
}

func (s *tabSets) holdsLabels(n dom.ID) bool { return n != dom.Root && n == s.labelHolder }

func (s *tabSets) holdsPanels(n dom.ID) bool { return n != dom.Root && n == s.panelHolder }

// pair returns the tab of each panel, and omits those tabs from where they stood.
func (s *tabSets) pair(d *Document) map[dom.ID]dom.ID {
	if len(s.parts) == 0 {
		return nil
	}
	labels := map[dom.ID]dom.ID{}
	byID := map[string]dom.ID{} // by a tab's own id, and by that of its panel
	var rows [][]dom.ID         // the tabs that await a panel; sets nest, so the innermost is last
	for i, part := range s.parts {
		n := part.node
		if !part.panel {
			for _, id := range []string{d.Attr(n, "id"), d.Attr(n, "aria-controls"), strings.TrimPrefix(d.Attr(n, "href"), "#")} {
				byID[id] = n
			}
			delete(byID, "")
			if i == 0 || s.parts[i-1].panel {
				rows = append(rows, nil)
			}
			rows[len(rows)-1] = append(rows[len(rows)-1], n)
			continue
		}
		tab := max(byID[d.Attr(n, "id")], byID[d.Attr(n, "aria-labelledby")])
		for tab == dom.Root && len(rows) > 0 {
			row := &rows[len(rows)-1]
			if len(*row) == 0 {
				rows = rows[:len(rows)-1]
				continue
			}
			if next := (*row)[0]; d.Role(next) != Omitted && d.isNear(next, n) {
				tab = next
			}
			*row = (*row)[1:]
		}
		if tab != dom.Root && d.Role(tab) != Omitted && !d.Contains(tab, n) && d.TextSize(n) > 0 {
			labels[n] = tab
			d.Omit(tab)
		}
	}
	return labels
}

func (d *Document) isNear(tab, panel dom.ID) bool {
	for range tabReach {
		tab = d.Parent(tab)
	}
	return d.Contains(tab, panel)
}
