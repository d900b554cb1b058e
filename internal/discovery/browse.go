package discovery

import (
	"fmt"
	"slices"

	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
)

// pageBudget bounds, in characters, the lines of one page of a server's tools.
const pageBudget = 4000

// ServerNamed returns the server that the caller may use under a name, which may be written as a client would.
func (v *View) ServerNamed(name string) (Server, bool) {
	servers, folded := v.servers(), catalog.Fold(name)
	for _, matches := range []func(Server) bool{
		func(s Server) bool { return s.Name == name },
		func(s Server) bool { return catalog.Fold(s.Name) == folded && folded != "" },
		func(s Server) bool { return "mcp_"+catalog.Fold(s.Name) == folded },
	} {
		if i := slices.IndexFunc(servers, matches); i >= 0 {
			return servers[i], true
		}
	}
	return Server{}, false
}

// scope returns the tools that a search of a server, or of all, looks at. If there are none
// to look at it returns nil, and says why in the reply.
func (v *View) scope(server string, reply *Reply) *catalog.Snapshot {
	if server == "" {
		return v.Tools
	}
	if len(v.catalog.Servers) == 0 { // the library, which cannot know what a client calls it
		reply.Notices = append(reply.Notices, `there is only one server here, so any "server" means this one`)
		return v.Tools
	}
	s, ok := v.ServerNamed(server)
	if !ok { // a forbidden server must read exactly like a missing one
		reply.Hint = "There is no such server. No servers are available to you."
		if names := v.serverNames(); len(names) > 0 {
			reply.Hint = "There is no such server. The servers are: " + joinUpTo(names, pageBudget) + "."
		}
		return nil
	}
	tools := v.Tools.OfServer(s.Name)
	if reply.TotalAvailable = len(tools.Tools); reply.TotalAvailable == 0 {
		reply.Hint = s.Name + " offers you no tools now."
		return nil
	}
	return tools
}

// browse lists a page of tools, a line each.
func browse(tools *catalog.Snapshot, q Query, reply *Reply) {
	if q.Offset >= len(tools.Tools) {
		reply.Hint = pastTheEnd(len(tools.Tools), "tools")
		return
	}
	spent := 0
	for i, t := range tools.Tools[q.Offset:] {
		line := mention(t)
		if spent += line.size(); i > 0 && (spent > pageBudget || i == q.Limit) {
			reply.NextOffset = q.Offset + i
			break
		}
		reply.More = append(reply.More, line)
	}
	reply.Hint = "For schemas, search the names that you need."
}

func pastTheEnd(count int, what string) string {
	return fmt.Sprintf("The offset is past the end: there are %d %s. Start again from offset 0.", count, what)
}
