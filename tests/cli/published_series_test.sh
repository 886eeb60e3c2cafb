#!/usr/bin/env bash
# Forecasts, lending and deferral on the real series, from the folder that WEIR_SERIES names.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

if [[ -z ${WEIR_SERIES:-} ]]; then
  echo "Set WEIR_SERIES to a folder with the series' CSV files; see docs/forecasts.md."
  exit 77
fi
series=$WEIR_SERIES
repository=$(realpath "$(dirname "$0")/../..")

# For each series of a file: its name, its error over its last 30% and over all of it, the part of
# all outcomes that the bound covers, and the part that equals the last value.
score() {
  paste -d, "$1" <(weir forecast "$1" --horizon 15m) | awk -F, '
    function abs(x) { return x < 0 ? -x : x }
    function ratio(a, b) { return a == 0 ? 0 : a / (b + 1e-12) }
    NR > 1 { i = n[$1]++; t[$1, i] = $2; v[$1, i] = $3; f[$1, i] = $6; u[$1, i] = $7 }
    END {
      for (s in n) {
        j = rows = covered = same = error = naive = late_error = late_naive = 0
        for (i = 0; i < n[s]; i++) {
          while (j < n[s] && t[s, j] < t[s, i] + 900) j++
          if (j == n[s]) break
          rows++; covered += v[s, j] <= u[s, i]; same += v[s, j] == v[s, i]
          error += abs(f[s, i] - v[s, j]); naive += abs(v[s, i] - v[s, j])
          if (i >= int(0.7 * n[s])) { late_error += abs(f[s, i] - v[s, j]); late_naive += abs(v[s, i] - v[s, j]) }
        }
        if (rows) print s, ratio(late_error, late_naive), ratio(error, naive), covered / rows, same / rows
      }
    }'
}

test_forecasts_beat_the_last_value_and_the_bound_holds() {
  local file
  for file in "$series"/*.csv; do
    score "$file"
  done >scores
  expect "$(wc -l <scores)" 145
  expect "$(awk '$2 > 1.02 || $3 > 1.02 || $4 < 0.93 || ($4 > 0.97 && $5 <= 0.5)' scores)" ""
  # Within 0.02 of the best of EWMA, Holt and online ridge.
  printf '%s\n' 'transatlantic 0.87' 'uk_backbone 0.81' '257a54 0.84' 'cluster_mean 0.84' \
    'vm_total 0.81' >limits
  expect "$(awk 'NR == FNR { limit[$1] = $2; next } $1 in limit && $2 <= limit[$1]' limits scores | wc -l)" 5
}

test_lending_raises_utilisation_and_the_owners_are_served() {
  exits 0 simulate --scenario "$repository/config/scenarios/lending.yaml" --series "$series" \
    --variants weir,no-lending --json
  expect "$(values '.variants.weir | .gain >= 1.37, .owners_served >= 0.9995')" "true true"
}

test_waiting_saves_carbon_and_misses_no_deadline() {
  exits 0 simulate --scenario "$repository/config/scenarios/carbon.yaml" --series "$series" --json
  expect "$(values '.variants.weir | .late, .finished,
    (.clusters | .germany.carbon_saved >= 0.18, .britain.carbon_saved >= 0.12)')" "0 5967 true true"
}

run_tests
