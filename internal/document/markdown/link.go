package markdown

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/document/dom"
)

// minImage is the side, in pixels, up to which an image is an icon or a tracking pixel.
const minImage = 48

// link writes what write produces as the text of anchor n. Of a link around
// several blocks, such as a card, only the first block becomes a link.
func (w *writer) link(n dom.ID, write func()) {
	var target string
	if n != dom.Root && !w.inLink && !w.opts.NoLinks && w.hasText(n) {
		target = w.target(w.Attr(n, "href"))
	}
	if target == "" {
		write()
		return
	}
	w.inLink = true
	w.span("[", "]("+target+")", write)
	w.inLink = false
}

// target returns href as an absolute address that is safe between parentheses,
// or "" if it leads nowhere that a reader could follow.
func (w *writer) target(href string) string {
	href = strings.TrimSpace(href)
	if href == "" || href[0] == '#' {
		return ""
	}
	if _, encoded, ok := strings.Cut(href, protectedPath); ok {
		address := unprotect(strings.TrimPrefix(encoded, "#"))
		if address == "" {
			return ""
		}
		return escapeTarget("mailto:" + address)
	}
	if strings.ContainsAny(href, "\t\r\n") {
		href = strings.NewReplacer("\t", "", "\r", "", "\n", "").Replace(href)
	}
	if !strings.HasPrefix(href, "https://") && !strings.HasPrefix(href, "http://") {
		u, err := url.Parse(href)
		if err != nil {
			// Browsers accept a percent sign that starts no escape.
			if u, err = url.Parse(strings.ReplaceAll(href, "%", "%25")); err != nil {
				return ""
			}
		}
		switch u.Scheme {
		case "javascript", "vbscript", "data", "blob", "about":
			return ""
		}
		if w.opts.BaseURL != nil {
			href = w.opts.BaseURL.ResolveReference(u).String()
		}
	}
	return escapeTarget(withoutTracking(href))
}

func withoutTracking(href string) string {
	rest, fragment, hasFragment := strings.Cut(href, "#")
	address, query, ok := strings.Cut(rest, "?")
	if !ok {
		return href
	}
	if kept := slices.DeleteFunc(strings.Split(query, "&"), isTracking); len(kept) > 0 {
		address += "?" + strings.Join(kept, "&")
	}
	if hasFragment {
		address += "#" + fragment
	}
	return address
}

func isTracking(parameter string) bool {
	name, _, _ := strings.Cut(strings.ToLower(parameter), "=")
	switch name {
	case "fbclid", "gclid", "gclsrc", "dclid", "gbraid", "wbraid", "msclkid", "yclid", "twclid", "ttclid", "igshid", "srsltid",
		"mc_cid", "mc_eid", "mkt_tok", "_ga", "_gl", "_hsenc", "_hsmi", "__hstc", "__hssc", "__hsfp", "hsctatracking",
		"ref_src", "li_fat_id", "vero_id", "gad_source":
		return true
	}
	return strings.HasPrefix(name, "utm_") || strings.HasPrefix(name, "mtm_")
}

func escapeTarget(href string) string {
	const hex = "0123456789ABCDEF"
	unsafe := " <>\\|`\""
	if open, closing := strings.IndexByte(href, '('), strings.IndexByte(href, ')'); open > closing ||
		strings.Count(href, "(") != 1 || strings.Count(href, ")") != 1 {
		unsafe = " <>\\|`\"()"
	}
	var b []byte
	for i := range len(href) {
		if c := href[i]; c < ' ' || !isAlnum(c) && strings.IndexByte(unsafe, c) >= 0 {
			b = append(b, '%', hex[c>>4], hex[c&15])
		} else {
			b = append(b, c)
		}
	}
	return string(b)
}

// image writes an image that says something: one with a description, and larger than an icon.
func (w *writer) image(n dom.ID) {
	alt := strings.Join(strings.Fields(w.Attr(n, "alt")), " ")
	if alt == "" {
		return
	}
	class := strings.ToLower(w.Attr(n, "class"))
	decorative := w.isDecorative(n, class, alt)
	// An emoji is part of its sentence, and an icon alone in a cell is the cell's value.
	if str.ContainsAny(class, "emoji", "smil") || decorative && w.flat == inCell && len(w.line) == 0 && w.TextSize(w.Parent(n)) == 0 {
		w.text(alt)
		return
	}
	if decorative || w.inLink || w.flat == inHeading {
		return
	}
	var target string
	if !w.opts.NoLinks {
		target = w.imageTarget(n)
	}
	w.literal("![")
	w.inLink = true
	w.text(alt)
	w.inLink = false
	w.line = append(w.line, "]("+target+")"...)
}

// imageTarget returns the address of image n. Those for a script to load come first, since src then holds a placeholder.
func (w *writer) imageTarget(n dom.ID) string {
	const maxSources = 16
	holders := []dom.ID{n}
	for c := n - 1; c > max(w.Parent(n), n-maxSources); c-- {
		if w.Tag(c) == atom.Source {
			holders = append(holders, c)
		}
	}
	for _, holder := range holders {
		for _, name := range [...]string{"data-src", "data-lazy-src", "data-original", "data-srcset", "data-lazy-srcset", "src", "srcset"} {
			address := w.Attr(holder, name)
			if strings.HasSuffix(name, "srcset") {
				address = largestSource(address)
			}
			if name == "src" && w.Attr(holder, "srcset") != "" && dom.HasWord(address, "blank", "placeholder", "spacer", "pixel", "transparent") {
				continue
			}
			if target := w.target(address); target != "" {
				return target
			}
		}
	}
	return ""
}

// largestSource picks from a srcset. An address may hold commas, but no spaces.
func largestSource(srcset string) string {
	var best string
	largest := -1.0
	for {
		srcset = strings.TrimLeft(srcset, ", \t\r\n")
		if srcset == "" {
			return best
		}
		end := strings.IndexAny(srcset, " \t\r\n")
		if end < 0 {
			end = len(srcset)
		}
		address, descriptor := srcset[:end], ""
		srcset = srcset[end:]
		if !strings.HasSuffix(address, ",") {
			descriptor, srcset, _ = strings.Cut(srcset, ",")
		}
		size, _ := strconv.ParseFloat(strings.Trim(descriptor, "wx \t\r\n"), 64)
		if size > largest {
			best, largest = strings.TrimRight(address, ","), size
		}
	}
}

func (w *writer) isDecorative(n dom.ID, class, alt string) bool {
	for _, side := range []string{"width", "height"} {
		if px, err := strconv.Atoi(strings.TrimSuffix(w.Attr(n, side), "px")); err == nil && px <= minImage {
			return true
		}
	}
	if role := w.Attr(n, "role"); role == "presentation" || role == "none" || w.Attr(n, "aria-hidden") == "true" {
		return true
	}
	if !strings.ContainsFunc(alt, unicode.IsLetter) {
		return true
	}
	alt = strings.ToLower(alt)
	switch alt {
	case "image", "img", "photo", "picture", "thumbnail", "icon", "logo", "avatar", "spacer", "banner":
		return true
	}
	for _, suffix := range []string{" icon", " logo", " avatar", ".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp"} {
		if strings.HasSuffix(alt, suffix) {
			return true
		}
	}
	return str.ContainsAny(class, "icon", "avatar", "logo", "spinner") || w.Tag(w.Parent(n)) == atom.Button
}
