#!/usr/bin/env bash
# The default policy, as a whole: what it learns, and that no processor changes a bit of it.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

# shellcheck disable=SC2016 # These are jq's variables.
helpers='
  def node($name; $cards): {node: {name: $name, labels: {name: $name},
    resources: {cpu: (12 * $cards), memory: "\(48 * $cards)Gi"}, links: [{name: "eth0", bandwidth: "100G"}],
    cards: [range($cards) | {name: "gpu\(.)", path: ["eth0"]}]}};
  def at($second): {time: (1767571200 + $second | todate)} + .;'

# where_the_last_goes DEPARTURES: `large` has one card free, and `small` is empty.
where_the_last_goes() {
  jq --null-input --compact-output --argjson departures "$1" "$helpers"'
    (node("large"; 8), node("small"; 2), node("busy"; 8) | at(0)),
    ({submit: {job: "whole", resources: {gpu: 8, cpu: 96}, selector: {name: "busy"}}} | at(1)),
    ({submit: {job: "seven", tasks: 7, resources: {gpu: 1, cpu: 12}, selector: {name: "large"}}} | at(2)),
    (range($departures) | . as $n
      | ({submit: {job: "brief\($n)", resources: {gpu: 1, cpu: 12}}} | at(3 + 2 * $n)),
        ({finish: {job: "brief\($n)"}} | at(4 + 2 * $n))),
    ({submit: {job: "last", resources: {gpu: 1, cpu: 12}}} | at(1000))' >events.jsonl
  exits 0 replay events.jsonl --auto-ack
  values '.place | select(.job == "last") | .node'
}

test_where_tasks_end_small_nodes_go_first() {
  expect "$(where_the_last_goes 0)" large
  expect "$(where_the_last_goes 40)" small
}

# allocated JQ_EVENTS: the thousandths of a card that are placed.
allocated() {
  jq --null-input --compact-output "$helpers $1" >events.jsonl
  exits 0 replay events.jsonl --auto-ack
  jq --slurp '[.[].place.cards[]?.milli] | add' out
}

test_small_tasks_with_no_card_keep_off_the_cards_nodes() {
  expect "$(allocated 'node("cards"; 8), {node: {name: "plain", resources: {cpu: 256}}},
    (range(128) | {submit: {job: "cpu\(.)", resources: {cpu: 0.5}}}),
    {submit: {job: "gpu", tasks: 8, resources: {gpu: 1, cpu: 12}}}')" 8000
}

test_eighths_fill_their_cards() {
  expect "$(allocated '(range(4) | node("n\(.)"; 8)),
    (range(144) | {submit: {job: "j\(.)", resources: {gpu: (if . % 9 == 8 then 1 else 0.125 end)}}})')" 32000
}

# nodes_taken LIMITS: by two tasks that ask for bandwidth, of two like nodes.
nodes_taken() {
  allocated '(range(2) | node("n\(.)"; 2)),
    {submit: ({job: "j", tasks: 2, resources: {gpu: 0.5, bandwidth: "30G"}} + '"$1"')}' >/dev/null
  jq --slurp '[.[].place.node | values] | unique | length' out
}

test_only_tasks_with_a_limit_spread_over_booked_links() {
  expect "$(nodes_taken '{}')" 1
  expect "$(nodes_taken '{max_delay: "5ms"}')" 2
}

# The journal holds every price, and `--verify` works each out again.
test_processors_with_narrower_vectors_decide_the_same() {
  [[ $(uname -m) == x86_64 ]] || return 0 # Only there is code chosen by the processor.
  jq --null-input --compact-output "$helpers"'
    (range(40) | node("n\(.)"; [2, 4, 8][. % 3]) | del(.node.labels) | at(0)),
    (range(400) | . as $n | (
      {sample: {node: "n\($n % 40)", links: [{name: "eth0", used_bps: ($n * 7919 % 40 * 1e9)}]}},
      {submit: {job: "j\($n)", resources: {gpu: [0.23, 0.47, 1, 0.81, 0.32, 1, 2][$n * $n % 11 % 7],
        cpu: (2 + $n * 31 % 13), memory: "\(4 + $n * 17 % 40)Gi", bandwidth: "\(1 + $n % 5)G"}}},
      (select($n % 3 == 2) | {finish: {job: "j\($n / 2 | floor)"}})) | at($n + 1))' >events.jsonl
  exits 0 replay events.jsonl --auto-ack --record run.weir
  (($(grep -c '"place"' out) > 250))
  local processor
  for processor in Nehalem Haswell; do
    qemu-x86_64 -cpu "$processor" "$program" replay run.weir --verify 2>err | cmp - out
    expect_in err 'verified ticks 1 to '
  done
}

run_tests
