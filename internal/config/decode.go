package config

import (
	"bytes"
	"fmt"
	"iter"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tailscale/hujson"

	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

var (
	durationType = reflect.TypeFor[time.Duration]()
	ignoredType  = reflect.TypeFor[Ignored]()
)

// A decoder fills a Config from the syntax tree. encoding/json cannot say
// which line a bad value is on, nor warn of a key and carry on.
type decoder struct {
	file     string
	data     []byte
	lines    map[string]int // where each key is, for later checks
	warnings []string
	written  outline
}

func newDecoder(file string, data []byte) *decoder {
	return &decoder{file: file, data: data, lines: map[string]int{}, written: outline{}}
}

// at describes a fault with its file, line and key.
func (d *decoder) at(key, format string, args ...any) string {
	place := fmt.Sprintf("%s:%d: ", d.file, max(d.lines[key], 1))
	if key != "" {
		place += key + ": "
	}
	return place + fmt.Sprintf(format, args...)
}

func (d *decoder) errorf(key, format string, args ...any) error {
	return fmt.Errorf("%s", d.at(key, format, args...))
}

func (d *decoder) warnf(key, format string, args ...any) {
	d.warnings = append(d.warnings, d.at(key, format, args...))
}

func (d *decoder) note(key string, v hujson.Value) {
	if d.data == nil { // a trial, which reports no place
		return
	}
	d.lines[key] = 1 + bytes.Count(d.data[:v.StartOffset], []byte("\n"))
}

func (d *decoder) decode(key string, v hujson.Value, out reflect.Value, tag reflect.StructTag) error {
	d.note(key, v)
	literal, _ := v.Value.(hujson.Literal)
	switch {
	case v.Value.Kind() == 'n' || out.Type() == ignoredType:
		return nil
	case out.Type() == durationType:
		return d.duration(key, literal, out, tag)
	}
	switch out.Kind() {
	case reflect.Pointer:
		out.Set(reflect.New(out.Type().Elem()))
		return d.decode(key, v, out.Elem(), tag)
	case reflect.Struct, reflect.Map:
		return d.object(key, v, out, tag)
	case reflect.Slice:
		return d.array(key, v, out, tag)
	case reflect.Bool:
		if kind := v.Value.Kind(); kind != 't' && kind != 'f' {
			return d.errorf(key, "want true or false, without quotes")
		}
		out.SetBool(literal.Bool())
	case reflect.Int:
		least, _ := strconv.Atoi(tag.Get("min"))
		n := literal.Float()
		if v.Value.Kind() != '0' || n != math.Trunc(n) || n < float64(least) || n > math.MaxInt32 {
			return d.errorf(key, "want a whole number, %d or more, without quotes", least)
		}
		out.SetInt(int64(n))
	default:
		return d.text(key, literal, out, tag)
	}
	return nil
}

func (d *decoder) text(key string, literal hujson.Literal, out reflect.Value, tag reflect.StructTag) error {
	if literal == nil || literal.Kind() != '"' && tag.Get("bare") == "" {
		return d.errorf(key, "want a string in double quotes")
	}
	value := literal.String()
	if enum := strings.Split(tag.Get("enum"), ","); enum[0] != "" && !slices.Contains(enum, value) {
		return d.errorf(key, "%q is not one of %s", value, strings.Join(enum, ", "))
	}
	out.SetString(value)
	return nil
}

func (d *decoder) duration(key string, literal hujson.Literal, out reflect.Value, tag reflect.StructTag) error {
	text := literal.String()
	if literal.Kind() == '0' && tag.Get("loose") != "" && literal.Float() > 0 {
		// Clients give a bare number: Gemini CLI in milliseconds, Cline in seconds.
		if text += "s"; literal.Float() >= 1000 {
			text = literal.String() + "ms"
		}
		d.warnf(key, "has no unit and is read as %q; write that to be sure", text)
	}
	value, err := parseDuration(text)
	switch {
	case err != nil || value < 0:
		return d.errorf(key, `want a duration with its unit, such as "30s", "5m", "2h" or "7d"`)
	case value == 0 && tag.Get("min") != "":
		return d.errorf(key, "must be longer than zero")
	}
	out.SetInt(int64(value))
	return nil
}

func parseDuration(text string) (time.Duration, error) {
	text = strings.ReplaceAll(text, " ", "")
	if days, ok := strings.CutSuffix(text, "d"); ok {
		hours, err := time.ParseDuration(days + "h")
		return 24 * min(hours, math.MaxInt64/24), err
	}
	return time.ParseDuration(text)
}

func (d *decoder) array(key string, v hujson.Value, out reflect.Value, tag reflect.StructTag) error {
	array, ok := v.Value.(*hujson.Array)
	if !ok {
		return d.errorf(key, "want a list in [ ]")
	}
	out.Set(reflect.MakeSlice(out.Type(), len(array.Elements), len(array.Elements)))
	for i, element := range array.Elements {
		if err := d.decode(fmt.Sprintf("%s[%d]", key, i), element, out.Index(i), tag); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) object(key string, v hujson.Value, out reflect.Value, tag reflect.StructTag) error {
	object, ok := v.Value.(*hujson.Object)
	if !ok {
		return d.errorf(key, "want an object in { }")
	}
	if out.Kind() == reflect.Map {
		out.Set(reflect.MakeMap(out.Type()))
	}
	seen := map[string]bool{}
	for _, m := range object.Members {
		name := m.Name.Value.(hujson.Literal).String()
		child := strings.TrimPrefix(key+"."+name, ".")
		d.note(child, m.Name)
		if seen[name] && d.written[child].guard {
			return d.errorf(child, "is given twice, and one would be lost; join the two")
		} else if seen[name] {
			d.warnf(child, "is given twice; the later one counts")
		}
		seen[name] = true
		if err := d.member(child, name, m.Value, out, tag); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) member(key, name string, v hujson.Value, out reflect.Value, tag reflect.StructTag) error {
	if out.Kind() == reflect.Map {
		d.written[key] = mention{name: name, value: valueOf(v), server: out.Type().Elem() == reflect.TypeFor[Server]()}
		element := reflect.New(out.Type().Elem()).Elem()
		err := d.decode(key, v, element, tag)
		out.SetMapIndex(reflect.ValueOf(name), element)
		return err
	}
	var known []string
	for field := range keysOf(out.Type()) {
		if field.Tag.Get("json") == name {
			d.written[key] = mention{name: name, value: valueOf(v), guard: isGuard(field)}
			return d.decode(key, v, out.FieldByIndex(field.Index), field.Tag)
		}
		known = append(known, field.Tag.Get("json"))
	}
	d.written[key] = mention{name: name, unknown: true}
	if err := d.checkUnknown(key, name, v, out.Type()); err != nil {
		return err
	}
	if nearest := rank.Nearest(name, known); nearest != "" {
		d.warnf(key, "unknown key, ignored; did you mean %q?", nearest)
	} else {
		d.warnf(key, "unknown key, ignored")
	}
	return nil
}

// keysOf returns the fields of a struct that the file can set.
func keysOf(t reflect.Type) iter.Seq[reflect.StructField] {
	return func(yield func(reflect.StructField) bool) {
		for field := range t.Fields() {
			if field.IsExported() && field.Tag.Get("json") != "-" && !yield(field) {
				return
			}
		}
	}
}
