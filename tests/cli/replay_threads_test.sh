#!/usr/bin/env bash
# A replay gives the same bytes at any number of threads.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

generator=$(realpath "$(dirname "$0")/busy_fleet.jq")

same_at_any_thread_count() {
  jq --null-input --compact-output --from-file "$generator" >events.jsonl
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
  same_at_any_thread_count --auto-ack
  expect_in out CARD_LOST
  expect_in out CONGESTED
}

test_with_executors_that_never_answer() {
  same_at_any_thread_count
  expect_in out TIMED_OUT
}

run_tests
