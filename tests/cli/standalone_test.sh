#!/usr/bin/env bash
# `weir run` on a local directory: kills, a standby, and a policy that changes while it runs.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

marks=0

configure() {
  printf '%s\n' 'standalone: {directory: state}' "$@" >weir.yaml
  mkdir -p state
  trap 'for pid in $(jobs -pr); do crash "$pid"; done' EXIT
}

# start [LOG]: leaves the process id in `pid`.
start() {
  : >"${1:-log}"
  "$program" run --config weir.yaml 2>"${1:-log}" &
  pid=$!
}

crash() {
  { kill -9 "$1" && wait "$1"; } 2>/dev/null || true
}

send() {
  printf '%s\n' "$@" >>state/events.jsonl
}

submit() {
  send '{"submit":{"job":"'"$1"'","resources":{"gpu":"1"}}}'
}

# await FILE TEXT
await() {
  local tries
  for ((tries = 0; tries < 1200; tries++)); do
    grep -qsF -- "$2" "$1" && return
    sleep 0.05
  done
  expect_in "$@"
}

# Waits until all that was sent has been decided, and leaves the decisions in `out`.
settle() {
  local mark=mark-$((++marks))
  send '{"ping":"'"$mark"'"}'
  await state/decisions.jsonl "\"$mark\""
  cp state/decisions.jsonl out
}

test_kills_at_random_moments_lose_and_double_nothing() {
  configure 'journal: {snapshot_interval: 1s, retention: 0s}' 'engine: {events_per_tick: 3}' \
    'placement: {ack_timeout: 1h}'
  send "$(node)"
  local round ping
  for round in {1..20}; do
    start
    ((round % 4 == 0)) || await log ready
    submit "job$round"
    for ping in {1..30}; do
      send '{"ping":"'"$((30 * (round - 1) + ping))"'"}'
    done
    sleep "0.0$((RANDOM % 6))"
    crash "$pid"
  done
  start
  settle
  expect "$(values .pong)" "$(seq -s ' ' 600) mark-1"
  expect "$(values .place.job)" job1
  expect "$(values 'select(.status.reason == "NO_FIT") | .status.job')" "$(echo job{2..20})"
  expect "$(jq --raw-output .id out | sort | uniq --repeated)" ""
  kill "$pid"
  wait "$pid"
  expect_in log stopped
}

test_a_torn_last_write_is_cut_off() {
  configure
  send "$(node)"
  submit first
  start
  settle
  crash "$pid"
  tail -c 50 state/journal.weir >torn
  cat torn >>state/journal.weir
  submit second
  start
  settle
  expect_in log 'cutting off a torn last write of 50 bytes'
  expect "$(values .place.job)" first
  expect "$(values 'select(.status.job == "second") | .status.reason')" NO_FIT
}

test_a_damaged_tick_stops_the_start_and_is_named() {
  configure
  send '{"ping":"to be damaged"}'
  start
  settle
  settle
  crash "$pid"
  LC_ALL=C sed -i 's/to be damaged/is now broken/' state/journal.weir
  exits 1 run --config weir.yaml
  expect_in err 'state/journal.weir, byte'
  expect_in err 'tick 2 is damaged'
  expect_in err 'put the journal back from a copy'
}

test_a_second_process_stands_by_and_takes_over() {
  configure
  start
  await log ready
  local owner=$pid
  start second
  await second standby
  send "$(node)"
  submit first
  settle
  crash "$owner"
  submit second
  settle
  expect "$(values 'select(.pong or .place) | .epoch')" '1 1 2'
  expect "$(values 'select(.status.job == "second") | .status.reason')" NO_FIT
}

test_a_changed_file_changes_the_policy() {
  configure 'placement: {ack_timeout: 1h}'
  start
  await log ready
  configure 'placement: {ack_timeout: 1s}' 'engine: {threads: 2}'
  await log 'the new policy holds from tick 2'
  expect_in log 'a change to engine.threads needs a restart'
  send "$(node)"
  submit unanswered
  await state/decisions.jsonl '"release"'
}

test_a_bad_file_leaves_the_policy_in_force() {
  configure 'placement: {ack_timeout: 1s}'
  start
  await log ready
  configure 'placement: {ack_timeout: soon}'
  kill -HUP "$pid"
  await state/decisions.jsonl 'the policy stays as it was'
  expect_in log "weir.yaml:2: placement.ack_timeout: 'soon' is not a duration"
  expect_in state/decisions.jsonl 'weir.yaml:2: placement.ack_timeout'
  send "$(node)"
  submit unanswered
  await state/decisions.jsonl '"release"'
  : >weir.yaml
  await log 'is empty'
}

test_a_hangup_reads_the_file_even_if_it_is_the_same() {
  configure
  start
  await log ready
  kill -HUP "$pid"
  await log 'the policy is the same'
}

test_a_directory_that_cannot_be_used_is_named() {
  echo 'standalone: {directory: weir.yaml/state}' >weir.yaml
  exits 2 run --config weir.yaml
  expect_in err 'standalone.directory: '
  expect_in err 'Not a directory'
}

run_tests
