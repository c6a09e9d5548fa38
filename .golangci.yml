version: "2"
run:
  allow-parallel-runners: true
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gocognit
    - intrange
    - nilerr
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    gocognit:
      min-complexity: 30
  exclusions:
    presets:
      - std-error-handling
    rules:
      - path: _test\.go
        linters: [gocognit]
formatters:
  enable:
    - gofmt
