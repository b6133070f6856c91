version: "2"
run:
  build-tags: [integration, xla]
linters:
  default: standard
  enable: [errorlint, gocritic, lll, misspell, revive, unconvert, unparam]
  settings:
    lll: {line-length: 120, tab-width: 1}
    staticcheck:
      # GoMLX's graphs and avo's instructions are meant to be read without a prefix.
      dot-import-whitelist:
        - github.com/gomlx/gomlx/core/graph
        - github.com/mmcloughlin/avo/build
        - github.com/mmcloughlin/avo/operand
    revive:
      enable-default-rules: true
      rules:
        - name: dot-imports
          disabled: true # staticcheck has the list of those allowed
formatters:
  enable: [gofmt]
issues:
  max-same-issues: 0
  max-issues-per-linter: 0
