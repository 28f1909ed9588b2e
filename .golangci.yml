version: "2"

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - copyloopvar
    - errorlint
    - nolintlint
    - unconvert
    - wastedassign
  exclusions:
    presets:
      - std-error-handling # Close, Remove and Print

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
