package worker

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

const testKind Kind = "--test-worker"

func TestMain(m *testing.M) {
	Serve(testKind, obey)
	os.Exit(m.Run())
}

func obey(in *bufio.Reader, out io.Writer) error {
	for lines := bufio.NewScanner(in); lines.Scan(); {
		switch order, path, _ := strings.Cut(lines.Text(), " "); order {
		case "fail":
			return errors.New("as told")
		case "cut":
			return fmt.Errorf("wrapped: %w", Cut)
		case "grow":
			LimitMemory(1)
			time.Sleep(time.Hour)
		case "hang":
			fmt.Fprintln(out, "hanging")
			time.Sleep(time.Minute)
		case "abandon":
			return abandon(out)
		case "upgrade":
			self := Self()
			if err := errors.Join(os.Remove(path), os.WriteFile(path, []byte("not a program"), 0o700)); err != nil {
				return err
			}
			fmt.Fprintln(out, ask(self, "again"))
		default:
			fmt.Fprintln(out, strings.ToUpper(order), os.Getenv("WORKER_SECRET"))
		}
	}
	return nil
}

// abandon leaves a hanging worker of its own behind, and says its id.
func abandon(out io.Writer) error {
	w, err := Self().Start(context.Background(), testKind)
	if err != nil {
		return err
	}
	fmt.Fprintln(w.In, "hang")
	_, err = bufio.NewReader(w.Out).ReadString('\n')
	fmt.Fprintln(out, w.cmd.Process.Pid)
	return err
}

// ask gives a worker one order, and returns its answer or its error.
func ask(p *Program, order string) string {
	w, err := p.Start(context.Background(), testKind)
	if err != nil {
		return err.Error()
	}
	fmt.Fprintln(w.In, order)
	w.In.Close()
	answer, _ := io.ReadAll(w.Out)
	if err := w.Wait(); err != nil {
		return fmt.Sprintf("%T: %v", err, err)
	}
	return strings.TrimSpace(string(answer))
}

func TestAWorkerTalksUntilItIsKilled(t *testing.T) {
	t.Setenv("WORKER_SECRET", "hunter2")
	ctx, cancel := context.WithCancelCause(t.Context())
	w, err := Self().Start(ctx, testKind)
	if err != nil {
		t.Fatal(err)
	}
	answers := bufio.NewScanner(w.Out)
	for _, turn := range [][2]string{{"one", "ONE "}, {"two", "TWO "}, {"hang", "hanging"}} {
		fmt.Fprintln(w.In, turn[0])
		if !answers.Scan() || answers.Text() != turn[1] {
			t.Errorf("%s was answered with %q", turn[0], answers.Text())
		}
	}
	cause := errors.New("enough")
	cancel(cause)
	if err := w.Wait(); !errors.Is(err, cause) {
		t.Errorf("got %v", err)
	}
}

func TestEndings(t *testing.T) {
	for order, want := range map[string]string{"fail": "worker.Failure: as told", "cut": "worker.Status: exit status 11", "grow": ErrMemory.Error()} {
		if got := ask(Self(), order); !strings.HasSuffix(got, want) {
			t.Errorf("%s: got %q", order, got)
		}
	}
}

func TestAWorkerEndsWithItsParent(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("this looks in /proc")
	}
	pid := ask(Self(), "abandon")
	if strings.Trim(pid, "0123456789") != "" {
		t.Fatal(pid)
	}
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(orphanEvery) {
		if stat, err := os.ReadFile("/proc/" + pid + "/stat"); err != nil || strings.Contains(string(stat), ") Z ") {
			return
		}
	}
	t.Error("the worker is still running")
}

func TestWorkersOutliveAnUpgrade(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a running binary cannot be removed")
	}
	self, _ := os.Executable()
	binary, err := os.ReadFile(self)
	path := filepath.Join(t.TempDir(), "program")
	if err := errors.Join(err, os.WriteFile(path, binary, 0o700)); err != nil {
		t.Fatal(err)
	}
	held := hold(path)
	if got := ask(held, "upgrade "+path); got != "AGAIN" {
		t.Errorf("from a replaced binary: %s", got)
	}
	// This is the way of systems that have no /proc/self/exe.
	for _, state := range []string{"replaced", "removed"} {
		if got := ask(held, "held"); got != "HELD" {
			t.Errorf("from a held binary that was %s: %s", state, got)
		}
		os.Remove(path)
	}
}

func TestNoOwnerHoldsTheQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const long = 5 * time.Second
		q := NewQueue(2, 1)
		ctx, cancel := context.WithCancel(t.Context())
		flood := func(owner string) {
			for range 20 {
				go func() { _ = q.Do(ctx, owner, func() error { time.Sleep(long); return nil }) }()
			}
			synctest.Wait()
		}
		wait := func() time.Duration {
			start := time.Now()
			_ = q.Do(ctx, "polite", func() error { return nil })
			return time.Since(start)
		}
		flood("a")
		if got := wait(); got != 0 {
			t.Errorf("beside one flood it waited %v", got)
		}
		flood("b")
		if got := wait(); got != long {
			t.Errorf("beside two floods it waited %v", got)
		}
		cancel()
		time.Sleep(2 * long)
		synctest.Wait()
		if len(q.owners) != 0 {
			t.Errorf("an idle queue holds %d owners", len(q.owners))
		}
	})
}
