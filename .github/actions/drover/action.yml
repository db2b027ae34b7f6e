name: Drover
description: Says whether a pull request may merge, or takes it one step towards merged

inputs:
  command:
    description: >-
      ready judges one pull request and changes nothing; merge takes it one step towards merged;
      train takes all that have the label one step, on a shared run of CI; list finds those that merge could move
    default: ready
  pr:
    description: A pull request's number; by default the one that the event is about
  label:
    description: >-
      The authority to merge, until somebody else pushes. With it, merge and train step every pull
      request that has it, and list finds only those
  args:
    description: More flags for the command, separated by white space, such as --allow-behind
  token:
    description: The token that reads and merges
    default: ${{ github.token }}
  archive:
    description: The URL of a release archive for the runner; by default Drover is built, and cached
  sha256:
    description: The archive's checksum

outputs:
  prs:
    description: For list, a JSON array of numbers
    value: ${{ steps.drover.outputs.prs }}
  state:
    description: The state from pr-ready, the status from pr-merge, or skipped
    value: ${{ steps.drover.outputs.state }}
  exit-code:
    description: The command's exit code
    value: ${{ steps.drover.outputs.exit-code }}
  head-sha:
    description: The commit that was judged
    value: ${{ steps.drover.outputs.head-sha }}
  report:
    description: The path of a file that holds the command's JSON
    value: ${{ steps.drover.outputs.report }}

# Inputs reach the scripts as variables. An expression inside `run` would become shell code.
runs:
  using: composite
  steps:
    - id: source
      if: inputs.archive == ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/install.sh" fingerprint'
    - if: inputs.archive == ''
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/drover
        key: drover-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.fingerprint }}
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/install.sh"'
      env:
        INPUT_ARCHIVE: ${{ inputs.archive }}
        INPUT_SHA256: ${{ inputs.sha256 }}
    - id: drover
      shell: bash
      run: '"$GITHUB_ACTION_PATH/run.sh"'
      env:
        GH_TOKEN: ${{ inputs.token }}
        GITHUB_TOKEN: ${{ inputs.token }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_PR: ${{ inputs.pr }}
        INPUT_LABEL: ${{ inputs.label }}
        INPUT_ARGS: ${{ inputs.args }}
