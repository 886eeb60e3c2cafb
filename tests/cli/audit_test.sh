#!/usr/bin/env bash
# `weir audit`, on recordings. WEIR_PLANT names the program that tampers with one.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"
plant=$(realpath "${WEIR_PLANT:?}")

record() {
  cat >weir.yaml <<'END'
rules: [{name: eu-data, pool: /ml, require: {region: eu}}]
leases: [{name: nights, cluster: eu}]
END
  cat >events.jsonl <<'END'
{"time":"2026-01-05T00:00:00Z","node":{"name":"us1","cluster":"eu","labels":{"region":"us"},"cards":[{"name":"gpu0"}]}}
{"node":{"name":"eu1","cluster":"eu","labels":{"region":"eu"},"cards":[{"name":"gpu0"}]}}
{"submit":{"job":"=train,1","pool":"/ml/vision","resources":{"gpu":1}}}
{"time":"2026-01-05T01:00:00Z","finish":{"job":"=train,1"}}
{"time":"2026-01-05T02:00:00Z","submit":{"job":"web","kind":"service","selector":{"region":"us"}}}
END
  exits 0 replay events.jsonl --config weir.yaml --auto-ack --record run.weir
}

test_a_sound_journal_passes_and_exports_who_got_what() {
  record
  exits 0 audit --journal run.weir
  expect_in out "Rules in force: eu-data."
  expect_in out "No violation."
  exits 0 audit --journal run.weir --json
  expect "$(values '.grants[] | .job, .node, .basis, .from, .until, .rules[]')" \
    "=train,1 eu1 lease nights 2026-01-05T00:00:00Z 2026-01-05T01:00:00Z eu-data web us1 own 2026-01-05T02:00:00Z"
  expect "$(values '.places, .broken')" "2 0"
}

test_a_name_stays_text_in_the_csv() {
  record
  exits 0 audit --journal run.weir --format csv
  expect "$(wc -l <out)" 3
  expect_in out ",1-0,\"'=train,1\",,0,1,/ml/vision,eu,eu1,gpu0,"
  expect_in err "No violation."
}

test_a_planted_violation_is_caught_in_any_range_that_it_overlaps() {
  record
  "$plant" run.weir planted.weir eu1 us1
  exits 1 audit --journal planted.weir --json
  expect "$(values '.violations[] | .tick, .rule, .job, .node, .decision, .fault')" \
    "1 eu-data =train,1 us1 1-0 the node is labelled region=us"
  exits 1 audit --journal planted.weir --from 2 --until 2
  expect_in out "1 violation."
  exits 0 audit --journal planted.weir --from 2026-01-05T01:30:00Z
}

test_a_range_outside_the_journal_is_refused() {
  record
  exits 2 audit --journal run.weir --from 999 --format csv
  expect "$(wc -c <out)" 0
}

run_tests
