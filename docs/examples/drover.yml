# Merges each pull request labelled `automerge` once it is ready.
# Copy this to .github/workflows/, fill in OWNER and REF, and add the secret DROVER_TOKEN.
name: Drover

# These events run the default branch's copy of this file, and put no check on a pull request.
on:
  workflow_run:
    workflows: [CI] # the names of your workflows that check or review pull requests
    types: [completed]
  issue_comment:
    types: [created, edited]
  push:
    branches: [main]
  schedule:
    - cron: 7,22,37,52 * * * *
  workflow_dispatch:
    inputs:
      pr:
        description: A pull request's number; by default all that are labelled

permissions: {}

jobs:
  list:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    outputs:
      prs: ${{ steps.list.outputs.prs }}
    steps:
      - id: list
        uses: OWNER/drover/.github/actions/drover@REF
        with:
          command: list
          pr: ${{ inputs.pr }}
          label: automerge
          token: ${{ secrets.DROVER_TOKEN }}

  advance:
    needs: list
    if: needs.list.outputs.prs != '[]'
    runs-on: ubuntu-latest
    timeout-minutes: 20
    strategy:
      fail-fast: false
      # Direct merges must see each other's result. With a merge queue, remove this.
      max-parallel: 1
      matrix:
        pr: ${{ fromJSON(needs.list.outputs.prs) }}
    # One writer for each pull request, and never one that is stopped halfway.
    concurrency:
      group: drover-${{ matrix.pr }}
      cancel-in-progress: false
    steps:
      - uses: OWNER/drover/.github/actions/drover@REF
        with:
          command: merge
          pr: ${{ matrix.pr }}
          label: automerge
          token: ${{ secrets.DROVER_TOKEN }}
