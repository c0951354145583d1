version: "2"
run:
  allow-serial-runners: true
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gochecknoglobals
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
  settings:
    # Imports run one way: programs, client, model, protocol, base, api. Only local imports programs.
    depguard:
      rules:
        executor:
          files: ["**/internal/executor/**", "!$test"]
          list-mode: lax
          allow: [lodge.dev/lodge/internal/executor, lodge.dev/lodge/internal/model/, lodge.dev/lodge/internal/protocol/, lodge.dev/lodge/internal/base/]
          deny: [{pkg: lodge.dev/lodge/internal/, desc: "no program imports another"}]
        router:
          files: ["**/internal/router/**", "!$test"]
          list-mode: lax
          allow: [lodge.dev/lodge/internal/router, lodge.dev/lodge/internal/model/, lodge.dev/lodge/internal/protocol/, lodge.dev/lodge/internal/base/]
          deny: [{pkg: lodge.dev/lodge/internal/, desc: "no program imports another"}]
        storage:
          files: ["**/internal/storage/**", "!$test"]
          list-mode: lax
          allow: [lodge.dev/lodge/internal/storage, lodge.dev/lodge/internal/model/, lodge.dev/lodge/internal/protocol/, lodge.dev/lodge/internal/base/]
          deny: [{pkg: lodge.dev/lodge/internal/, desc: "no program imports another"}]
        connector:
          files: ["**/internal/connector/**", "!$test"]
          list-mode: lax
          allow: [lodge.dev/lodge/internal/connector, lodge.dev/lodge/internal/protocol/, lodge.dev/lodge/internal/base/]
          deny: [{pkg: lodge.dev/lodge/internal/, desc: "no program imports another"}]
        fetcher:
          files: ["**/internal/fetcher/**", "!$test"]
          list-mode: lax
          allow: [lodge.dev/lodge/internal/fetcher, lodge.dev/lodge/internal/protocol/, lodge.dev/lodge/internal/base/]
          deny: [{pkg: lodge.dev/lodge/internal/, desc: "the fetcher is in every pod and stays small"}]
        cli:
          files: ["**/internal/cli/**", "!$test"]
          list-mode: lax
          allow: [lodge.dev/lodge/internal/cli, lodge.dev/lodge/internal/client/, lodge.dev/lodge/internal/model/, lodge.dev/lodge/internal/protocol/, lodge.dev/lodge/internal/base/]
          deny: [{pkg: lodge.dev/lodge/internal/, desc: "no program imports another"}]
        console:
          files: ["**/internal/console/**", "!$test"]
          list-mode: lax
          allow: [lodge.dev/lodge/internal/console, lodge.dev/lodge/internal/client/, lodge.dev/lodge/internal/model/, lodge.dev/lodge/internal/protocol/, lodge.dev/lodge/internal/base/]
          deny: [{pkg: lodge.dev/lodge/internal/, desc: "no program imports another"}]
        client:
          files: ["**/internal/client/**", "!$test"]
          list-mode: lax
          allow: [lodge.dev/lodge/internal/client, lodge.dev/lodge/internal/model/, lodge.dev/lodge/internal/protocol/, lodge.dev/lodge/internal/base/]
          deny: [{pkg: lodge.dev/lodge/internal/, desc: "imports run one way"}]
        model:
          files: ["**/internal/model/**", "!$test"]
          list-mode: lax
          allow: [lodge.dev/lodge/internal/model, lodge.dev/lodge/internal/protocol/, lodge.dev/lodge/internal/base/]
          deny: [{pkg: lodge.dev/lodge/internal/, desc: "imports run one way"}]
        protocol:
          files: ["**/internal/protocol/**", "!$test"]
          list-mode: lax
          allow: [lodge.dev/lodge/internal/protocol, lodge.dev/lodge/internal/base/]
          deny: [{pkg: lodge.dev/lodge/internal/, desc: "imports run one way"}]
        base:
          files: ["**/internal/base/**", "!$test"]
          list-mode: lax
          allow: [lodge.dev/lodge/internal/base]
          deny: [{pkg: lodge.dev/lodge/internal/, desc: "imports run one way"}]
        api:
          files: ["**/api/*/v1/*.go"]
          list-mode: lax
          deny: [{pkg: lodge.dev/lodge/internal/, desc: "others import the API"}]
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - lodge.dev/lodge
