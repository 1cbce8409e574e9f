# Copy to .github/workflows/. Replace OWNER/flamediff with the repository that you got flamediff
# from, and `build` and `command` with your own.
name: Profile
on: pull_request
permissions:
  contents: read
  pull-requests: write
# An older run must not overwrite the comment of a newer one.
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true
jobs:
  compare:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: OWNER/flamediff@main
        with:
          build: npm ci
          command: node bench.js
          fail-above: 5
          timeout: 15m
