package config

import (
	"context"
	"os"
	"path/filepath"
	"testing"
)

func TestEveryWayOfSavingEndsARest(t *testing.T) {
	for name, c := range map[string]struct {
		exists bool
		change func(path string)
	}{
		"written":    {true, func(path string) { write(t, path, "{ }") }},
		"replaced":   {true, func(path string) { _ = os.Rename(write(t, path+".new", "{}"), path) }},
		"moved away": {true, func(path string) { _ = os.Rename(path, path+"~") }},
		"removed":    {true, func(path string) { _ = os.Remove(path) }},
		"created":    {false, func(path string) { write(t, path, "{}") }},
	} {
		path := filepath.Join(t.TempDir(), "c.json")
		if c.exists {
			write(t, path, "{}")
		}
		ctx, cancel := context.WithTimeout(t.Context(), longestRest/2)
		restWhileQuiet(ctx, path, func() bool {
			c.change(path)
			return true
		})
		if ctx.Err() != nil {
			t.Errorf("a file that was %s went unnoticed", name)
		}
		cancel()
	}
}

func TestALinkIsPolled(t *testing.T) {
	link := filepath.Join(t.TempDir(), "c.json")
	if err := os.Symlink(write(t, link+".real", "{}"), link); err != nil {
		t.Fatal(err)
	}
	restWhileQuiet(t.Context(), link, func() bool {
		t.Error("it rests, and would miss the link's being pointed elsewhere")
		return false
	})
}
