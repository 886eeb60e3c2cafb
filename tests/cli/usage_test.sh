#!/usr/bin/env bash
# Help, the version, bad usage, and `weir check-config`.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

test_version_and_help_go_to_standard_output() {
  exits 0 --version
  grep -qxE 'weir [0-9]+[.][0-9]+[.][0-9]+' out
  exits 0 --help
  expect_in out 'Examples:'
  exits 0 simulate --help
  expect_in out 'weir simulate --nodes'
}

test_bad_usage_exits_with_2() {
  exits 2
  expect_in err 'Usage: weir'
  exits 2 replya
  expect_in err replya
  exits 2 replay
  expect_in err FILE
  exits 2 replay - --threads 0
  expect_in err --threads
  expect "$(cat out)" ''
}

test_check_config_accepts_a_good_file() {
  echo 'channel: {window: 10s}' >good.yaml
  exits 0 check-config good.yaml
}

test_a_bad_configuration_is_refused_with_file_line_and_key() {
  printf 'channel:\n  windw: 10s\n' >bad.yaml
  exits 2 check-config bad.yaml
  expect_in err 'bad.yaml:2: channel.windw:'
  exits 2 replay /dev/null --config bad.yaml
  expect_in err 'bad.yaml:2: channel.windw:'
  exits 2 check-config absent.yaml
  expect_in err absent.yaml
}

run_tests
