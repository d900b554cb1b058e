package cli

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestModelCommand(t *testing.T) {
	tiny, err := filepath.Abs("../search/encoder/testdata/tiny")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{Dir: "testdata/model", Setup: func(env *testscript.Env) error {
		env.Setenv("MCPACK_HOME", env.WorkDir)
		env.Setenv("HF_HOME", filepath.Join(env.WorkDir, "hf"))
		env.Setenv("HF_HUB_OFFLINE", "1")
		env.Setenv("TINY", tiny)
		return nil
	}})
}

func TestProgressBar(t *testing.T) {
	for _, c := range []struct {
		redraw         bool
		lines, redraws int
	}{{false, 11, 0}, {true, 1, 101}} {
		var out bytes.Buffer
		bar := &progressBar{out: &out, redraw: c.redraw, shown: -1}
		for done := int64(0); done <= 90e6; done += 1e5 {
			bar.show(done, 90e6)
		}
		bar.end()
		text := out.String()
		if strings.Count(text, "\n") != c.lines || strings.Count(text, "\r") != c.redraws || !strings.HasSuffix(text, "=] 100%  90 of 90 MB\n") {
			t.Errorf("redraw %v: %q", c.redraw, text)
		}
	}
}
