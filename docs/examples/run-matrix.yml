# Copy this to .github/workflows/coldstart-run.yml. Each ready section gets a job, which ends in a pull request.
#
# Set the variables COLDSTART_REPOSITORY and COLDSTART_REF as for github-actions.yml, and the secret
# ANTHROPIC_API_KEY. In the repository's settings, allow Actions to create pull requests.
name: Coldstart run

on:
  workflow_dispatch:

# Machines share no locks. A pushed branch is what marks a section as taken, so runs must not overlap.
concurrency: coldstart-run

permissions:
  contents: read

jobs:
  ready:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    outputs:
      sections: ${{ steps.board.outputs.sections }}
    steps:
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.COLDSTART_REPOSITORY }}
          ref: ${{ vars.COLDSTART_REF }}
          token: ${{ secrets.COLDSTART_TOKEN || github.token }}
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go build -o "$RUNNER_TEMP/coldstart" ./cmd/coldstart
      - uses: actions/upload-artifact@v4
        with:
          name: coldstart
          path: ${{ runner.temp }}/coldstart

      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # every branch, to see which sections are taken
          persist-credentials: false
      - id: board
        run: |
          sections=$("$RUNNER_TEMP/coldstart" board --ready --format json | jq -c '[.sections[].slug]')
          echo "sections=$sections" >> "$GITHUB_OUTPUT"
        shell: bash

  # The agent works here, so this job has no token that can write.
  run:
    needs: ready
    if: needs.ready.outputs.sections != '[]'
    runs-on: ubuntu-latest
    timeout-minutes: 150
    strategy:
      fail-fast: false
      matrix:
        section: ${{ fromJSON(needs.ready.outputs.sections) }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          name: coldstart
          path: ${{ runner.temp }}/bin
      # Before this, install whatever the project's checks need.
      - run: npm install --global @anthropic-ai/claude-code
      - name: Run the section
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          SECTION: ${{ matrix.section }}
        run: |
          mkdir "$RUNNER_TEMP/work"
          chmod +x "$RUNNER_TEMP/bin/coldstart"
          "$RUNNER_TEMP/bin/coldstart" run --agent claude --for 2h --max-cost 10 --format json -- "$SECTION" \
            > "$RUNNER_TEMP/work/run.json"
      - name: Pack the work, finished or not
        if: ${{ !cancelled() }}
        run: |
          branch=$(jq -r '.sections[0].branch // .branch' "$RUNNER_TEMP/work/run.json")
          git bundle create "$RUNNER_TEMP/work/work.bundle" "HEAD..$branch" || echo "There is no work to keep."
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: work-${{ strategy.job-index }}
          path: ${{ runner.temp }}/work

  propose:
    needs: [ready, run]
    if: ${{ !cancelled() && needs.run.result != 'skipped' }}
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
      pull-requests: write
    strategy:
      fail-fast: false
      matrix:
        section: ${{ fromJSON(needs.ready.outputs.sections) }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/download-artifact@v5
        with:
          name: work-${{ strategy.job-index }}
          path: ${{ runner.temp }}/work
      # A pull request that this token opens starts no workflow. For an audit of it, use an app's token.
      - name: Open a pull request, as a draft unless the section is done
        env:
          GH_TOKEN: ${{ github.token }}
          SECTION: ${{ matrix.section }}
          HEAD: coldstart/ci-${{ github.run_id }}-${{ strategy.job-index }}
        run: |
          work=$RUNNER_TEMP/work
          test -f "$work/work.bundle" || exit 0
          git fetch "$work/work.bundle" "refs/heads/$(jq -r '.sections[0].branch // .branch' "$work/run.json")"
          git push origin "FETCH_HEAD:refs/heads/$HEAD"
          jq -r '.sections[0] | "Outcome: \(.outcome)\n\n    \(.reason | gsub("\n"; " "))"' "$work/run.json" |
            gh pr create --head "$HEAD" --base "$GITHUB_REF_NAME" --title "Coldstart: $SECTION" --body-file - \
              --draft="$(jq '.sections[0].outcome != "done"' "$work/run.json")"
