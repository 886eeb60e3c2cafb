#!/usr/bin/env bash
# Leases, overflow and objectives through the commands.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"
repository=$(realpath "$(dirname "$0")/../..")

test_a_window_does_not_depend_on_the_machines_zone() {
  local zone
  echo 'leases: [{cluster: default, timezone: Europe/Berlin, windows: [{start: "06:00", end: "07:00"}]}]' >weir.yaml
  {
    echo '{"time":"2026-03-28T12:00:00Z","submit":{"job":"a"}}'
    node
    echo '{"time":"2026-03-29T04:30:00Z"}'
  } >events.jsonl
  for zone in UTC Pacific/Kiritimati America/Los_Angeles; do
    TZ=$zone exits 0 replay events.jsonl --config weir.yaml --auto-ack
    expect "$(values 'select(.place).time')" 2026-03-29T04:00:00Z
  done
}

test_an_explanation_shows_each_objectives_part() {
  echo 'objectives: {cost: 1, energy: 2, carbon: 10, model_watts: {H100: 700}}' >weir.yaml
  cat >events.jsonl <<'END'
{"node":{"name":"n1","resources":{"cpu":64},"cards":[{"name":"a","model":"H100"},{"name":"b","model":"H100"}]}}
{"tariff":{"carbon":200,"energy_price":0.1,"card_price":2}}
{"submit":{"job":"a","resources":{"gpu":2,"cpu":20}}}
END
  exits 0 replay events.jsonl --config weir.yaml --auto-ack --record run.weir
  exits 0 explain a --journal run.weir --json
  # 1.5 kW: two cards of 700 W and twenty cores of 5 W.
  expect "$(values '.choice.places[0].parts | .cost, .energy, .carbon | . * 100 | round')" \
    "-415 -300 -300"
}

test_the_provider_meets_the_deadlines_that_lending_alone_misses() {
  exits 0 simulate --scenario "$repository/config/scenarios/overflow.yaml" --json \
    --variants weir,no-overflow,fixed-half
  expect "$(values '.variants | .weir.late, .["no-overflow"].late > 0, .weir.spent < 3 * 400')" \
    "0 true true"
  # With no samples, Weir learns only from refusals that the lender has no room.
  expect "$(values '.variants["fixed-half"] | .refusals > 0, .late')" "true 0"
}

test_the_providers_bill_for_a_day_stays_within_a_budget_that_is_too_small() {
  sed 's/budget: 400/budget: 90/' "$repository/config/scenarios/overflow.yaml" >tight.yaml
  exits 0 simulate --scenario tight.yaml --duration 24h --json --variants weir
  expect "$(values '.variants.weir | .late > 0, .spent > 45, .spent <= 90')" "true true true"
}

test_a_missing_series_is_named() {
  exits 2 simulate --scenario "$repository/config/scenarios/lending.yaml"
  expect_in err "clusters[0].owner.file: cannot read"
  expect_in err "--series names its folder"
}

run_tests
