package semantic

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/gofrs/flock"
)

func vectorsOf(texts []string) (vectors [][]float32) {
	for _, text := range texts {
		key := keyOf(text)
		vectors = append(vectors, []float32{float32(key[0]), float32(key[1]), 0.5})
	}
	return vectors
}

// computed puts texts through c, checks the vectors, and returns the texts that it lacked.
func computed(t *testing.T, c *cache, texts ...string) (missing []string) {
	t.Helper()
	got, err := c.through(t.Context(), texts, func(texts []string) ([][]float32, error) {
		missing = texts
		return vectorsOf(texts), nil
	})
	if err != nil || !reflect.DeepEqual(got, vectorsOf(texts)) {
		t.Errorf("vectors %v, error %v", got, err)
	}
	return missing
}

func TestCacheIsSharedByTextAndModel(t *testing.T) {
	dir := t.TempDir()
	one, two := newCache(dir, "m"), newCache(dir, "m")
	computed(t, one, "a", "b")
	got := [][]string{computed(t, two, "b", "c", "a"), computed(t, one, "c"), computed(t, newCache(dir, "other"), "a")}
	if want := [][]string{{"c"}, nil, {"a"}}; !reflect.DeepEqual(got, want) {
		t.Errorf("computed %v, want %v", got, want)
	}
}

func TestCacheHealsAnyDamage(t *testing.T) {
	texts := []string{"a", "b", "c"}
	first := newCache(t.TempDir(), "m")
	computed(t, first, texts...)
	sound, err := os.ReadFile(first.path)
	if err != nil {
		t.Fatal(err)
	}
	for at := range sound {
		flipped := slices.Clone(sound)
		flipped[at] ^= 0x41
		for _, data := range [][]byte{sound[:at], flipped} {
			if err := os.WriteFile(first.path, data, 0o600); err != nil {
				t.Fatal(err)
			}
			computed(t, first, texts...)
			if again := computed(t, newCache(filepath.Dir(first.path), "m"), texts...); again != nil {
				t.Fatalf("damage at byte %d: %v are still missing", at, again)
			}
		}
	}
}

func TestFullCacheStartsOver(t *testing.T) {
	c := newCache(t.TempDir(), "m")
	c.limit = 100
	computed(t, c, "a", "b", "c")
	computed(t, c, "d")
	if missing := computed(t, c, "a", "d"); !slices.Equal(missing, []string{"a"}) {
		t.Errorf("computed %v", missing)
	}
}

// Each cache has its own file handles and lock, as it would in another process.
func TestConcurrentCachesComputeEachTextOnce(t *testing.T) {
	dir := t.TempDir()
	var total atomic.Int64
	var wg sync.WaitGroup
	for range 6 {
		wg.Go(func() {
			c := newCache(dir, "m")
			for i := range 20 {
				total.Add(int64(len(computed(t, c, fmt.Sprint("a", i), fmt.Sprint("b", i)))))
			}
		})
	}
	if wg.Wait(); total.Load() != 40 {
		t.Errorf("%d computations for 40 texts", total.Load())
	}
}

func TestCacheDoesWithoutALockOrAFolder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCache(t.TempDir(), "m")
		stuck := flock.New(c.path + ".lock")
		if err := stuck.Lock(); err != nil {
			t.Fatal(err)
		}
		defer stuck.Close()
		computed(t, c, "a")
		computed(t, newCache(filepath.Join(stuck.Path(), "under-a-file"), "m"), "a")

		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := c.through(ctx, []string{"a"}, nil); !errors.Is(err, context.Canceled) {
			t.Errorf("error %v", err)
		}
	})
}
