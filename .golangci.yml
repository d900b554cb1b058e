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
    # A package imports only from its own row and the rows above: see docs/architecture.md.
    depguard:
      rules:
        row1:
          files:
            - "**/internal/tokens/**"
            - "**/internal/rank/**"
            - "**/internal/catalog/**"
            - "**/internal/policy/**"
            - "**/internal/session/**"
            - "**/internal/usage/**"
            - "**/internal/rawjson/**"
            - "**/internal/rpc/**"
            - "**/internal/kernel/**"
            - "**/internal/safefile/**"
            - "!$test"
          list-mode: lax
          deny:
            - pkg: github.com/mcpack-dev/mcpack$
            - pkg: github.com/mcpack-dev/mcpack/pack
            - pkg: github.com/mcpack-dev/mcpack/semantic
            - pkg: github.com/mcpack-dev/mcpack/internal/discovery
            - pkg: github.com/mcpack-dev/mcpack/internal/frontend
            - pkg: github.com/mcpack-dev/mcpack/internal/dense
            - pkg: github.com/mcpack-dev/mcpack/internal/fetch
            - pkg: github.com/mcpack-dev/mcpack/internal/dom
            - pkg: github.com/mcpack-dev/mcpack/internal/extract
            - pkg: github.com/mcpack-dev/mcpack/internal/markdown
            - pkg: github.com/mcpack-dev/mcpack/internal/pdf
            - pkg: github.com/mcpack-dev/mcpack/internal/shrink
            - pkg: github.com/mcpack-dev/mcpack/internal/encoder
            - pkg: github.com/mcpack-dev/mcpack/internal/hub
            - pkg: github.com/mcpack-dev/mcpack/internal/upstream
            - pkg: github.com/mcpack-dev/mcpack/internal/downstream
            - pkg: github.com/mcpack-dev/mcpack/internal/process
            - pkg: github.com/mcpack-dev/mcpack/internal/pipe
            - pkg: github.com/mcpack-dev/mcpack/internal/procs
            - pkg: github.com/mcpack-dev/mcpack/internal/secrets
            - pkg: github.com/mcpack-dev/mcpack/internal/store
            - pkg: github.com/mcpack-dev/mcpack/internal/auth
            - pkg: github.com/mcpack-dev/mcpack/internal/login
            - pkg: github.com/mcpack-dev/mcpack/internal/wire
            - pkg: github.com/mcpack-dev/mcpack/internal/config
            - pkg: github.com/mcpack-dev/mcpack/internal/clients
            - pkg: github.com/mcpack-dev/mcpack/internal/packtools
            - pkg: github.com/mcpack-dev/mcpack/internal/ctxpack
            - pkg: github.com/mcpack-dev/mcpack/internal/gateway
            - pkg: github.com/mcpack-dev/mcpack/internal/httpserve
            - pkg: github.com/mcpack-dev/mcpack/internal/dashboard
            - pkg: github.com/mcpack-dev/mcpack/internal/doctor
            - pkg: github.com/mcpack-dev/mcpack/internal/report
            - pkg: github.com/mcpack-dev/mcpack/internal/demo
            - pkg: github.com/mcpack-dev/mcpack/internal/cli$
            - pkg: github.com/modelcontextprotocol/go-sdk
        row2:
          files:
            - "**/internal/discovery/**"
            - "**/internal/frontend/**"
            - "**/internal/dense/**"
            - "**/internal/fetch/**"
            - "**/internal/dom/**"
            - "**/internal/extract/**"
            - "**/internal/markdown/**"
            - "**/internal/pdf/**"
            - "**/internal/shrink/**"
            - "**/internal/encoder/**"
            - "**/internal/hub/**"
            - "!$test"
          list-mode: lax
          deny:
            - pkg: github.com/mcpack-dev/mcpack$
            - pkg: github.com/mcpack-dev/mcpack/pack
            - pkg: github.com/mcpack-dev/mcpack/semantic
            - pkg: github.com/mcpack-dev/mcpack/internal/upstream
            - pkg: github.com/mcpack-dev/mcpack/internal/downstream
            - pkg: github.com/mcpack-dev/mcpack/internal/process
            - pkg: github.com/mcpack-dev/mcpack/internal/pipe
            - pkg: github.com/mcpack-dev/mcpack/internal/procs
            - pkg: github.com/mcpack-dev/mcpack/internal/secrets
            - pkg: github.com/mcpack-dev/mcpack/internal/store
            - pkg: github.com/mcpack-dev/mcpack/internal/auth
            - pkg: github.com/mcpack-dev/mcpack/internal/login
            - pkg: github.com/mcpack-dev/mcpack/internal/wire
            - pkg: github.com/mcpack-dev/mcpack/internal/config
            - pkg: github.com/mcpack-dev/mcpack/internal/clients
            - pkg: github.com/mcpack-dev/mcpack/internal/packtools
            - pkg: github.com/mcpack-dev/mcpack/internal/ctxpack
            - pkg: github.com/mcpack-dev/mcpack/internal/gateway
            - pkg: github.com/mcpack-dev/mcpack/internal/httpserve
            - pkg: github.com/mcpack-dev/mcpack/internal/dashboard
            - pkg: github.com/mcpack-dev/mcpack/internal/doctor
            - pkg: github.com/mcpack-dev/mcpack/internal/report
            - pkg: github.com/mcpack-dev/mcpack/internal/demo
            - pkg: github.com/mcpack-dev/mcpack/internal/cli$
        row3:
          files:
            - "${base-path}/*.go"
            - "${base-path}/pack/**"
            - "${base-path}/semantic/**"
            - "!$test"
          list-mode: lax
          deny:
            - pkg: github.com/mcpack-dev/mcpack/internal/upstream
            - pkg: github.com/mcpack-dev/mcpack/internal/downstream
            - pkg: github.com/mcpack-dev/mcpack/internal/process
            - pkg: github.com/mcpack-dev/mcpack/internal/pipe
            - pkg: github.com/mcpack-dev/mcpack/internal/procs
            - pkg: github.com/mcpack-dev/mcpack/internal/secrets
            - pkg: github.com/mcpack-dev/mcpack/internal/store
            - pkg: github.com/mcpack-dev/mcpack/internal/auth
            - pkg: github.com/mcpack-dev/mcpack/internal/login
            - pkg: github.com/mcpack-dev/mcpack/internal/wire
            - pkg: github.com/mcpack-dev/mcpack/internal/config
            - pkg: github.com/mcpack-dev/mcpack/internal/clients
            - pkg: github.com/mcpack-dev/mcpack/internal/packtools
            - pkg: github.com/mcpack-dev/mcpack/internal/ctxpack
            - pkg: github.com/mcpack-dev/mcpack/internal/gateway
            - pkg: github.com/mcpack-dev/mcpack/internal/httpserve
            - pkg: github.com/mcpack-dev/mcpack/internal/dashboard
            - pkg: github.com/mcpack-dev/mcpack/internal/doctor
            - pkg: github.com/mcpack-dev/mcpack/internal/report
            - pkg: github.com/mcpack-dev/mcpack/internal/demo
            - pkg: github.com/mcpack-dev/mcpack/internal/cli$
        row4:
          files:
            - "**/internal/upstream/**"
            - "**/internal/downstream/**"
            - "**/internal/process/**"
            - "**/internal/pipe/**"
            - "**/internal/procs/**"
            - "**/internal/secrets/**"
            - "**/internal/store/**"
            - "**/internal/auth/**"
            - "**/internal/login/**"
            - "**/internal/wire/**"
            - "**/internal/config/**"
            - "**/internal/clients/**"
            - "**/internal/packtools/**"
            - "**/internal/ctxpack/**"
            - "!$test"
          list-mode: lax
          deny:
            - pkg: github.com/mcpack-dev/mcpack/internal/gateway
            - pkg: github.com/mcpack-dev/mcpack/internal/httpserve
            - pkg: github.com/mcpack-dev/mcpack/internal/dashboard
            - pkg: github.com/mcpack-dev/mcpack/internal/doctor
            - pkg: github.com/mcpack-dev/mcpack/internal/report
            - pkg: github.com/mcpack-dev/mcpack/internal/demo
            - pkg: github.com/mcpack-dev/mcpack/internal/cli$
        row5:
          files:
            - "**/internal/gateway/**"
            - "**/internal/httpserve/**"
            - "**/internal/dashboard/**"
            - "**/internal/doctor/**"
            - "**/internal/report/**"
            - "**/internal/demo/**"
            - "!$test"
          list-mode: lax
          deny:
            - pkg: github.com/mcpack-dev/mcpack/internal/cli$
formatters:
  enable: [gofmt]
