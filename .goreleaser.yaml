version: 2
project_name: mcpack

env:
  - CGO_ENABLED=0

before:
  # This builds with the flags of the release, so that both share one compile.
  hooks:
    - >-
      sh -ec 'mkdir -p completions; go build -trimpath -o completions/mcpack ./cmd/mcpack;
      for shell in bash zsh fish; do completions/mcpack completion $shell > completions/mcpack.$shell; done;
      completions/mcpack completion powershell > completions/mcpack.ps1; rm completions/mcpack'
    - sh -ec 'bash .ci/licenses > THIRD_PARTY_LICENSES.txt'

builds:
  - main: ./cmd/mcpack
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: -s -w -X github.com/mcpack-dev/mcpack/internal/cli.version={{ .Version }}
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - THIRD_PARTY.md
      - THIRD_PARTY_LICENSES.txt
      - README.md
      - docs/*
      - completions/*

checksum:
  name_template: checksums.txt

snapshot:
  version_template: "{{ .Version }}-snapshot"

release:
  github: {owner: mcpack-dev, name: mcpack}

homebrew_casks:
  - repository:
      owner: mcpack-dev
      name: homebrew-tap
      token: "{{ .Env.HOMEBREW_TAP_TOKEN }}"
    homepage: https://github.com/mcpack-dev/mcpack
    description: Many MCP servers behind one search tool, and pages packed into Markdown
    completions:
      bash: completions/mcpack.bash
      zsh: completions/mcpack.zsh
      fish: completions/mcpack.fish
    # The binary is not notarized, so macOS would refuse to run it from quarantine.
    hooks:
      post:
        install: |
          system_command "/usr/bin/xattr", args: ["-dr", "com.apple.quarantine", "#{staged_path}/mcpack"] if OS.mac?
