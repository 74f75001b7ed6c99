version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - funlen
    - gocognit
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    errcheck:
      exclude-functions:
        - (hash.Hash).Write
    forbidigo:
      forbid:
        - pattern: ^time\.Sleep$
          msg: wait for the event itself, or use testing/synctest
    funlen:
      lines: 60
      statements: 45
    gocognit:
      min-complexity: 22
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # Imports go one way: front ends, app, features, session, parts, agent, vocabulary.
      rules:
        vocabulary:
          list-mode: lax
          files: ["${base-path}/event/**", "${base-path}/model/**", "${base-path}/tool/**", "!$test"]
          deny:
            - {pkg: tenon/agent, desc: the vocabulary is below the loop}
            - {pkg: tenon/internal, desc: the vocabulary is public}
        agent:
          list-mode: lax
          files: ["${base-path}/agent/**", "!$test"]
          deny:
            - {pkg: tenon/internal, desc: the loop knows no storage and no UI}
        parts:
          list-mode: lax
          files:
            - "**/internal/**"
            - "!**/internal/session/**"
            - "!**/internal/demo/**"
            - "!**/internal/extend/**"
            - "!**/internal/delegate/**"
            - "!**/internal/worktree/**"
            - "!**/internal/app/**"
            - "!**/internal/worker/**"
            - "!**/internal/chat/**"
            - "!**/internal/web/**"
            - "!**/internal/acp/**"
            - "!**/internal/cli/**"
          deny:
            - {pkg: tenon/internal/session, desc: a part does not know the session}
        below-app:
          list-mode: lax
          files: ["**/internal/**", "!**/internal/app/**", "!**/internal/chat/**", "!**/internal/web/**", "!**/internal/acp/**", "!**/internal/mcpserver/**", "!**/internal/cli/**"]
          deny:
            - {pkg: tenon/internal/app, desc: only front ends use app}
            - {pkg: tenon/internal/demo, desc: features are assembled above}
            - {pkg: tenon/internal/delegate, desc: features are assembled above}
            - {pkg: tenon/internal/review, desc: features are assembled above}
            - {pkg: tenon/internal/worktree, desc: features are assembled above}
        light-start:
          list-mode: lax
          files: ["**/internal/**", "${base-path}/cmd/tenon/**", "!**/internal/otlp/**", "!**/internal/fuzz/**", "!**/internal/fleet/temporal/**", "!**/internal/fleet/vault/**"]
          deny:
            - {pkg: tenon/internal/otlp, desc: heavy libraries belong to tenon-fleet}
            - {pkg: tenon/internal/fleet/temporal, desc: heavy libraries belong to tenon-fleet}
            - {pkg: tenon/internal/fleet/vault, desc: heavy libraries belong to tenon-fleet}
            - {pkg: tenon/internal/fleet/mailbox, desc: heavy libraries belong to tenon-fleet}
            - {pkg: go.opentelemetry.io, desc: heavy libraries belong to tenon-fleet}
        atomic-writes:
          list-mode: lax
          deny:
            - {pkg: github.com/google/renameio/v2/maybe, desc: it overwrites in place on Windows; use atomicfile.Write}
        below-front-ends:
          list-mode: lax
          files: ["**/internal/**", "!**/internal/cli/**"]
          deny:
            - {pkg: tenon/internal/cli$, desc: nothing imports a front end}
            - {pkg: tenon/internal/mcpserver, desc: nothing imports a front end}
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go
        linters: [funlen, gocognit]
      # The benchmark measures idling and types at a set pace.
      - path: bench/race/tui\.go$
        linters: [forbidigo]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [tenon]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
