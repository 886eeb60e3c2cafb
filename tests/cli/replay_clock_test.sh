#!/usr/bin/env bash
# How `weir replay` cuts lines into ticks, and how its clock moves.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

# at SECONDS [PAYLOAD]
at() {
  printf '{"time":"%s"%s}\n' "$(date -ud "2026-01-05 + $1 seconds" +%FT%TZ)" "${2:+,$2}"
}

# Each pong as text@tick@time of day.
pongs() {
  values 'select(.pong) | "\(.pong)@\(.tick)@\(.time[11:19])"'
}

sample='"sample":{"node":"n1"}'
far_sample='{"time":"2099-01-01T00:00:00Z","sample":{"node":"n1"}}'

test_lines_of_one_time_form_a_tick_which_late_and_untimed_lines_join() {
  exits 0 replay <(
    at 5 '"ping":"a"' && at 5 '"ping":"b"' && echo '{"ping":"c"}'
    at 2 '"ping":"d"' && at 9 '"ping":"e"'
  )
  expect "$(pongs)" 'a@1@00:00:05 b@1@00:00:05 c@1@00:00:05 d@1@00:00:05 e@2@00:00:09'
}

test_lines_before_the_first_time_form_their_own_tick_at_that_time() {
  exits 0 replay <(echo '{"ping":"a"}' && at 5 '"ping":"b"')
  expect "$(pongs)" 'a@1@00:00:05 b@2@00:00:05'
  exits 0 replay <(echo '{"ping":"a"}')
  expect "$(values .time)" 1970-01-01T00:00:00Z
}

test_a_tick_is_split_only_past_its_budget() {
  echo 'engine: {events_per_tick: 2}' >config.yaml
  exits 0 replay --config config.yaml <(for text in a b c d e; do at 1 "\"ping\":\"$text\""; done)
  expect "$(values .tick)" '1 1 2 2 3'
}

test_timers_fire_at_their_own_times_and_not_after_the_last_line() {
  exits 0 replay <(
    at 0 '"submit":{"job":"a","max_wait":"20s"}'
    at 0 '"submit":{"job":"b","max_wait":"10s"}'
    at 0 '"submit":{"job":"c","max_wait":"30s"}'
    at 0 '"submit":{"job":"d","max_wait":"31s"}'
    at 30
  )
  expect "$(values 'select(.status.state == "DROPPED") | "\(.status.job)@\(.time[17:19])"')" \
    'b@10 a@20 c@30'
}

test_carried_over_work_is_drained_at_the_same_time() {
  echo 'placement: {tasks_per_tick: 2}' >config.yaml
  exits 0 replay --config config.yaml <(node && at 7 '"submit":{"job":"a","tasks":5,"resources":{"cpu":1}}')
  expect "$(values 'select(.place) | "\(.tick)@\(.time[17:19])"')" '2@07 2@07 3@07 3@07 4@07'
}

test_a_sample_from_the_far_future_does_not_move_the_clock() {
  exits 1 replay <(node && at 5 && echo "$far_sample" && echo '{"ping":"a"}')
  expect "$(values '.reject | values | "\(.origin): \(.field)"')" 'line 3: time'
  expect "$(pongs)" 'a@2@00:00:05'
}

test_nor_does_a_report_which_would_lose_every_other_node() {
  exits 1 replay <(node && at 5 '"report":{"node":"n1"}' && echo "${far_sample/sample/report}")
  expect_in out 'the report is stamped over 24 hours ahead'
  expect "$(values '.notice | values')" ''
}

test_nor_does_a_sample_as_the_first_line_with_a_time() {
  exits 1 replay <(node && echo "$far_sample" && at 5 '"ping":"a"')
  expect "$(values .reject.origin)" 'line 2'
  expect "$(pongs)" 'a@2@00:00:05'
}

test_an_ordinary_sample_starts_and_moves_the_clock() {
  exits 0 replay <(
    node && at 5 "$sample" && echo '{"ping":"a"}'
    at 86405 "$sample" && echo '{"ping":"b"}'
  )
  expect "$(values 'select(.pong).time')" '2026-01-05T00:00:05Z 2026-01-06T00:00:05Z'
}

test_a_line_with_only_a_time_lets_a_long_gap_pass() {
  exits 1 replay <(node && at 0 && at 86401 "$sample")
  expect_in out 'a line with only'
  exits 0 replay <(node && at 0 && at 86401 && at 86401 "$sample")
}

run_tests
