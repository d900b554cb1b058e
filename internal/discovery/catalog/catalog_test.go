package catalog

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
)

func parse(t testing.TB, def string) *Tool {
	t.Helper()
	tool, err := Parse(rawjson.Compact([]byte(def)))
	if err != nil {
		t.Fatal(err)
	}
	return tool
}

func named(t testing.TB, server, name string) *Tool {
	tool := parse(t, `{"name":`+string(rawjson.Quote(name))+`,"inputSchema":{"type":"object"}}`)
	tool.Server, tool.Name = server, server+"__"+name
	return tool
}

func TestSchemaLosesOnlyWhatMeansNothing(t *testing.T) {
	tool := parse(t, `{"name":"pay", "title":"Pay", "description":" Pay <now>.\n", "icons":[{}], "outputSchema":{"type":"object"}, "x-cost":1,
		"annotations":{"title":"Pay","readOnlyHint":false,"destructiveHint":true,"openWorldHint":true},
		"inputSchema":{"$schema":"x","type":"object","properties":{"z":{"maximum":9007199254740993},"$schema":{"$ref":"#/$defs/a~1b/properties/x"}},
		"$defs":{"a/b":{"items":{"$ref":"#/$defs/deep"}},"deep":{"$ref":"#/$defs/deep"},"unused":{"$ref":"#/$defs/too"},"too":{}}}}`)
	want := `{"name":"pay","description":"Pay <now>.","x-cost":1,"inputSchema":{"type":"object","properties":{"z":{"maximum":9007199254740993},` +
		`"$schema":{"$ref":"#/$defs/a~1b/properties/x"}},"$defs":{"a/b":{"items":{"$ref":"#/$defs/deep"}},"deep":{"$ref":"#/$defs/deep"}}},` +
		`"annotations":{"readOnlyHint":false,"destructiveHint":true}}`
	if got := string(tool.Schema()); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	anchored := parse(t, `{"name":"a","inputSchema":{"type":"object","properties":{"p":{"$ref":"#here"}},"$defs":{"d":{"$anchor":"here"}}}}`)
	if !strings.Contains(string(anchored.Schema()), "$anchor") {
		t.Error("a definition that is reached by its anchor was dropped")
	}
}

func TestBadSchemasAreRepaired(t *testing.T) {
	for schema, want := range map[string]string{
		`null`:                    `{"type":"object"}`,
		`"text"`:                  `{"type":"object"}`,
		`{"type":"array"}`:        `{"type":"object"}`,
		`{"properties":{"a":{}}}`: `{"properties":{"a":{}},"type":"object"}`,
		`{"type":"object","properties":[],"required":true}`: `{"type":"object"}`,
	} {
		if tool := parse(t, `{"name":"a","inputSchema":`+schema+`}`); string(tool.InputSchema()) != want || tool.Fault == "" {
			t.Errorf("%s became %s with fault %q, want %s", schema, tool.InputSchema(), tool.Fault, want)
		}
	}
	for _, def := range []string{`7`, `{}`, `{"name":3}`} {
		if _, err := Parse(json.RawMessage(def)); err == nil {
			t.Errorf("Parse(%s) succeeded", def)
		}
	}
}

func TestSignatureSummaryAndMissing(t *testing.T) {
	tool := parse(t, `{"name":"get_invoice","description":"Get an\ninvoice. Use it often.","inputSchema":{"type":"object","required":["id","page"],"properties":{
		"expand":{"type":"array","items":{"type":"string"}},"id":{"type":"string"},"page":{"type":"integer","default":1},
		"state":{"enum":["open","paid"]},"note":{"type":["string","null"]},"to":{"$ref":"#/$defs/Address"},"x":true}}}`)
	if got, want := tool.Signature(), `get_invoice(id: string, page: integer, expand?: string[], state?: "open"|"paid", note?: string|null, to?: Address, x?: any)`; got != want {
		t.Errorf("signature = %s\nwant        %s", got, want)
	}
	if got := tool.Summary(); got != "Get an invoice." {
		t.Errorf("summary = %q", got)
	}
	if got := tool.Missing(nil); !slices.Equal(got, []string{"id"}) {
		t.Errorf("missing = %v, want id alone", got)
	}
}

func TestListedNamesAreSafeDistinctAndCallable(t *testing.T) {
	long := strings.Repeat("x", 60)
	s := New([]*Tool{named(t, "s", "a.b"), named(t, "s", "a_b"), named(t, "s", "a b"), named(t, "s", long+"1"), named(t, "s", long+"2"), named(t, "s", "é"), named(t, "s", "c.d")})
	safe, seen := regexp.MustCompile(`^[A-Za-z0-9_-]{1,50}$`), map[string]bool{}
	for doc, tool := range s.Tools {
		name := s.ListedName(doc)
		if !safe.MatchString(name) || seen[name] || s.Lookup(name) != tool || s.Lookup(tool.Name) != tool {
			t.Errorf("%q is listed as %q", tool.Name, name)
		}
		seen[name] = true
	}
	if !seen["s__a_b"] || !seen["s__c_d"] {
		t.Errorf("names that needed no hash got one: %v", seen)
	}
}

func TestBareNames(t *testing.T) {
	s := New([]*Tool{named(t, "a", "find"), named(t, "b", "find"), named(t, "b", "only")})
	if s.Lookup("find") != nil || s.Lookup("only") == nil {
		t.Error("a bare name must resolve exactly when one tool has it")
	}
	if got := s.Filter(func(t *Tool) bool { return t.Server == "a" }).Lookup("find"); got == nil || got.Name != "a__find" {
		t.Errorf("within a's tools, find is %v", got)
	}
	if got := s.Named(" `FIND` "); !slices.Equal(got, []int{0, 1}) {
		t.Errorf("Named = %v", got)
	}
}

func TestBaselineIsTheLengthOfTheList(t *testing.T) {
	defs := []string{`{"name":"é","inputSchema":{"type":"object"}}`, `{"name":"b","inputSchema":{"type":"object"}}`}
	builtin := parse(t, `{"name":"pack"}`)
	builtin.Builtin = true
	tools, chars := New([]*Tool{parse(t, defs[0]), parse(t, defs[1]), builtin}).Baseline()
	if want := len([]rune("[" + strings.Join(defs, ",") + "]")); tools != 2 || chars != want {
		t.Errorf("Baseline() = %d, %d; want 2, %d", tools, chars, want)
	}
}
