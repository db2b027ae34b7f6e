#!/bin/sh
# Stands in for a coding agent: it reads the brief, commits, and writes its ledger.
set -eu
brief=$(cat)

change() {
    sed "$1" greet.sh >greet.new && mv greet.new greet.sh
    git commit --quiet --all --message "$2"
}

case $brief in
*'"kind":"ci"'*) change 's/Helo/Hello/' 'Spell the greeting' ;;
*) change 's/{1}/{1:-world}/' 'Greet the world when no name is given' ;;
esac

row='{&,"verdict":"fixed","commit_sha":"'$(git rev-parse HEAD)'"}'
rows=$(printf '%s' "$brief" | grep -o '"dedup_key":"[^"]*"' | sed "s/.*/$row/" | paste -s -d , -)
echo "[$rows]" >"$DROVER_LEDGER"
