package office

import (
	"strings"
	"sync"
	"unicode/utf8"
)

// symbolArea is where Office puts the characters of a font that has no Unicode ones.
const symbolArea = 0xF000

// symbolFont holds the Symbol font from its code 0x20 on.
var symbolFont = sync.OnceValue(func() []rune {
	return []rune(" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼" +
		strings.Repeat("\ufffd", 0xA0-0x7F) +
		"€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑")
})

// inFont returns what text shows in a font. In Symbol, "5 mg" reads "5 μγ".
func inFont(text, font string) string {
	if font != "Symbol" && !strings.HasPrefix(font, "Wingdings") && font != "Webdings" {
		return text
	}
	return strings.Map(func(r rune) rune {
		code := r
		if r&^0xFF == symbolArea {
			code -= symbolArea
		}
		switch {
		case code <= ' ' || code > 0xFF:
			return code
		case font == "Symbol" && int(code-' ') < len(symbolFont()):
			return symbolFont()[code-' ']
		}
		return dingbat(code, font)
	}, text)
}

// dingbat knows those that carry meaning: ticks, boxes, arrows and faces.
func dingbat(code rune, font string) rune {
	var pairs string
	switch font {
	case "Wingdings":
		pairs = "û✗ü✓ý☒þ☑x☒o☐p☐q☐r☐¨☐l●m○n■§▪¡○·•Ø➢v❖«★J☺K😐L☹C👍D👎(☎*✉ß←à→á↑â↓ç←è→é↑ê↓ï⇦ð⇨ó⇔"
	case "Wingdings 2":
		pairs = "O✗P✓Q☒R☑S☒T☒£☐"
	case "Webdings":
		pairs = "a✓r✗"
	}
	for list := []rune(pairs); len(list) > 1; list = list[2:] {
		if list[0] == code {
			return list[1]
		}
	}
	return utf8.RuneError
}
