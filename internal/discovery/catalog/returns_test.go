package catalog

import "testing"

func TestReturns(t *testing.T) {
	for schema, want := range map[string]string{
		`"properties":{"id":{"type":"string"},"tags":{"type":"array","items":{"enum":["a","b"]}}},"required":["id"]`:                    `{id: string, tags?: ("a"|"b")[]}`,
		`"properties":{"top":{"$ref":"#/$defs/Node"}},"$defs":{"Node":{"type":"object","properties":{"next":{"$ref":"#/$defs/Node"}}}}`: `{top?: {next?: object}}`,
		`"$ref":"#/$defs/A","$defs":{"A":{"$ref":"#/$defs/A"}}`:                                                                         `A`,
	} {
		tool, err := Parse([]byte(`{"name":"t","outputSchema":{"type":"object",` + schema + `}}`))
		if err != nil || !tool.DeclaresOutput() || tool.Returns() != want {
			t.Errorf("%s gives %q, %v", schema, tool.Returns(), err)
		}
	}
}

func TestAShapeHoldsNoData(t *testing.T) {
	for value, want := range map[string]string{
		`"secret"`: "string",
		`[]`:       "any[]",
		`[{"id":1,"note":null},{"id":2,"note":"secret","late":true}]`: "({id: number, note: null|string, late?: boolean})[]",
		`{"ann@example.com":1,"bob@example.com":2}`:                   "Record<string, number>",
		`{"U012345":{"n":1}}`:                                         "Record<string, {n: number}>",
		`{"ann":{"n":1},"bob":{"n":2},"eve":{"n":3}}`:                 "Record<string, {n: number}>",
		`[[[[[[[["deep"]]]]]]]]`:                                      "any[][][][][]",
	} {
		if got := ShapeOf([]byte(value)); got != want {
			t.Errorf("%s gives %s, want %s", value, got, want)
		}
	}
}
