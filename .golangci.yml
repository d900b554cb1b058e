version: "2"
run:
  build-tags: [integration]
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, misspell, nolintlint, unconvert, usestdlibvars, wastedassign]
  exclusions:
    presets: [std-error-handling]
  settings:
    misspell:
      ignore-rules: [cancelled]
    nolintlint:
      require-explanation: true
    # A folder imports from itself and from those before it: see docs/architecture.md.
    # Each rule denies the module and allows the folders so far; the longer prefix wins.
    depguard:
      rules:
        base:
          files: ["${base-path}/internal/base/**", "!$test"]
          list-mode: lax
          deny: &plain [&module {pkg: github.com/mcpack-dev/mcpack}, {pkg: github.com/modelcontextprotocol/go-sdk}]
          allow: [&base github.com/mcpack-dev/mcpack/internal/base]
        rpc:
          files: ["${base-path}/internal/rpc/**", "!$test"]
          list-mode: lax
          deny: *plain
          allow: [*base, &rpc github.com/mcpack-dev/mcpack/internal/rpc]
        search:
          files: ["${base-path}/internal/search/**", "!$test"]
          list-mode: lax
          deny: *plain
          allow: [*base, *rpc, &search github.com/mcpack-dev/mcpack/internal/search]
        semantic:
          files: ["${base-path}/semantic/**", "!$test"]
          list-mode: lax
          deny: *plain
          allow: [*base, *rpc, *search, &semantic github.com/mcpack-dev/mcpack/semantic]
        store:
          files: ["${base-path}/internal/store/**", "!$test"]
          list-mode: lax
          deny: *plain
          allow: [*base, *rpc, *search, *semantic, &store github.com/mcpack-dev/mcpack/internal/store]
        discovery:
          files: ["${base-path}/internal/discovery/**", "!$test"]
          list-mode: lax
          deny: *plain
          allow: [*base, *rpc, *search, *semantic, *store, &discovery github.com/mcpack-dev/mcpack/internal/discovery]
        root:
          files: ["${base-path}/*.go", "!$test"]
          list-mode: lax
          deny: [*module]
          allow: [*base, *rpc, *search, *semantic, *store, *discovery, &root github.com/mcpack-dev/mcpack$]
        document:
          files: ["${base-path}/internal/document/**", "!$test"]
          list-mode: lax
          deny: [*module]
          allow: [*base, *rpc, *search, *semantic, *store, *discovery, *root, &document github.com/mcpack-dev/mcpack/internal/document]
        pack:
          files: ["${base-path}/pack/**", "!$test"]
          list-mode: lax
          deny: [*module]
          allow: [*base, *rpc, *search, *semantic, *store, *discovery, *root, *document, &pack github.com/mcpack-dev/mcpack/pack]
        results:
          files: ["${base-path}/internal/results/**", "!$test"]
          list-mode: lax
          deny: [*module]
          allow: [*base, *rpc, *search, *semantic, *store, *discovery, *root, *document, *pack, &results github.com/mcpack-dev/mcpack/internal/results]
        config:
          files: ["${base-path}/internal/config/**", "!$test"]
          list-mode: lax
          deny: [*module]
          allow: [*base, *rpc, *search, *semantic, *store, *discovery, *root, *document, *pack, *results, &config github.com/mcpack-dev/mcpack/internal/config]
        relay:
          files: ["${base-path}/internal/relay/**", "!$test"]
          list-mode: lax
          deny: [*module]
          allow: [*base, *rpc, *search, *semantic, *store, *discovery, *root, *document, *pack, *results, *config, &relay github.com/mcpack-dev/mcpack/internal/relay]
        auth:
          files: ["${base-path}/internal/auth/**", "!$test"]
          list-mode: lax
          deny: [*module]
          allow: [*base, *rpc, *search, *semantic, *store, *discovery, *root, *document, *pack, *results, *config, *relay, &auth github.com/mcpack-dev/mcpack/internal/auth]
        gateway:
          files: ["${base-path}/internal/gateway/**", "!$test"]
          list-mode: lax
          deny: [*module]
          allow: [*base, *rpc, *search, *semantic, *store, *discovery, *root, *document, *pack, *results, *config, *relay, *auth, &gateway github.com/mcpack-dev/mcpack/internal/gateway]
        cli:
          files: ["${base-path}/internal/cli/**", "!$test"]
          list-mode: lax
          deny: [*module]
          allow: [*base, *rpc, *search, *semantic, *store, *discovery, *root, *document, *pack, *results, *config, *relay, *auth, *gateway, &cli github.com/mcpack-dev/mcpack/internal/cli]
formatters:
  enable: [gofmt]
