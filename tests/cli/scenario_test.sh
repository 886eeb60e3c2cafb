#!/usr/bin/env bash
# `weir simulate --scenario` on a scenario small enough to work out by hand.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

# A task of 4G starts after 2 s. From 50 s on, recorded traffic overloads its link.
write_scenario() {
  mkdir site
  printf '%s\n' series,timestamp_s,value a,0,0 a,495,0 a,500,8 a,1000,8 >site/load.csv
  cat >site/s.yaml <<'END'
name: <script>&
duration: 100s
weir: {service_classes: [{name: <b>gold, max_delay: 2ms}]}
nodes: [{name: <i>, links: [{name: up, rate: 10G, burst: 0}]}]
workloads: [{name: app, service_class: <b>gold, resources: {bandwidth: 4G}, resident: 1}]
background: [{links: up, rate: 8G, shape: {csv: {file: load.csv, scale: peak, speed: 10}}}]
agents: {start: 2s, refuse: 0, silent: 0}
END
}

scenario=(simulate --scenario site/s.yaml)

test_json_gives_means_spreads_ratios_and_the_sweep() {
  write_scenario
  exits 0 "${scenario[@]}" --json --seed 5 --seeds 4
  expect "$(values '.simulated, .first_seed, (.variants | keys[])')" \
    'true 5 no-prediction static weir'
  expect "$(values '.variants.static.useful_percent | .mean, .deviation, .by_seed[3]')" '19.2 0 19.2'
  expect "$(values '.variants.weir.violation_percent.mean * 0.98 | round')" 50
  expect "$(values '.variants.weir.within_limits_percent["<b>gold"].mean * 0.98 | round')" 48
  expect "$(values '.variants.weir.ratio_to_static.useful_gbps')" 1
  expect "$(values '.baseline | .limit_percent, .sweep_seeds, (.sweep | length)')" '100 3 41'
  expect "$(values '.variants.weir.ceiling_percent.mean, .baseline.ceiling_ratio')" '30 1.5625'
  expect "$(cat err)" ''
}

test_the_table_says_that_it_is_simulated() {
  write_scenario
  exits 0 "${scenario[@]}" --variants weir --duration 50s
  expect_in out 'All figures are simulated: 50s on 10G of links, seed 1.'
  expect "$(grep 'Useful, %' out | tr -s ' ')" ' Useful, % of link capacity 38.4'
}

test_the_page_stands_alone_and_keeps_names_as_text() {
  write_scenario
  exits 0 "${scenario[@]}" --html r.html
  expect_in r.html '<h1>&lt;script&gt;&amp; (simulated)</h1>'
  expect "$(grep -o '<svg' r.html | wc -l)" 9
  expect "$(grep -cE '<script|<b>|<i>|https?:|src=|href=|\b(nan|inf)\b' r.html)" 0
}

test_one_output_survives_the_failure_of_the_other() {
  write_scenario
  exits 1 "${scenario[@]}" --html /dev/full
  expect_in err '--html: cannot write /dev/full: No space left'
  expect_in out 'Useful bandwidth'
  weir "${scenario[@]}" --html r.html >/dev/full 2>err || true
  expect_in r.html '</html>'
}

test_bad_usage_is_refused_before_anything_runs() {
  write_scenario
  exits 2 simulate
  expect_in err 'give --scenario, or both --nodes and --jobs'
  exits 2 "${scenario[@]}" --fill 1.3
  exits 2 simulate --nodes n.csv --jobs p.csv --seeds 2
  expect_in err '--seeds requires --scenario'
  exits 2 "${scenario[@]}" --variants wier
  expect_in err "--variants: 'wier'"
  exits 2 "${scenario[@]}" --duration 0s
  expect_in err '--duration: 0s is not from 1 to'
  exits 2 "${scenario[@]}" --html absent/r.html
  expect_in err '--html: cannot write absent/r.html'
  exits 2 "${scenario[@]}" --html site/s.yaml
  expect_in site/s.yaml 'duration: 100s'
}

test_a_bad_series_names_both_files() {
  write_scenario
  echo a,1100,much >>site/load.csv
  exits 2 "${scenario[@]}"
  expect_in err "site/s.yaml:6: background[0].shape.csv.file: site/load.csv:6: value: 'much' is not"
}

run_tests
