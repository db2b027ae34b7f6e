#!/usr/bin/env bash
# Puts Drover on the job's PATH. With `fingerprint`, only names the build for the cache.
set -euo pipefail

prefix=$RUNNER_TEMP/drover
cd "$(dirname "$0")/../../.."

fail() {
    echo "::error::$1"
    exit 1
}

sha256() {
    if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d' ' -f1
}

fingerprint() {
    # A binary needs the C library of the system that built it, hence ImageOS.
    {
        echo "${ImageOS:-}"
        find Cargo.toml Cargo.lock rust-toolchain.toml bins crates -type f |
            LC_ALL=C sort | tr '\n' '\0' | xargs -0 cat
    } | sha256
}

unpack() {
    local archive=$RUNNER_TEMP/drover.tar.gz
    [[ -n ${INPUT_SHA256:-} ]] || fail "archive needs sha256; copy it from the release's .sha256 file"
    curl --fail --silent --show-error --location --retry 3 --max-time 300 \
        --output "$archive" --url "$INPUT_ARCHIVE" || fail "cannot download the archive; check its URL"
    [[ $(sha256 <"$archive") == "$INPUT_SHA256" ]] ||
        fail "the archive does not match sha256, so it was not installed; check both inputs"
    mkdir -p "$prefix"
    tar -xzf "$archive" --strip-components=1 -C "$prefix"
}

build() {
    command -v cargo >/dev/null || fail "this runner has no cargo; install Rust, or set archive"
    cargo install --locked --path bins --root "$prefix" --target-dir "$RUNNER_TEMP/drover-build"
}

if [[ ${1:-} == fingerprint ]]; then
    echo "fingerprint=$(fingerprint)" >>"$GITHUB_OUTPUT"
    exit
elif [[ -n ${INPUT_ARCHIVE:-} ]]; then
    unpack
elif [[ ! -x $prefix/bin/pr-ready ]]; then
    build
fi
echo "$prefix/bin" >>"$GITHUB_PATH"
