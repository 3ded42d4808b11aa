# `goreleaser release --snapshot --clean` builds every archive under dist/ and publishes nothing.
version: 2
project_name: killpoint

builds:
  - main: ./cmd/killpoint
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.release=v{{ .Version }} -X main.releaseCommit={{ .FullCommit }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - { goos: windows, formats: [zip] }
    files: [LICENSE, README*, docs]

checksum:
  name_template: checksums.txt

release:
  draft: true
