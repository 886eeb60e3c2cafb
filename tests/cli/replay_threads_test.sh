#!/usr/bin/env bash
# A replay gives the same bytes at any number of threads.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

generator=$(realpath "$(dirname "$0")/busy_fleet.jq")

# same_at_any_thread_count SECONDS PREEMPTION_SETTINGS ARGUMENT...
same_at_any_thread_count() {
  jq --null-input --compact-output --argjson seconds "$1" --from-file "$generator" >events.jsonl
  echo "preemption: $2" >config.yaml
  set -- --config config.yaml "${@:3}"
  exits 0 replay events.jsonl --threads 1 "$@"
  local threads
  for threads in 2 8; do
    weir replay events.jsonl --threads "$threads" "$@" | cmp - out
  done
  # Equal outputs prove little unless much happened.
  (($(grep -c '"place"' out) > 1000))
  expect_in out DROPPED
  expect_in out '"release"'
}

test_with_acks() {
  same_at_any_thread_count 90 '{enabled: false}' --auto-ack
  expect_in out CARD_LOST
  expect_in out CONGESTED
}

test_with_executors_that_never_answer() {
  same_at_any_thread_count 90 '{enabled: false}'
  expect_in out TIMED_OUT
}

test_preemption_with_acks() {
  same_at_any_thread_count 40 '{min_runtime: 10s}' --auto-ack
  expect_in out PREEMPTED
  expect_in out HOLDING
}

test_preemption_with_executors_that_never_answer() {
  same_at_any_thread_count 40 '{min_runtime: 10s}'
  expect_in out PREEMPTING
}

run_tests
