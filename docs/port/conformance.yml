# Save this as .github/workflows/conformance.yml in your port's repository, and set the three values under `env`.
name: Conformance

on: [push, pull_request]

permissions:
  contents: read

env:
  PORT_COMMAND: python3 port.py
  OBONE_REPOSITORY: OWNER/NAME # Where obone's releases are on GitHub.
  OBONE_RELEASE: TAG # A later release has more cases, so move to it when you choose.

jobs:
  conformance:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      # Build your port here.
      - name: Install obone
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          cd "$RUNNER_TEMP"
          name=obone-x86_64-unknown-linux-gnu
          gh release download "$OBONE_RELEASE" --repo "$OBONE_REPOSITORY" --pattern "$name.tar.gz"
          tar -xzf "$name.tar.gz"
          echo "$PWD/$name" >> "$GITHUB_PATH"
      - run: obone check --port "$PORT_COMMAND" --known-failures known.txt --html report.html
      - if: failure()
        uses: actions/upload-artifact@v5
        with:
          name: report
          path: report.html
