version: "2"

run:
  tests: true
  allow-parallel-runners: true

linters:
  default: standard
  exclusions:
    presets:
      # Closing a file that was only read, removing scratch files and printing.
      - std-error-handling
    rules:
      # The runtime turns addresses into pointers; go vet spares Go's own for the same reason.
      - path: runtime/latecc_
        text: "^unsafeptr:"
      # Most of it is entered from assembly and from probes, which this linter does not see.
      - path: runtime/latecc_
        linters: [unused]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
