package cli

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"os"
	"slices"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/cli/clients"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// maxGreeting is how much of a client's first message is searched for its name.
const maxGreeting = 64 << 10

// chooseByCaller settles which config a bare serve uses when several clients
// have one: that of the client which is calling, or none. Another's servers would
// be free of that other's rules. It returns what it had to read of standard input.
func (a *app) chooseByCaller(ctx context.Context) []byte {
	_, several := a.configFile()
	if !errors.Is(several, config.ErrSeveralClients) {
		return nil
	}
	arrived := make(chan []byte, 1)
	go func() {
		in := bufio.NewReaderSize(a.stdin, maxGreeting)
		line, _ := in.ReadSlice('\n') // the relay meets an error again, and reports it
		line = slices.Clone(line)
		more, _ := in.Peek(in.Buffered())
		arrived <- append(line, more...)
	}()
	var read []byte
	select {
	case read = <-arrived:
	case <-ctx.Done():
	}
	greeting, _, _ := bytes.Cut(read, []byte("\n"))
	client := clients.Recognize(callerName(greeting))
	dirs, _ := a.dirs() // they were found above
	if _, err := os.Stat(dirs.ClientFile(string(client))); client != "" && err == nil {
		a.client = string(client)
	} else {
		a.unconfigured = true
		a.logger().Warn("only the pack tools are served: " + several.Error())
	}
	return read
}

func callerName(message []byte) string {
	if !rawjson.Valid(message) {
		return ""
	}
	params := rawjson.ObjectOf(message).Object("params")
	if params.Has("clientInfo") {
		return params.Object("clientInfo").Text("name")
	}
	return params.Object("_meta").Object(rpc.MetaClientInfo).Text("name")
}
