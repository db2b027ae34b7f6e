# Merges each pull request labelled `automerge` once it is ready, many on one run of CI.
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

permissions: {}

jobs:
  train:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    # One writer for the repository, and never one that is stopped halfway.
    concurrency:
      group: drover
      cancel-in-progress: false
    steps:
      - uses: OWNER/drover/.github/actions/drover@REF
        with:
          command: train
          label: automerge
          token: ${{ secrets.DROVER_TOKEN }}
