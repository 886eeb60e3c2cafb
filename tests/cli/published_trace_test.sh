#!/usr/bin/env bash
# Alibaba's 2023 and 2025 traces as published, from the folder that WEIR_TRACES names.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

if [[ -z ${WEIR_TRACES:-} ]]; then
  echo "Set WEIR_TRACES to a folder with the traces' CSV files; see docs/simulation.md."
  exit 77
fi
traces=$WEIR_TRACES

# simulate NODE_LIST POD_LIST ARGUMENT...
simulate() {
  weir simulate --json --nodes "$traces/openb_node_list_$1_node.csv" \
    --jobs "$traces/openb_pod_list_$2.csv" "${@:3}"
}

# mean_allocation POD_LIST ARGUMENT...
mean_allocation() {
  local seed
  for seed in {1..10}; do
    simulate gpu "$1" --fill 1.3 --seed "$seed" "${@:2}" || return
  done | jq --slurp 'map(.allocation_percent) | add / length'
}

test_the_baselines_match_their_published_figures() {
  local baseline found
  for baseline in best-fit:92.86 fgd:95.23; do
    found=$(mean_allocation default --policy "${baseline%:*}")
    echo "${baseline%:*} $found%"
    expect "$(jq -n "$found - ${baseline#*:} | fabs <= 0.5")" true
  done
}

test_the_default_policy_leads_on_every_list() {
  local target found
  for target in default:96.1 gpushare100:88.1 gpushare40:94.65 gpuspec33:94.0 multigpu50:97.8 cpu250:95.6; do
    found=$(mean_allocation "${target%:*}")
    echo "${target%:*} $found%"
    expect "$(jq -n "$found >= ${target#*:}")" true
  done
}

test_every_list_is_read_and_every_pod_accounted_for() {
  local list
  for list in cpu250 gpushare100 gpushare40 gpuspec33 multigpu50; do
    simulate all "$list" --fill 1.3 >out
    expect "$(values '.nodes, .gpus')" '1523 6212'
    expect "$(values '.placed + (.dropped_by_reason | add) == .pods')" true
  done
}

test_by_its_own_times_the_default_list_never_waits() {
  simulate gpu default >out
  expect "$(values '.nodes, .pods, .placed, .wait_seconds.max')" '1213 8152 8152 0'
  # With no waits, the peak follows from the list alone. Ends come before arrivals.
  local peak
  peak=$(awk -F, 'NR > 1 { print $9, $4 * $5; print $9 + $10 - ($11 == "" ? $9 : $11), -$4 * $5 }' \
    "$traces/openb_pod_list_default.csv" | sort -k1,1n -k2,2n |
    awk '{ held += $2; if (held > most) most = held } END { printf "%.3f", most / 62120 }')
  expect "$(values ".peak_allocation_percent == $peak")" true
}

# The GPU instances of ten applications, so that it takes seconds.
test_elastic_pools_serve_the_2025_list_no_worse_than_fixed_quotas() {
  awk -F, 'NR == 1 || ($2 == "HN" && $3 ~ /^app_2[0-9]$/)' \
    "$traces/disaggregated_DLRM_trace.csv" >list.csv
  exits 0 simulate --jobs list.csv --json
  expect "$(values '.instances, .pools')" "$(($(wc -l <list.csv) - 1)) 10"
  expect "$(values '.fixed.evictions, .fixed.over_node_limit, .elastic.over_node_limit')" '0 0 0'
  expect "$(values '.elastic.served_percent >= .fixed.served_percent')" true
  # Each instance has one GPU, so the GPU-seconds placed and those waited for are all that was asked.
  local asked
  asked=$(awk -F, -v end="$(values .span_seconds)" \
    'NR > 1 { sum += ($17 == "" ? end : $17) - $15 } END { printf "%.0f", sum }' list.csv)
  expect "$(values "(.gpus * .span_seconds / 100) as \$percent | .instances as \$count | .fixed, .elastic
    | .utilisation_percent.gpu * \$percent + .wait_seconds.mean * \$count | . / $asked - 1
    | fabs < 1e-4")" 'true true'
}

run_tests
