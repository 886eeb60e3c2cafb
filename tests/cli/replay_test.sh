#!/usr/bin/env bash
# `weir replay` on files: what comes out, bad lines, and files as people save them.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

events() {
  node
  echo '{"submit":{"job":"a","resources":{"gpu":"1"}}}'
}

test_a_job_runs_only_once_it_is_acked() {
  events >events.jsonl
  exits 0 replay events.jsonl
  expect "$(values .place.node)" n1
  expect "$(values 'select(.status.state == "RUNNING").tick')" ''
  exits 0 replay events.jsonl --auto-ack
  expect "$(values 'select(.status.state == "RUNNING").tick')" 2
}

test_auto_ack_confirms_releases_too() {
  { events && echo '{"time":"2026-01-05T00:00:00Z","cancel":{"job":"a"}}'; } >events.jsonl
  exits 0 replay events.jsonl --auto-ack
  expect "$(values .release.cause)" CANCELLED
  expect "$(values 'select(.status.state == "CANCELLED").tick')" 4
}

test_bad_and_refused_lines_are_rejected_in_order_and_the_rest_goes_on() {
  {
    echo '{"finish":{"job":"unknown"}}'
    echo
    echo 'nonsense'
    echo '{"submit":{"job":"b","resources":{"memory":"2Gx"}}}'
    echo '{"ping":"end"}'
    events
  } >events.jsonl
  exits 1 replay events.jsonl
  expect "$(values .reject.origin)" 'line 1 line 3 line 4'
  expect "$(values 'select(.reject.job == "b").reject.field')" submit.resources.memory
  expect "$(values .place.job)" a
  expect "$(tail -n 1 out | jq -r .pong)" end
  expect "$(jq .id out | sort | uniq -d)" ''
  expect_in err '3 lines were rejected'
}

test_a_flood_of_bad_lines_is_summed_up() {
  { seq 5000 && events; } >events.jsonl
  exits 1 replay events.jsonl
  expect "$(grep -c '"reject"' out)" 1001
  expect "$(values .place.job)" a
  expect_in err '5000 lines were rejected'
}

test_a_byte_order_mark_crlf_and_blank_lines_change_nothing() {
  events | weir replay - >clean
  { printf '\xEF\xBB\xBF' && events | sed 's/$/\r\n \t\r/' | head -c -6; } >events.jsonl
  exits 0 replay events.jsonl
  expect_in out '"place"'
  cmp out clean
}

test_an_overlong_line_is_skipped() {
  exits 1 replay <(head -c 100M /dev/zero | tr '\0' x && echo && events && head -c 1M /dev/zero)
  expect "$(values .reject.origin)" 'line 1 line 4'
  expect_in out 'longer than the limit of 524288 bytes'
  expect "$(values .place.job)" a
}

test_a_file_in_another_layout_is_told_so() {
  exits 1 replay <(events | jq .)
  expect_in out 'pretty-printed'
  exits 1 replay <(events | jq -sc .)
  expect_in out 'JSON array'
  exits 1 replay <(events | tr '\n' '\r')
  expect_in out 'bare CR'
  exits 2 replay <(events | iconv -t UTF-16)
  expect_in err 'UTF-16'
  exits 1 replay <(events | iconv -t UTF-16LE)
  expect_in out 'UTF-16'
}

test_an_unreadable_file_exits_with_2_and_an_empty_one_with_0() {
  exits 2 replay absent.jsonl
  expect_in err 'absent.jsonl: cannot open'
  exits 2 replay .
  expect_in err 'Is a directory'
  exits 0 replay /dev/null
  expect "$(cat out)" ''
}

test_a_failed_write_is_an_error() {
  local status=0
  weir replay <(events) >/dev/full 2>err || status=$?
  expect "$status" 1
  expect_in err 'cannot write to standard output'
}

run_tests
