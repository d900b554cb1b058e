package main

// A program makes one large result.
type program struct {
	name string
	// script runs in sh, in an empty folder, after the prelude.
	script string
	// server, if set, is an MCP server to start after the script. The result is
	// that of calling tool with args. Otherwise it is the script's output.
	server, tool, args string
}

// prelude is shared by the scripts. `broken FILE SED` makes go build with one
// file of the standard library edited, so that real tests really fail.
const prelude = `
export GOROOT="$(go env GOROOT)" GOFLAGS=-p=1 LC_ALL=C.UTF-8 NO_COLOR=1
NODEDOC=/usr/share/doc/nodejs/api
rustdoc() { echo "$(rustc --print sysroot)/share/doc/rust/html/$1"; }
broken() {
	sed "$2" "$GOROOT/src/$1" >edited.go
	printf '{"Replace":{"%s":"%s"}}' "$GOROOT/src/$1" "$PWD/edited.go" >overlay.json
	GOFLAGS="$GOFLAGS -overlay=$PWD/overlay.json"
}
graph() {
	go list -json=ImportPath,Doc,GoFiles,Imports "$@" | python3 -c '
import json, sys
for p in json.loads("[" + sys.stdin.read().replace("}\n{", "},{") + "]"):
    notes = [p.get("Doc", "Undocumented")] + ["Has the file " + f for f in p.get("GoFiles", [])]
    print(json.dumps({"type": "entity", "name": p["ImportPath"], "entityType": "package", "observations": notes}))
    for i in p.get("Imports", []):
        print(json.dumps({"type": "relation", "from": p["ImportPath"], "to": i, "relationType": "imports"}))
' >memory.jsonl
}
history() {
	git init -q -b main . && zcat "/usr/share/doc/$1/changelog.Debian.gz" | python3 -c '
import email.utils, re, sys
entries = re.findall(r"^\S+ \((.*?)\).*?\n(.*?)^ -- (.*?>)  (.*?)$", sys.stdin.read(), re.S | re.M)
for version, body, author, date in reversed(entries):
    message = "Release " + version + "\n" + body
    print("commit refs/heads/main\ncommitter", author, int(email.utils.parsedate_to_datetime(date).timestamp()), "+0000")
    print("data <<END\n" + message + "END")
' | git fast-import --quiet
}
`

const (
	memoryServer     = `MEMORY_FILE_PATH="$PWD/memory.jsonl" npx -y @modelcontextprotocol/server-memory@2026.8.31`
	filesystemServer = `cd "$GOROOT" && npx -y @modelcontextprotocol/server-filesystem@2026.8.31 .`
)

// programs alternate between the development half and the held-out half.
var programs = []program{
	{name: "memory-graph", script: `graph std`, server: memoryServer, tool: "read_graph", args: `{}`},
	{name: "memory-search", script: `graph cmd`, server: memoryServer, tool: "search_nodes", args: `{"query":"internal"}`},
	{name: "tree-crypto", server: filesystemServer, tool: "directory_tree", args: `{"path":"src/crypto"}`},
	{name: "tree-internal", server: filesystemServer, tool: "directory_tree", args: `{"path":"src/internal"}`},
	{name: "search-files", server: filesystemServer, tool: "search_files", args: `{"path":"src","pattern":"**/*_test.go"}`},
	{name: "list-sizes", server: filesystemServer, tool: "list_directory_with_sizes", args: `{"path":"test/fixedbugs"}`},
	{name: "read-server-go", server: filesystemServer, tool: "read_text_file", args: `{"path":"src/net/http/server.go"}`},
	{name: "read-proc-go", server: filesystemServer, tool: "read_text_file", args: `{"path":"src/runtime/proc.go"}`},

	{name: "go-list-std", script: `go list -json std`},
	{name: "go-list-cmd", script: `go list -json cmd/go/...`},
	{name: "go-test-json", script: `broken strconv/quote.go 's/append(buf, .\\v.\.\.\.)/append(buf, "VT"...)/'; go test -short -json strconv strings bytes`},
	{name: "go-test-json-2", script: `go test -short -json net/url net/netip`},
	{name: "node-api-json", script: `zcat $NODEDOC/fs.json.gz`},
	{name: "node-api-json-2", script: `zcat $NODEDOC/http.json.gz`},
	{name: "npm-query", script: `cd "$(npm root -g)/npm" && npm query '*'`},
	{name: "python-ast", script: `python3 -c 'import ast,argparse,json; print(json.dumps([{"name":n.name,"line":n.lineno,"args":[a.arg for a in n.args.args],"doc":ast.get_docstring(n)} for m in ("argparse","logging","tarfile","inspect","_pydecimal") for n in ast.walk(ast.parse(open(__import__(m).__file__).read())) if isinstance(n,ast.FunctionDef)]))'`},

	{name: "go-test-v", script: `broken encoding/json/scanner.go 's/after object key:value pair/after a pair/'; go test -short -v encoding/json`},
	{name: "go-test-v-2", script: `broken text/template/funcs.go 's/index of untyped nil/nil index/;s/incompatible types for comparison/mixed types/'; go test -short -v text/template html/template go/constant go/printer archive/tar`},
	{name: "python-unittest", script: `python3 -c 'import argparse,unittest; argparse.ArgumentTypeError.__str__=lambda s:"oops"; unittest.main("test.test_argparse",argv=["t","-v"])'`},
	{name: "python-unittest-2", script: `python3 -c 'import datetime,calendar,unittest; calendar.leapdays=lambda a,b:0; unittest.main(None,argv=["t","-v","test.test_calendar","test.test_ipaddress","test.test_configparser","test.test_enum","test.test_typing"])'`},
	{name: "gcc-warnings", script: `printf '#include <Python.h>\nint main(void){ return Py_Frobnicate(counter); }\n#include <linux/videodev2.h>\n#include <linux/kvm.h>\n#include <netdb.h>\n#include <signal.h>\n#include <linux/ethtool.h>\n#include <linux/input.h>\n#include <linux/cdrom.h>\n#include <sys/soundcard.h>\n' >m.c; gcc -fsyntax-only -Wall -Wpadded -Wsystem-headers -Wredundant-decls $(python3-config --includes) m.c`},
	{name: "gxx-templates", script: `printf '#include <bits/stdc++.h>\nstruct Order{int id;};\nint main(){ std::vector<Order> v; std::sort(v.begin(),v.end()); std::cout<<v[0]; std::unordered_set<Order> s; return undeclared_total; }\n' >m.cc; g++ -fsyntax-only m.cc`},
	{name: "go-escape", script: `go build -gcflags=-m net/http`},
	{name: "go-escape-2", script: `go build -gcflags=-m go/parser database/sql`},
	{name: "strace-python", script: `strace -f -tt python3 -c 'import asyncio,json,ssl; open("settings/app.toml")'`},
	{name: "strace-node", script: `strace -f -tt npm prefix`},

	{name: "git-log", script: `history binutils; git log`},
	{name: "git-log-2", script: `history linux-libc-dev; git log -n 12`},
	{name: "git-diff", script: `cd "$GOROOT/src" && git diff --no-index text/template html/template`},
	{name: "git-diff-2", script: `cd "$GOROOT/src" && git diff --no-index go/types cmd/compile/internal/types2`},
	{name: "grep", script: `cd "$GOROOT/src" && grep -rn 'errors.New(' net crypto --include=*.go`},
	{name: "ls-recursive", script: `cd "$GOROOT/src" && ls -lR runtime`},
	{name: "dpkg-list", script: `dpkg -l`},
	{name: "readelf", script: `readelf -W --dyn-syms "$(gcc -print-file-name=libc.so.6)"`},
	{name: "go-doc", script: `go doc -all net/http`},
	{name: "pydoc", script: `python3 -m pydoc decimal`},
	{name: "markdown", script: `curl -s file://$NODEDOC/fs.md`},
	{name: "markdown-2", script: `curl -s file://$NODEDOC/cli.md`},

	{name: "csv-packages", script: `(printf 'package\tversion\tkilobytes\tsection\tsummary\n'; dpkg-query -Wf '${Package}\t${Version}\t${Installed-Size}\t${Section}\t${binary:Summary}\n') >t; sqlite3 -cmd '.mode tabs' -cmd '.import t t' -cmd '.mode csv' -header :memory: 'select * from t'`},
	{name: "csv-files", script: `cd "$GOROOT/src" && sqlite3 -csv -header :memory: "select name, mode, length(data) as bytes from fsdir('cmd/compile')"`},

	{name: "html-go-spec", script: `curl -s "file://$GOROOT/doc/go_spec.html"`},
	{name: "html-node-crypto", script: `curl -s file://$NODEDOC/crypto.html`},
	{name: "html-rust-vec", script: `curl -s "file://$(rustdoc std/vec/struct.Vec.html)"`},
	{name: "html-rust-lints", script: `curl -s "file://$(rustdoc rustc/lints/listing/warn-by-default.html)"`},
	{name: "html-node-errors", script: `curl -s file://$NODEDOC/errors.html`},
	{name: "html-cargo-config", script: `curl -s "file://$(rustdoc cargo/reference/config.html)"`},
}
