#!/usr/bin/env bash
# `weir chargeback` on recordings small enough to work out by hand, and on a live journal.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

here=$(realpath "$(dirname "$0")")
day=2026-01-05T

# /ml/vision, with 1 card reserved, has 3 from 1:00 to 3:00. /ml/speech, with 2, has 1 from 2:00 on.
record_day() {
  cat >weir.yaml <<'END'
pools:
  - {path: /ml/vision, reservation: {gpu: 1, memory: 4Gi}}
  - {path: /ml/speech, reservation: {gpu: 2}}
END
  cat >events.jsonl <<'END'
{"time":"2026-01-05T00:00:00Z","node":{"name":"n1","resources":{"cpu":8,"memory":"64Gi"},"links":[{"name":"eth0","bandwidth":"25G"}],"cards":[{"name":"g0"},{"name":"g1"},{"name":"g2"},{"name":"g3"}]}}
{"time":"2026-01-05T01:00:00Z","submit":{"job":"see","pool":"/ml/vision","tasks":3,"resources":{"gpu":1,"memory":"2Gi"}}}
{"time":"2026-01-05T02:00:00Z","submit":{"job":"hear","pool":"/ml/speech","resources":{"gpu":1,"cpu":"500m","bandwidth":"5G"}}}
{"time":"2026-01-05T03:00:00Z","finish":{"job":"see"}}
{"time":"2026-01-05T06:00:00Z","ping":"the end"}
END
  exits 0 replay events.jsonl --config weir.yaml --auto-ack --record run.weir
}

# charged POOL RESOURCE [MEMBER]: own, borrowed and total.
charged() {
  values ".charges[] | select(.pool == \"$1\" and .resource == \"$2\") | .${3:-} | .own, .borrowed, .total"
}

test_json_gives_each_resource_in_its_unit() {
  record_day
  exits 0 chargeback --journal run.weir --json
  expect "$(values '.from, .until')" "${day}00:00:00Z ${day}06:00:00Z"
  expect "$(charged /ml/vision gpu)" '2 4 6'
  expect "$(charged /ml/vision memory)" '8 4 12'
  expect "$(charged /ml/speech cpu), $(charged /ml/speech bandwidth)" '0 2 2, 0 20 20'
  expect "$(charged /ml gpu), $(charged /ml gpu subtree)" '0 0 0, 9 1 10'
  expect "$(values '[.charges[].unit] | unique[]')" 'Gbps-hours GiB-hours card-hours core-hours'
  expect "$(cat err)" ''
}

test_the_table_and_the_csv_keep_parents_out_of_the_sum() {
  record_day
  local range=(--from "${day}01:30:00Z" --until "${day}02:15:00Z")
  exits 0 chargeback --journal run.weir "${range[@]}" --format csv
  expect "$(head -1 out)" from,until,pool,resource,unit,own,borrowed,total,subtree_own,subtree_borrowed,subtree_total
  expect_in out "${day}01:30:00Z,${day}02:15:00Z,"'"/ml/vision","gpu",card-hours,0.75,1.5,2.25,'
  expect "$(awk -F, '$4 == "\"gpu\"" { sum += $8 } END { print sum }' out)" 2.5
  exits 0 chargeback --journal run.weir "${range[@]}"
  expect "$(awk '$1 == "SUBTREE" || $2 == "gpu" { print $1, $5 }' out | paste -sd ' ')" \
    '/ml/speech 0.2500 /ml/vision 2.2500 SUBTREE TOTAL / 2.5000 /ml 2.5000'
}

test_a_range_is_cut_to_the_recording() {
  record_day
  exits 0 chargeback --journal run.weir --until "${day}09:00:00Z" --json
  expect "$(charged /ml/speech gpu)" '4 0 4'
  expect_in err "cut at ${day}06:00:00Z"
  exits 0 chargeback --journal run.weir --until "${day}00:30:00Z"
  expect_in out 'Nothing was booked.'
  exits 0 record part.weir --journal run.weir --from "${day}03:00:00Z"
  exits 0 chargeback --journal part.weir --json
  expect "$(values .from) $(charged /ml gpu subtree)" "${day}03:00:00Z 3 0 3"
}

test_bad_usage_exits_with_2() {
  record_day
  exits 2 chargeback
  expect_in err 'which journal?'
  exits 2 chargeback --journal run.weir --format xml
  exits 2 chargeback --journal run.weir --format csv --json
  exits 2 chargeback --journal run.weir --from "${day}07:00:00Z"
  expect_in err "${day}06:00:00Z"
  exits 2 chargeback --journal run.weir --until 2025-01-01T00:00:00Z
  expect_in err "${day}00:00:00Z"
  expect "$(cat out)" ''
}

# Weir 0.1.0 recorded it: 2 cards in /ml/vision for 3 hours, and half a card in no pool for 4.
test_a_journal_from_before_pools_is_charged_by_the_names_that_jobs_gave() {
  exits 0 chargeback --journal "$here/before_pools.weir" --json
  expect "$(charged /ml/vision gpu), $(charged / gpu), $(charged / gpu subtree)" '0 6 6, 0 2 2, 0 8 8'
}

test_names_stay_text() {
  cat >events.jsonl <<'END'
{"time":"2026-01-05T00:00:00Z","node":{"name":"n1","resources":{"=1+1":4}}}
{"submit":{"job":"a","pool":"/ü,\"x\"","resources":{"=1+1":2}}}
{"time":"2026-01-05T01:00:00Z","finish":{"job":"a"}}
END
  exits 0 replay events.jsonl --auto-ack --record run.weir
  exits 0 chargeback --journal run.weir --format csv
  expect_in out ',"/ü,""x""","'"'"'=1+1",unit-hours,0,2,2,'
  exits 0 chargeback --journal run.weir --format json
  expect "$(values '.charges[1] | .pool, .resource')" '/ü,"x" =1+1'
}

test_a_stopped_shards_bookings_count_until_now() {
  echo 'standalone: {directory: state}' >weir.yaml
  mkdir state
  { node && echo '{"submit":{"job":"a","resources":{"gpu":1}}}'; } >state/events.jsonl
  "$program" run --config weir.yaml 2>log &
  local pid=$! tries
  for ((tries = 0; tries < 1200; tries++)); do
    grep -qs '"place"' state/decisions.jsonl && break
    sleep 0.05
  done
  kill "$pid" && wait "$pid"
  sleep 1
  exits 0 chargeback --config weir.yaml --from 900ms --until 180ms --json
  expect "$(values '.charges[0].total * 3600 - 0.72 | fabs < 0.1')" true
}

run_tests
