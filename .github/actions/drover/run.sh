#!/usr/bin/env bash
# Runs one Drover command, and writes the step's outputs and summary.
# Of the event only numbers are read, and the forge's text passes through files and jq alone.
set -euo pipefail

export GH_REPO=$GITHUB_REPOSITORY
here=$(dirname "$0")
report=$(mktemp "$RUNNER_TEMP/drover-report.XXXXXX")
label=${INPUT_LABEL:-}
read -r -d '' -a flags <<<"${INPUT_ARGS:-}" || true

fail() {
    echo "::error::$1"
    exit 1
}

output() {
    echo "$1=$2" >>"$GITHUB_OUTPUT"
}

# Leaves the command's JSON in $report and its exit code in $code.
drover() {
    # Diagnostics may quote the forge, so the runner must not look for its commands in them.
    local resume
    resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
    echo "::stop-commands::$resume"
    code=0
    { "$@" --json >"$report"; } 2>&1 || code=$?
    echo "::$resume::"
}

# A pull request that must wait, or needs work, is an answer and not a failure of this job.
is_answer() {
    ((code == 0 || (code >= 10 && code <= 26)))
}

fail_unless_answered() {
    is_answer || fail "Drover ended with exit code $code; the lines above say why"
}

publish() {
    output exit-code "$code"
    output report "$report"
    jq -r -f "$here/summary.jq" "$report" >>"$GITHUB_STEP_SUMMARY"
}

# Sets $numbers from the input or the event. None means that the event names none.
choose() {
    if [[ -n ${INPUT_PR:-} ]]; then
        [[ $INPUT_PR =~ ^[1-9][0-9]*$ ]] || fail "pr must be a pull request's number, such as 38"
        numbers=("$INPUT_PR")
        return
    fi
    local named
    named=$(jq -r '.repository.id as $here | [
        .pull_request.number,
        (.issue | select(.pull_request) | .number),
        (.workflow_run // .check_suite // .check_run | .pull_requests[]?
            | select(.base.repo.id == $here) | .number)
    ] | map(numbers) | unique | map(tostring) | join(" ")' "$GITHUB_EVENT_PATH")
    read -r -a numbers <<<"$named"
}

is_about_an_issue() {
    [[ -z ${numbers[*]:-} ]] && jq -e .issue "$GITHUB_EVENT_PATH" >/dev/null
}

list() {
    if is_about_an_issue; then
        output prs '[]'
        return
    fi
    drover pr-status ${numbers[@]+"${numbers[@]}"} ${label:+"--label=$label"} ${flags[@]+"${flags[@]}"}
    publish
    fail_unless_answered
    # pr-merge can clear these blockers or outwait them. A matrix holds at most 256 jobs.
    output prs "$(jq -c -s '[.[].prs[]
        | select(.state != "merged")
        | select([.blockers[].code] - ["behind", "stack", "mergeability-unknown"] == [])
        | .number][:256]' "$report")"
}

one() {
    [[ ${numbers[*]:-} =~ ^[0-9]+$ ]] ||
        fail "this event is not about exactly one pull request; set pr or label, or use list and a matrix"
    drover "$1" "${numbers[0]}" ${flags[@]+"${flags[@]}"}
    publish
    describe
    fail_unless_answered
}

# Sets the outputs that are about one pull request, if the event or the input names one.
describe() {
    [[ ${numbers[*]:-} =~ ^[0-9]+$ ]] || return 0
    jq -r --argjson number "${numbers[0]}" '
        first((.prs // [.])[] | select(.number == $number)) // {status: "skipped"}
        | "state=\(.status // .state)", "head-sha=\(.head_sha // "")"
        | select(test("\\A[a-z-]+=[0-9a-z-]*\\z"))' "$report" | tee -a "$GITHUB_OUTPUT"
}

# Whatever the event is about, a job steps all that have the label, so that jobs share a lane or a train.
labelled() {
    [[ -n $label ]] || fail "train needs a label, which says what may merge"
    drover "$1" "--label=$label" "--authority-label=$label" ${flags[@]+"${flags[@]}"}
    publish
    describe
    fail_unless_answered
}

command -v jq >/dev/null || fail "this runner has no jq; install it"
[[ -n ${GH_TOKEN:-} ]] || fail "token is empty; check that the secret exists and this event may read it"
choose
case ${INPUT_COMMAND:-} in
list) list ;;
ready) one pr-ready ;;
merge) if [[ -n $label ]]; then labelled pr-merge; else one pr-merge; fi ;;
train) labelled pr-train ;;
*) fail "command must be ready, merge, train or list" ;;
esac
