version: 2
project_name: tenon

before:
  hooks:
    - go run ./scripts/manual .cache/manual

builds:
  - &program
    id: tenon
    binary: tenon
    main: ./cmd/tenon
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X tenon/internal/app.Version={{.Version}}"]
    targets: [linux_amd64_v1, linux_arm64, darwin_amd64_v1, darwin_arm64, windows_amd64_v1]
  - <<: *program
    id: tenon-fleet
    binary: tenon-fleet
    main: ./cmd/tenon-fleet

archives:
  - format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - LICENSE
      - README.md
      - docs/*
      - {src: .cache/manual/man/*, dst: man, strip_parent: true}
      - {src: .cache/manual/completions/*, dst: completions, strip_parent: true}

nfpms:
  - formats: [deb]
    description: A coding agent that proves its work
    maintainer: The Tenon project
    license: MIT
    section: devel
    dependencies: [git, bash, ca-certificates]
    recommends: [bubblewrap, util-linux]
    contents:
      - {src: .cache/manual/man/*, dst: /usr/share/man/man1/}
      - {src: .cache/manual/completions/tenon.bash, dst: /usr/share/bash-completion/completions/tenon}
      - {src: .cache/manual/completions/_tenon, dst: /usr/share/zsh/vendor-completions/_tenon}
      - {src: .cache/manual/completions/tenon.fish, dst: /usr/share/fish/vendor_completions.d/tenon.fish}
      - {src: docs/*, dst: /usr/share/doc/tenon/}
      - {src: LICENSE, dst: /usr/share/doc/tenon/copyright}

snapshot:
  version_template: 0.1.0~{{.ShortCommit}}

changelog:
  disable: true
release:
  disable: true
