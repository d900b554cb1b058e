package config

import (
	"cmp"
	"reflect"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

func isGuard(field reflect.StructField) bool { return field.Tag.Get("guard") != "" }

// checkUnknown refuses an unknown key of an object of type owner if it was likely
// meant to guard access. Others are only warned of, since clients' files have many.
func (d *decoder) checkUnknown(key, name string, v hujson.Value, owner reflect.Type) error {
	var meant []string
	for field := range keysOf(owner) {
		if isGuard(field) && misspells(name, v, field) {
			meant = append(meant, field.Tag.Get("json"))
		}
	}
	if len(meant) > 0 {
		return d.errorf(key, "unknown key, too like %q to be ignored, since that guards access; correct or remove it", cmp.Or(rank.Nearest(name, meant), meant[0]))
	}
	if name == "roles" || name == "confirm" {
		return d.misplaced(key, name)
	}
	return d.checkPlace(key, name, v)
}

// misspells reports whether name is one slip away from field's, or is further
// away and has a value that would do for it. "author" and "config" are neither.
func misspells(name string, v hujson.Value, field reflect.StructField) bool {
	typed, want := strings.ToLower(name), strings.ToLower(field.Tag.Get("json"))
	if oneSlipApart(strings.Trim(typed, " _-/#"), want) {
		return true
	}
	alike := strings.HasPrefix(typed, want) || rank.Nearest(typed, []string{want}) != ""
	return alike && fits(v, field.Type)
}

// oneSlipApart allows for a letter that is added, lost, changed or swapped with the next.
func oneSlipApart(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a) <= 1 && len(b) <= 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}

// fits reports whether v says something, and reads as a t without a fault.
func fits(v hujson.Value, t reflect.Type) bool {
	trial := newDecoder("", nil)
	return valueOf(v) == filled && trial.decode("", v, reflect.New(t).Elem(), "") == nil && len(trial.warnings) == 0
}

// checkPlace looks through an unknown key for a guard that belongs elsewhere.
func (d *decoder) checkPlace(key, name string, v hujson.Value) error {
	if place, t := placeOf(name); t != nil && fits(v, t) {
		return d.misplaced(key, place)
	}
	object, ok := v.Value.(*hujson.Object)
	if !ok {
		return nil
	}
	for _, m := range object.Members {
		inner := m.Name.Value.(hujson.Literal).String()
		d.lines[key+"."+inner] = d.lines[key] // counting lines for each key of a client's big file would be slow
		if err := d.checkPlace(key+"."+inner, inner, m.Value); err != nil {
			return err
		}
	}
	return nil
}

// placeOf returns the full key and the type of a guard whose name tells it from any client's setting.
func placeOf(name string) (string, reflect.Type) {
	switch name {
	case "roles":
		return name, reflect.TypeFor[map[string][]string]()
	case "confirm", "privateEnv":
		return name, reflect.TypeFor[[]string]()
	case "auth":
		return name, reflect.TypeFor[Auth]()
	case "tokens":
		return "auth.tokens", reflect.TypeFor[[]Token]()
	case "oidc":
		return "auth.oidc", reflect.TypeFor[OIDC]()
	case "roleClaim":
		return "auth.oidc.roleClaim", reflect.TypeFor[string]()
	case "roleMap":
		return "auth.oidc.roleMap", reflect.TypeFor[map[string]string]()
	case "tls":
		return "http.tls", reflect.TypeFor[TLS]()
	}
	return "", nil
}

func (d *decoder) misplaced(key, place string) error {
	if !strings.Contains(place, ".") {
		place = "the top level"
	}
	return d.errorf(key, "guards nothing here; move it to %s, or remove it", place)
}
