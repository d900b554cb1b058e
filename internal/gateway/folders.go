package gateway

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/document/fetch"
	"github.com/mcpack-dev/mcpack/internal/relay/upstream"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// rootsWait is how long a list or a search waits for the client to say where it works.
const rootsWait = 2 * time.Second

// roots are the folders that the only client works in, beside the one it started us in.
type roots struct {
	folders atomic.Pointer[[]string]
	asking  atomic.Pointer[context.Context] // ends when the answer is in force
}

// offers reports whether the client works inside one of a server's folders. Over
// HTTP it is not known where a client works.
func (g *Gateway) offers(def config.Server) bool {
	if len(def.Folders) == 0 || g.opts.ManyClients {
		return len(def.Folders) == 0
	}
	places := append([]string{g.opts.WorkDir}, *cmp.Or(g.roots.folders.Load(), new([]string))...)
	return slices.ContainsFunc(def.Folders, func(folder string) bool {
		return slices.ContainsFunc(places, func(place string) bool { return inside(place, folder) })
	})
}

// inside compares files and not names, which may differ by links or letter case.
func inside(place, folder string) bool {
	want, err := os.Stat(folder)
	if err != nil {
		return false
	}
	place, err = filepath.EvalSymlinks(place)
	for last := ""; err == nil && place != last; last, place = place, filepath.Dir(place) {
		if info, err := os.Stat(place); err == nil && os.SameFile(info, want) {
			return true
		}
	}
	return false
}

// askForRoots learns the client's folders in the background, if any server depends on them.
func (g *Gateway) askForRoots() {
	client := g.soleClient()
	limited := slices.ContainsFunc(slices.Collect(maps.Values(g.Config().MCPServers)), func(def config.Server) bool { return len(def.Folders) > 0 })
	if !limited || client == nil || !g.opener.Load().Capabilities.Has("roots") {
		return
	}
	waiting, done := context.WithTimeout(context.Background(), rootsWait)
	g.roots.asking.Store(&waiting)
	go func() {
		defer done()
		folders, err := listRoots(context.Background(), client)
		if err != nil {
			g.log.Warn(`the client did not name its roots, so "folders" goes by the working folder alone`, "error", err)
			return
		}
		g.roots.folders.Store(&folders)
		_ = g.reload(nil) // the config has been accepted before, so the gateway can only be closed
	}()
}

func listRoots(ctx context.Context, client upstream.Client) (folders []string, err error) {
	answer, err := client.Ask(ctx, rpc.ListRoots, nil)
	for _, root := range rawjson.ObjectOf(answer).Array("roots") {
		if path, isFile, err := fetch.Locate(rawjson.ObjectOf(root).Text("uri")); isFile && err == nil {
			folders = append(folders, path)
		}
	}
	return folders, err
}

// settled returns the setup, once an answer about the roots that is on its way has come.
func (g *Gateway) settled(ctx context.Context) *setup {
	if asking := g.roots.asking.Load(); asking != nil {
		select {
		case <-(*asking).Done():
		case <-ctx.Done():
		}
	}
	return g.setup.Load()
}
