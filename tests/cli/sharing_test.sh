#!/usr/bin/env bash
# `weir simulate` on lists of the 2025 trace's form, small enough to work out by hand.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

header=app_name,cpu_request,gpu_request,rdma_request,memory_request,disk_request
header+=,max_instance_per_node,creation_time,deletion_time

# Two cards for 1000 s. Application a always wants one, and a second from 100 s to 500 s; b wants
# one from 300 s on. So each reserves one.
write_trace() {
  printf '%s\n' sn,cpu_milli,memory_mib,gpu n1,64000,65536,2 >nodes.csv
  printf '%s\n' "$header" a,1,1,25,1.0,10.0,-1,, a,1,1,25,1.0,10.0,-1,100.0,500.0 \
    b,1,1,25,1.0,10.0,-1,300.0, b,1,1,25,1.0,10.0,-1,999,999 >list.csv
}

test_an_idle_reservation_is_lent_and_taken_back() {
  write_trace
  exits 0 simulate --nodes nodes.csv --jobs list.csv --json
  expect "$(values '.mode, .fleet, .instances, .pools, .span_seconds')" 'pools given 4 2 1000'
  local figures='.utilisation_percent.gpu, .waited, .never_placed, .evictions, .wait_seconds.max'
  expect "$(values ".fixed | $figures")" '85 1 1 0 400'
  expect "$(values ".elastic | $figures")" '95 1 0 1 200'
  exits 0 simulate --nodes nodes.csv --jobs list.csv
  grep -qE 'Utilisation, gpu +85.00% +95.00%' out
}

test_without_preemption_the_owner_waits_instead() {
  write_trace
  echo 'preemption: {enabled: false}' >weir.yaml
  exits 0 simulate --nodes nodes.csv --jobs list.csv --config weir.yaml --json
  expect "$(values '.elastic | .evictions, .waited, .wait_seconds.max')" '0 1 200'
}

test_a_limit_per_node_holds_across_an_applications_shapes() {
  printf '%s\n' "$header" a,1,1,1,1,10,2,,99 a,1,1,1,1,10,2,, a,1,1,1,1,10,2,, a,2,1,1,1,10,2,, \
    a,64,0,1,1,10,-1,, >list.csv
  exits 0 simulate --jobs list.csv --json
  expect "$(values '.fleet, .nodes, .gpus')" 'derived 2 8'
  expect "$(values '.fixed, .elastic | .over_node_limit, .never_placed >= 1')" '0 true 0 true'
}

test_what_does_not_go_with_the_list_exits_with_2() {
  write_trace
  exits 2 simulate --jobs list.csv --fill 1.3
  expect_in err --fill
  echo 'pools: [{path: /a}]' >weir.yaml
  exits 2 simulate --jobs list.csv --config weir.yaml
  expect_in err 'weir.yaml: pools:'
  exits 2 simulate --jobs nodes.csv
  expect_in err 'both --nodes and --jobs'
  echo c,1,1,101,1,1,-1,, >>list.csv
  exits 2 simulate --jobs list.csv
  expect_in err "list.csv:6: rdma_request: '101'"
}

run_tests
