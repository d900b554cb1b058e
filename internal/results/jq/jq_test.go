package jq

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/worker"
	"github.com/mcpack-dev/mcpack/internal/results/jsontree"
)

func TestMain(m *testing.M) {
	Serve()
	os.Exit(m.Run())
}

func TestFilters(t *testing.T) {
	t.Setenv("JQ_TEST_SECRET", "hunter2")
	table := "\ufeffa;a;;b\n1;\"x;y\";3;4;5\n" + strings.Repeat("1;2;3;4\n", 5)
	for _, c := range []struct {
		filter string
		input  Input
		want   string
	}{
		{`.[]`, Input{Text: `[1.10, 1e400, 123456789012345678901234567890, "<é>"]`}, "1.10\n1e400\n123456789012345678901234567890\n\"<é>\""},
		{`length`, Input{Text: `{"a":1} {"a":2} {"a":3}`, Stream: true}, "3"},
		{`.a`, Input{Text: `{"a":1} {"a":2}`, Stream: true}, "1\n2"},
		{`.[0]`, Input{Text: table, Table: true}, `{"_3":"3","_5":"5","a":"1","a_2":"x;y","b":"4"}`},
		{`length`, Input{Text: table, Comma: ';'}, "6"},
		{`map(fromtext | .[0].a)`, Input{Text: `["[{'a': None}]", ` + jsontree.Quote(table) + `]`}, `[null,"1"]`},
		{`1, halt, 2`, Input{Text: `0`}, "1"},
		{`env, $ENV`, Input{Text: `0`}, "{}\n{}"},
	} {
		if out, err := NewRunner().Run(t.Context(), c.filter, c.input); err != nil || out.Text != c.want || out.Cut {
			t.Errorf("%s: got %+v, %v; want %s", c.filter, out, err, c.want)
		}
	}
}

func TestErrors(t *testing.T) {
	for filter, want := range map[string]string{
		`.[`:                       "not valid",
		`.a.b`:                     "expected an object",
		`input`:                    "not allowed",
		`input_filename`:           "not defined",
		`import "x" as $x; $x`:     "cannot load module",
		`include "x"; .`:           "cannot load module",
		`"x"*1e10`:                 "too large",
		`error("x"*1e6)`:           "xxx",
		strings.Repeat("(", 20000): "longer than",
	} {
		_, err := NewRunner().Run(t.Context(), filter, Input{Text: `{"a":1}`})
		if err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 2*worker.MaxFailure {
			t.Errorf("%.40s: got %.500v, want %q", filter, err, want)
		}
	}
}

func TestMemoryLimit(t *testing.T) {
	r := NewRunner()
	r.memory, r.timeout = 1<<20, time.Minute
	for _, filter := range []string{
		`[range(1e9)]`,
		`"x"*1e9 | length`,
		`"x" | until(false; . + .)`,
		`[] | .[5e7] = 1`,
		`def f: 1 + f; f`,
		`reduce range(60) as $i ("x"*1000; [., .]) | tojson`,
	} {
		if _, err := r.Run(t.Context(), filter, Input{Text: `0`}); !errors.Is(err, ErrMemory) {
			t.Errorf("%s: got %v", filter, err)
		}
	}
}

func TestTimeLimit(t *testing.T) {
	r := NewRunner()
	r.timeout = 200 * time.Millisecond
	// The second spends its time inside one comparison, where gojq never looks at a context.
	for _, filter := range []string{`def f: f; f`, `reduce range(60) as $i (0; [., .]) | . == .`} {
		if _, err := r.Run(t.Context(), filter, Input{Text: `0`}); !errors.Is(err, ErrTime) {
			t.Errorf("%s: got %v", filter, err)
		}
	}
}

func TestOutputLimit(t *testing.T) {
	out, err := NewRunner().Run(t.Context(), `"é"*50000`, Input{Text: `0`})
	if err != nil || out.Cut {
		t.Errorf("a long value within the limit: cut = %v, %v", out.Cut, err)
	}
	out, err = NewRunner().Run(t.Context(), `("é"*50000) as $s | range(infinite) | $s`, Input{Text: `0`})
	if err != nil || !out.Cut || len(out.Text) > MaxOutput || !strings.HasSuffix(out.Text, "é") {
		t.Errorf("got %d bytes, cut = %v, %v", len(out.Text), out.Cut, err)
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(20*time.Millisecond, cancel)
	if _, err := NewRunner().Run(ctx, `def f: f; f`, Input{Text: `0`}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
