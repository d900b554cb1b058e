package sqlite

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/store"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

const (
	writesEach  = 3
	resultSize  = 1000
	resultsKept = 10
)

// TestMain also serves as a process that works in each folder named on its input.
func TestMain(m *testing.M) {
	history := os.Getenv("SQLITE_TEST_HISTORY")
	if history == "" {
		os.Exit(m.Run())
	}
	for in := bufio.NewScanner(os.Stdin); in.Scan(); {
		fmt.Printf("%q\n", fmt.Sprint(work(in.Text(), history)))
	}
}

func work(dir, history string) (err error) {
	ctx := context.Background()
	s := New(dir, store.Options{MaxResultBytes: resultsKept * resultSize})
	s.ImportOnce(history, true)
	for i := range writesEach {
		err = errors.Join(err, s.RecordPack(ctx, usage.PackRun{RawTokens: 1}), s.PutResult(ctx, "", fmt.Sprint(os.Getpid(), i), make([]byte, resultSize)))
		if i == 1 { // it rewrites the whole file
			err = errors.Join(err, s.ResetUsage(ctx, store.Scope{Owner: "another"}))
		}
	}
	return errors.Join(err, s.Close())
}

func TestManyProcessesFromTheFirstCreation(t *testing.T) {
	const processes, rounds = 6, 2
	history := writeHistory(t, line("a", time.Now()), line("b", time.Now()))
	var ins []io.Writer
	var outs []*bufio.Scanner
	for range processes {
		cmd := exec.CommandContext(t.Context(), os.Args[0])
		cmd.Env = append(os.Environ(), "SQLITE_TEST_HISTORY="+history)
		in, _ := cmd.StdinPipe()
		out, _ := cmd.StdoutPipe()
		must(t, cmd.Start())
		t.Cleanup(func() { _ = cmd.Wait() })
		ins, outs = append(ins, in), append(outs, bufio.NewScanner(out))
	}
	for range rounds {
		dir := filepath.Join(t.TempDir(), "new", "data")
		for _, in := range ins {
			fmt.Fprintln(in, dir)
		}
		for _, out := range outs {
			if !out.Scan() || out.Text() != `"<nil>"` {
				t.Errorf("a process reports %s", out.Text())
			}
		}
		saved, runs := imported(t, dir, history, true)
		const writes = processes * writesEach
		if kept := len(files(t, filepath.Join(dir, "results"))); saved.Runs != writes+2 || saved.RawInputTokens != writes+200 || len(runs) != writes+2 || kept != resultsKept {
			t.Errorf("%d runs and %d results are kept, with the totals %+v", len(runs), kept, saved)
		}
	}
}
