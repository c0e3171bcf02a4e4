# Copy this to .github/workflows/coldstart.yml. Findings show as annotations on the pull request.
#
# Set two repository variables: COLDSTART_REPOSITORY, the owner/name of a copy of
# Coldstart's source, and COLDSTART_REF, the commit or tag to build. If that copy
# is private, add a secret COLDSTART_TOKEN that can read it.
name: Coldstart

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - name: Check out Coldstart
        uses: actions/checkout@v5
        with:
          repository: ${{ vars.COLDSTART_REPOSITORY }}
          ref: ${{ vars.COLDSTART_REF }}
          token: ${{ secrets.COLDSTART_TOKEN || github.token }}
          persist-credentials: false

      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod

      - name: Install Coldstart
        run: go install ./cmd/coldstart

      # This replaces Coldstart's source, so that annotations have the project's own paths.
      - name: Check out the project
        uses: actions/checkout@v5
        with:
          persist-credentials: false

      # Before this, set up whatever the project's own classes and projections run.
      - name: Verify
        run: coldstart verifystrict --format github
