# Copy this to .github/workflows/coldstart.yml, and make the jobs verify and audit required checks.
#
# Set two repository variables: COLDSTART_REPOSITORY, the owner/name of a copy of
# Coldstart's source, and COLDSTART_REF, the commit to build. If that copy is private,
# add a secret COLDSTART_TOKEN that can read it; pull requests from forks then cannot build it.
name: Coldstart

on:
  # Never pull_request_target: verify and audit run the pull request's commands.
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: "17 4 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  # The only job that sees a secret. It runs none of the pull request's code.
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - name: Require the source to be named
        # Left blank, the checkout below would take the pull request itself.
        if: ${{ !vars.COLDSTART_REPOSITORY || !vars.COLDSTART_REF }}
        run: echo "::error::Set the variables COLDSTART_REPOSITORY and COLDSTART_REF." && exit 1
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.COLDSTART_REPOSITORY }}
          ref: ${{ vars.COLDSTART_REF }}
          token: ${{ secrets.COLDSTART_TOKEN || github.token }}
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false # the other jobs could write to it
      - run: CGO_ENABLED=0 go build -o coldstart ./cmd/coldstart
      - uses: actions/upload-artifact@v4
        with:
          name: coldstart
          path: coldstart
          retention-days: 1

  # Each gate has a machine of its own, so that the commands of one cannot tamper with the other.
  gate:
    name: ${{ matrix.gate }}
    needs: build
    # A skipped job would count as passed, so a failed build must fail here too.
    if: ${{ !cancelled() }}
    strategy:
      fail-fast: false
      matrix:
        gate: [verify, audit]
    runs-on: ubuntu-latest
    timeout-minutes: 60
    defaults:
      run:
        shell: bash # with pipefail
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: coldstart
          path: ${{ runner.temp }}/bin
      - name: Install Coldstart
        run: chmod +x "$RUNNER_TEMP/bin/coldstart" && echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the audit reads the branch's history
          persist-credentials: false

      # Here, install whatever the project's checks, classes and projections run.

      - name: Verify the record
        if: matrix.gate == 'verify'
        run: coldstart verifystrict --format github
      - name: Audit the pull request
        if: matrix.gate == 'audit' && github.event_name == 'pull_request'
        run: coldstart audit --since "origin/$GITHUB_BASE_REF" --format markdown | tee -a "$GITHUB_STEP_SUMMARY"
      - name: Audit all finished work
        if: matrix.gate == 'audit' && github.event_name != 'pull_request'
        run: coldstart audit --format markdown | tee -a "$GITHUB_STEP_SUMMARY"
