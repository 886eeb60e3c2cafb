#!/usr/bin/env bash
# `weir simulate` on traces small enough to work out by hand.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

# Two cards. Pod a holds both for 100 s; b comes at 30 s, and holds one from 100 s to 200 s.
write_trace() {
  printf '%s\n' sn,cpu_milli,memory_mib,gpu,model n1,8000,1024,2,T4 >nodes.csv
  printf '%s\n' name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,creation_time,deletion_time \
    a,1000,1,2,1000,,0,100 b,1000,1,1,1000,T4,30,130 c,1000,1,1,500,A10,40,50 >pods.csv
}

trace=(simulate --nodes nodes.csv --jobs pods.csv)

test_a_timed_run_reports_waits_and_allocation() {
  write_trace
  exits 0 "${trace[@]}" --json
  expect "$(values '.pods, .placed, .dropped, .dropped_by_reason.NO_MATCH')" '3 2 1 1'
  expect "$(values '.peak_allocation_percent, .mean_allocation_percent')" '100 75'
  expect "$(values '.wait_seconds | .mean, .p50, .p99, .max')" '35 0 70 70'
  expect "$(cat err)" ''
  exits 0 "${trace[@]}"
  expect_in out '100.00% at the peak, 75.00% on average'
}

test_a_fill_reports_allocation() {
  write_trace
  # Five pods of 0.6 make a demand of 1.3 times two cards. Each card takes one.
  printf '%s\n' name,cpu_milli,memory_mib,num_gpu,gpu_milli a,1000,1,1,600 >pods.csv
  exits 0 "${trace[@]}" --fill 1.3 --seed 7 --policy best-fit --json
  expect "$(values '.policy, .seed, .allocation_percent')" 'best-fit 7 60'
  expect "$(values '.pods, .placed, .dropped_by_reason.NO_FIT')" '5 2 3'
  exits 2 "${trace[@]}"
  expect_in err 'pods.csv:1: creation_time:'
  expect_in err --fill
}

test_the_policy_flag_overrides_the_configuration() {
  write_trace
  echo 'placement: {policy: least-allocated}' >config.yaml
  exits 0 "${trace[@]}" --config config.yaml --json
  expect "$(values .policy)" least-allocated
  exits 0 "${trace[@]}" --config config.yaml --policy best-fit --json
  expect "$(values .policy)" best-fit
}

test_bad_flags_exit_with_2() {
  write_trace
  local fill
  for fill in 0 130 nan -1 much; do
    exits 2 "${trace[@]}" --fill "$fill"
    expect_in err --fill
  done
  exits 2 "${trace[@]}" --policy worst-fit
  expect_in err best-fit
  exits 2 "${trace[@]}" --seed -1
  expect_in err --seed
}

test_a_bad_trace_exits_with_2() {
  write_trace
  exits 2 simulate --nodes pods.csv --jobs nodes.csv
  expect_in err 'looks like a pod list'
  exits 2 simulate --nodes <(iconv -t UTF-16 nodes.csv) --jobs pods.csv
  expect_in err UTF-16
  echo d,1000,lots,1,500,,0,1 >>pods.csv
  exits 2 "${trace[@]}"
  expect_in err "pods.csv:5: memory_mib: 'lots'"
  expect "$(cat out)" ''
}

run_tests
