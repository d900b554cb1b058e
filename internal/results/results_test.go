package results_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/tokens"
	"github.com/mcpack-dev/mcpack/internal/results"
	"github.com/mcpack-dev/mcpack/internal/results/jsontree"
)

func TestDefinition(t *testing.T) {
	definition := results.Definition()
	if !json.Valid(definition) || len(definition) >= 480 {
		t.Errorf("the definition must be JSON of under 480 bytes, and has %d", len(definition))
	}
	golden(t, "definition", string(definition)+"\n")
}

func TestUntouched(t *testing.T) {
	text := sampleLog(300)
	tokens := tokens.Count(text)
	image := `{"type":"image","mimeType":"image/png","data":"` + strings.Repeat("QUJD", 50000) + `"}`
	for name, c := range map[string]struct {
		result string
		budget int
	}{
		"small":             {`{ "content": [ {"type":"text","text":"h\u0069"} ], "x": 1.0 }`, 8000},
		"exactly at budget": {textResult(text), tokens},
		"turned off":        {textResult(text), 0},
		"large image":       {`{"content":[` + image + `]}`, 100},
		"both just within":  {`{"content":[` + textBlock(text) + `],"structuredContent":` + sampleJSON(100) + `}`, tokens},
		"not an object":     {jsontree.Quote(text), 100},
		"odd content":       {`{"content":` + jsontree.Quote(text) + `}`, 100},
	} {
		f := newFixture(t, c.budget)
		if out := f.Shrink(t.Context(), f.call, json.RawMessage(c.result)); out.ID != "" || string(out.Result) != c.result {
			t.Errorf("%s: changed to %.200s", name, out.Result)
		}
	}
	newFixture(t, tokens-1).shrink(textResult(text))
}

func TestRareCharactersCountInFull(t *testing.T) {
	// Each of these costs about four tokens, far more than an estimate allows.
	newFixture(t, 1000).shrink(textResult(repeat(400, "", func(i int) string { return string(rune(0x20000 + 37*i)) })))
}

func TestEverythingElseSurvives(t *testing.T) {
	const (
		image = `{"type":"image","data":"QUJD","mimeType":"image/png","z":1.50}`
		novel = `{"type":"hologram","text":"as is","depth":9007199254740993}`
		blob  = `{"type":"resource","resource":{"uri":"a:b","blob":"QUJD"}}`
	)
	f := newFixture(t, 2000)
	v := f.shrink(`{"zeta":1e400,"_meta":{"b":1.0,"a":[2]},"content":[` + image + `,` + textBlock(sampleLog(900)) + `,` + novel + `,` + blob +
		`],"isError":true,"alpha":{"y":1,"x":2}}`)
	got := string(v.raw)
	if !strings.HasPrefix(got, `{"zeta":1e400,"_meta":{"b":1.0,"a":[2],"mcpack/result":{"id":"res_`) ||
		!strings.HasSuffix(got, image+`,`+novel+`,`+blob+`],"isError":true,"alpha":{"y":1,"x":2}}`) {
		t.Errorf("got %s", got)
	}
}

func TestStoreFailure(t *testing.T) {
	f := newFixture(t, 500)
	result := textResult(sampleLog(900))
	f.shrink(result)
	f.store.err = errors.New("dial tcp: secret-host refused")
	if out := f.Shrink(t.Context(), f.call, json.RawMessage(result)); out.ID != "" || string(out.Result) != result {
		t.Errorf("the original must go through; got %.200s", out.Result)
	}
	if v := f.read(`"offset":0`); !v.IsError || !strings.Contains(v.note(), "try again") || strings.Contains(v.note(), "secret") {
		t.Errorf("got %s", v.raw)
	}
}

func TestPreviews(t *testing.T) {
	for _, s := range samples {
		t.Run(s.name, func(t *testing.T) {
			f, text := newFixture(t, 8000), s.make(1000)
			v := f.shrink(textResult(text))
			if n := tokens.Count(v.note() + v.data()); n > 1500 {
				t.Errorf("the preview has %d tokens", n)
			}
			if got, want := v.Meta.Result.Tokens, tokens.Count(text); got < want*9/10 || got > want*11/10 {
				t.Errorf("tokens = %d, want about %d", got, want)
			}
			switch s.name {
			case "json", "log", "table":
				contains(t, v.data(), s.answer)
			case "prose":
				contains(t, v.data(), text[:1000], "## Part 9")
			case "html":
				contains(t, v.data(), "Pump manual", "## Part 1\n")
			}
		})
	}
}

// The golden files show what the model reads, at a budget that keeps them short.
func TestWording(t *testing.T) {
	for _, s := range samples[:4] {
		f := newFixture(t, 700)
		preview, matches, page := f.shrink(textResult(s.make(1000))), f.read(`"query":%q`, s.query), f.read(`"offset":0`)
		text := strings.Join([]string{preview.note(), preview.data(), matches.note(), matches.data(), page.note()}, "\n-----\n")
		text = regexp.MustCompile(`about \d+ tokens`).ReplaceAllString(text, "about N tokens")
		golden(t, s.name, strings.NewReplacer(f.id, "res_ID", "\r", "").Replace(text)+"\n")
	}
}

func TestSeveralTextBlocks(t *testing.T) {
	f := newFixture(t, 300)
	rows := repeat(200, ",", func(i int) string { return textBlock(fmt.Sprintf(`{"n":%d}`, i)) })
	v := f.shrink(`{"content":[` + textBlock("Found 200:") + `,` + rows + `]}`)
	if len(v.Content) != 2 || !json.Valid([]byte(v.sample())) {
		t.Errorf("got %s", v.raw)
	}
	want := "Found 200:\n" + repeat(200, "\n", func(i int) string { return fmt.Sprintf(`{"n":%d}`, i) })
	if got := strings.Join(f.pages(""), ""); got != want {
		t.Errorf("got %q", got)
	}
	contains(t, f.read(`"jq":"map(.n)|add"`).data(), "19900")
	contains(t, f.read(`"jq":"select(.n==7)"`).data(), `{"n":7}`)
}

func TestEmbeddedResources(t *testing.T) {
	resource := func(uri, text string) string {
		return fmt.Sprintf(`{"type":"resource","resource":{"uri":%q,"text":%s}}`, uri, jsontree.Quote(text))
	}
	f, file := newFixture(t, 1000), sampleJSON(500)
	v := f.shrink(`{"content":[` + textBlock("downloaded") + `,` + resource("repo://x/jobs.json", file) + `]}`)
	if !strings.HasPrefix(file, v.data()) || strings.Join(f.pages(""), "") != file {
		t.Errorf("an attached file must be paged verbatim; got %s", v.raw)
	}
	contains(t, v.Content[2].Text, "downloaded", "repo://x/jobs.json")

	f.shrink(`{"content":[` + resource("a:1", file) + `,` + resource("a:2", "second") + `]}`)
	if got := strings.Join(f.pages(""), ""); got != "[a:1]\n"+file+"\n[a:2]\nsecond" {
		t.Errorf("got %.100s", got)
	}
}

func TestStructuredContent(t *testing.T) {
	jobs, log := sampleJSON(1000), sampleLog(1000)
	with := func(text, structured string) string {
		return `{"content":[` + textBlock(text) + `],"structuredContent":` + structured + `}`
	}
	t.Run("alone", func(t *testing.T) {
		f := newFixture(t, 2000)
		contains(t, f.shrink(`{"structuredContent":`+jobs+`}`).data(), "evicted")
		if got := strings.Join(f.pages(""), ""); got != jobs {
			t.Errorf("got %.100s", got)
		}
	})
	t.Run("beside a short text", func(t *testing.T) {
		f := newFixture(t, 2000)
		v := f.shrink(with("1000 jobs ran", jobs))
		contains(t, string(v.raw), "evicted", "1000 jobs ran")
		contains(t, f.read(`"jq":".run"`).data(), "9007199254740993")
	})
	t.Run("short beside a long text", func(t *testing.T) {
		contains(t, newFixture(t, 2000).shrink(with(log, `{"exit": 3}`)).Content[2].Text, `{"exit":3}`)
	})
	t.Run("both long", func(t *testing.T) {
		f := newFixture(t, 2000)
		contains(t, f.shrink(with(log, jobs)).note(), `.json"`)
		contains(t, f.read(`"jq":".jobs|length"`).data(), "1000")
		if f.id += ".json"; strings.Join(f.pages(""), "") != jobs {
			t.Error("the structured content is not stored whole")
		}
	})
	t.Run("wrapping the text's JSON", func(t *testing.T) {
		f, rows := newFixture(t, 2000), string(rawjson.ObjectOf([]byte(jobs)).Get("jobs"))
		if v := f.shrink(with(rows, `{"rows":`+rows+`}`)); strings.Contains(v.note(), ".json") {
			t.Errorf("a repeat needs no mention: %s", v.note())
		}
		contains(t, f.read(`"jq":".[3].name"`).data(), "job-3")
		contains(t, f.read(`"jq":".rows[3].name"`).data(), "job-3")
	})
	t.Run("over only by its escapes", func(t *testing.T) {
		text := repeat(300, "\n", func(i int) string { return fmt.Sprintf("\t\t\t\t\"key%d\"", i) })
		f := newFixture(t, tokens.Count(text)+100)
		if v := f.shrink(with(text, `{"content":`+jsontree.Quote(text)+`}`)); v.data() != text || v.Meta.Result.NextOffset != nil {
			t.Errorf("the text fits, so it must be sent whole: %s", v.note())
		}
	})
}

func TestFileReadsAreVerbatim(t *testing.T) {
	for _, s := range samples {
		f, text := newFixture(t, 4000), s.make(1000)
		f.call.Tool, f.call.Arguments = "read_text_file", json.RawMessage(`{"path":"/x"}`)
		v := f.shrink(`{"content":[` + textBlock(text) + `],"structuredContent":{"content":` + jsontree.Quote(text) + `}}`)
		if len(v.Content) != 3 || v.data() != text[:*v.Meta.Result.NextOffset] || tokens.Count(v.data()) < 3200 {
			t.Errorf("%s: want a full first page, got %d tokens: %s", s.name, tokens.Count(v.data()), v.note())
		}
	}
}

func TestWhatIsAFileRead(t *testing.T) {
	text := sampleJSON(100)
	for _, c := range []struct {
		tool, description, args string
		want                    bool
	}{
		{"read_file", "", ``, true},
		{"Read", "", `{}`, true},
		{"readFile", "", `{}`, true},
		{"read_multiple_files", "", `{"paths":["a"]}`, true},
		{"get_file_contents", "", `{"repo":"r"}`, true},
		{"get_file", "", `"{\"filePath\":\"a.go\"}"`, true},
		{"slurp", "Returns the contents of a file.", `{"filename":"a"}`, true},
		{"view", "", `{"uri":"file:///a"}`, true},
		{"text_editor", "", `{"command":"view","path":"a"}`, true},
		{"shell", "", `{"command":"cd src && cat a.json"}`, true},
		{"shell", "", `{"command":["bash","-lc","sed -n 1,900p a.go"]}`, true},
		{"shell", "", `{"command":"git show HEAD:go.mod"}`, true},
		{"shell", "", `{"command":"cat a.log | sort"}`, false},
		{"shell", "", `{"command":"git show HEAD"}`, false},
		{"read_graph", "Read the entire knowledge graph", `{}`, false},
		{"directory_tree", "Get a tree of files and their contents", `{"path":"."}`, false},
		{"search_files", "", `{"path":"."}`, false},
		{"get_pull_request_files", "Get the files changed in a pull request", `{"number":1}`, false},
		{"get_file", "Get a design's nodes", `{"fileKey":"k"}`, false},
		{"git_show", "Shows the contents of a commit", `{"repo_path":"."}`, false},
	} {
		f := newFixture(t, 500)
		f.call.Tool, f.call.Description, f.call.Arguments = c.tool, c.description, json.RawMessage(c.args)
		if got := strings.HasPrefix(text, f.shrink(textResult(text)).data()); got != c.want {
			t.Errorf("%s %s: verbatim = %v", c.tool, c.args, got)
		}
	}
}
