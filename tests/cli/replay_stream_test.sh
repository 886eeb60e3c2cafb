#!/usr/bin/env bash
# `weir replay -` driven a step at a time, with ping and pong as the barrier.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

start() {
  mkfifo input output
  "$program" replay - "$@" <input >output &
  replay=$!
  exec 3>input 4<output
}

# Leaves the decisions up to the next pong in `out`. The time limit only ends a hang.
read_to_pong() {
  local line
  : >out
  while read -r -t 60 -u 4 line; do
    echo "$line" >>out
    [[ $line != *'"pong"'* ]] || return 0
  done
  expect "$(cat out)" 'a pong'
}

stop() {
  exec 3>&-
  cat <&4 >out
  wait "$replay"
}

test_a_driver_can_answer_what_it_reads() {
  start
  printf '%s\n' "$(node)" '{"submit":{"job":"a","resources":{"gpu":1}}}' '{"ping":"1"}' >&3
  read_to_pong
  expect "$(values .place.job)" a
  printf '{"ack":{"decision":"%s"}}\n{"ping":"2"}\n' "$(values 'select(.place).id')" >&3
  read_to_pong
  expect "$(values .status.state) $(values .pong)" 'RUNNING 2'
  stop
}

test_with_auto_ack_a_pong_follows_all_that_the_acks_cause() {
  start --auto-ack
  printf '%s\n' '{"ping":"1"}' "$(node)" '{"submit":{"job":"a","resources":{"gpu":1}}}' >burst
  cat burst >&3
  read_to_pong
  expect "$(values .status.state) $(values .pong)" 'RUNNING 1'
  stop
  expect "$(cat out)" ''
}

test_half_a_line_behind_a_ping_does_not_hold_the_pong_back() {
  start
  printf '{"ping":"1"}\n{"pi' >&3
  read_to_pong
  printf 'ng":"2"}\n' >&3
  read_to_pong
  expect "$(values .pong)" 2
  stop
}

test_a_later_time_closes_a_tick_but_a_pause_without_a_ping_does_not() {
  start
  printf '%s\n' '{"time":"2026-01-05T00:00:00Z","ping":"1"}' \
    '{"time":"2026-01-05T00:00:01Z","submit":{"job":"a","resources":{"gpu":1}}}' >&3
  read_to_pong
  sleep 0.2
  node >&3
  stop
  expect "$(values 'select(.status.reason == "NO_NODES").tick')" ''
  expect "$(values .place.job)" a
}

test_a_first_time_after_a_barrier_fires_no_timer() {
  start
  printf '%s\n' '{"submit":{"job":"a","max_wait":"10s"}}' '{"ping":"1"}' >&3
  read_to_pong
  printf '%s\n' '{"time":"2026-01-05T00:00:00Z"}' '{"time":"2026-01-05T00:01:00Z"}' >&3
  stop
  expect "$(values 'select(.status.state == "DROPPED").time')" 2026-01-05T00:00:10Z
}

test_a_pipe_given_as_the_file_is_not_cut_where_it_pauses() {
  exits 0 replay <(echo '{"ping":"1"}' && sleep 0.5 && echo '{"ping":"2"}')
  expect "$(values .tick)" '1 1'
}

run_tests
