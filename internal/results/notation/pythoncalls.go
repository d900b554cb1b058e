package notation

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

func (p *python) word() string {
	start := p.pos
	for p.atOneOf("0123456789.-+_") || p.pos < len(p.text) && 'a' <= p.text[p.pos]|0x20 && p.text[p.pos]|0x20 <= 'z' {
		p.pos++
	}
	return p.text[start:p.pos]
}

// named reads a constant, a number, bytes or a call.
func (p *python) named(depth int) bool {
	start := p.pos
	switch word := p.word(); {
	case word == "":
		return false
	case word == "True", word == "False":
		p.write(strings.ToLower(word))
	case word == "None":
		p.write("null")
	case word[0] <= '9', word == "nan", word == "inf":
		p.number(word)
	case word == "b" && p.atOneOf(`'"`):
		_, ok := p.literal()
		p.quote(p.text[start:p.pos])
		return ok
	case p.atOneOf("("):
		return p.call(word, depth+1)
	case strings.HasPrefix(word, "datetime."), word == "UTC":
		p.quote(word)
	default:
		return false
	}
	return true
}

// call reads what database drivers put in rows. Row(id=1) is an object, a date
// is ISO text, a wrapper is what it wraps, and any other call stays as it is written.
func (p *python) call(name string, depth int) bool {
	opening, start, keywords, positional := len(p.out), p.pos, 0, 0
	p.write("{")
	ok := p.items(")", func() bool {
		argument := p.pos
		if key := p.word(); key != "" && p.take("=") {
			keywords++
			p.quote(key)
			p.write(":")
		} else {
			positional++
			p.pos = argument
		}
		return p.value(depth)
	})
	if !ok || positional == 0 && keywords > 0 {
		p.write("}")
		return ok
	}
	inner, source := p.cut(opening)[1:], p.text[start:p.pos]
	single := positional == 1 && keywords == 0
	switch short := name[strings.LastIndexByte(name, '.')+1:]; {
	case single && short == "Decimal":
		p.number(strings.Trim(inner, `"`))
	case single && (isWrapper(name, short) || inner[0] == '{'):
		p.write(inner)
	default:
		if iso, ok := isoTime(short, source[1:len(source)-1]); ok {
			p.quote(iso)
		} else {
			p.quote(name + source)
		}
	}
	return true
}

func isWrapper(name, short string) bool {
	return strings.HasPrefix(name, "np.") || slices.Contains([]string{"UUID", "ObjectId", "Timestamp", "PosixPath", "WindowsPath", "IPv4Address", "IPv6Address"}, short)
}

// isoTime spells the arguments of a date, time or datetime that has no zone, or is in UTC.
func isoTime(kind, arguments string) (string, bool) {
	arguments, zone, zoned := strings.Cut(arguments, ", tzinfo=")
	if !slices.Contains([]string{"date", "time", "datetime"}, kind) || zoned && !isUTC(zone) {
		return "", false
	}
	var fields [7]int // from the year to the microsecond
	rest := fields[:]
	if kind == "time" {
		rest = fields[3:]
	}
	for field := range strings.SplitSeq(arguments, ", ") {
		n, err := strconv.Atoi(field)
		if err != nil || len(rest) == 0 {
			return "", false
		}
		rest[0], rest = n, rest[1:]
	}
	date := fmt.Sprintf("%04d-%02d-%02d", fields[0], fields[1], fields[2])
	clock := strings.TrimSuffix(fmt.Sprintf("%02d:%02d:%02d.%06d", fields[3], fields[4], fields[5], fields[6]), ".000000")
	if zoned {
		clock += "Z"
	}
	switch kind {
	case "date":
		return date, true
	case "time":
		return clock, true
	}
	return date + "T" + clock, true
}

func isUTC(zone string) bool {
	return slices.Contains([]string{"datetime.timezone.utc", "datetime.UTC", "<UTC>", "tzutc()", "TzInfo(UTC)",
		"zoneinfo.ZoneInfo(key='UTC')", "zoneinfo.ZoneInfo(key='Etc/UTC')"}, zone)
}
